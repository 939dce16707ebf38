; Prints a greeting five times. Press Run, or Step to go a line
; at a time.

org 100h

section .text
        mov cx, 5
again:  mov dx, message
        mov ah, 09h                 ; print the string at DX
        int 21h
        inc byte [count]
        loop again                  ; until CX is 0

        mov ax, 4C00h               ; back to DOS
        int 21h

section .data
message db "Hello, world!", 13, 10, "$"
count   db 0
