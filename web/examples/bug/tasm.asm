; This should clear the five marks and leave best alone. Run it,
; and lab86 names the mistake.

ideal
model small
stack 100h

dataseg
marks   db 12, 17, 9, 20, 14
best    db 20

codeseg
start:  mov ax, @data
        mov ds, ax

        mov bx, 0
clear:  mov [marks+bx], 0
        inc bx
        cmp bx, 5
        jbe clear
        mov al, [best]

        mov ax, 4C00h               ; back to DOS
        int 21h

end start
