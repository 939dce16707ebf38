; Prints a greeting five times. Press Run, or Step to go a line
; at a time.

.model small
.stack 100h

.data
message db "Hello, world!", 13, 10, "$"
count   db 0

.code
main proc
        mov ax, @data
        mov ds, ax

        mov cx, 5
again:  mov dx, offset message
        mov ah, 09h                 ; print the string at DX
        int 21h
        inc count
        loop again                  ; until CX is 0

        mov ax, 4C00h               ; back to DOS
        int 21h
main endp

end main
