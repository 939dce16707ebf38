; This should clear the five marks and leave best alone. Run it,
; and lab86 names the mistake.

.model small
.stack 100h

.data
marks   db 12, 17, 9, 20, 14
best    db 20

.code
main proc
        mov ax, @data
        mov ds, ax

        mov bx, 0
clear:  mov marks[bx], 0
        inc bx
        cmp bx, 5
        jbe clear
        mov al, best

        mov ax, 4C00h               ; back to DOS
        int 21h
main endp

end main
