; Prints a greeting five times. Press Run, or Step to go a line
; at a time.

org 100h

        mov cx, 5
again:  mov dx, offset message
        mov ah, 09h                 ; print the string at DX
        int 21h
        inc count
        loop again                  ; until CX is 0

        ret                         ; back to DOS

message db "Hello, world!", 13, 10, "$"
count   db 0
