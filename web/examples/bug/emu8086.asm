; This should clear the five marks and leave best alone. Run it,
; and lab86 names the mistake.

org 100h

        mov bx, 0
clear:  mov marks[bx], 0
        inc bx
        cmp bx, 5
        jbe clear
        mov al, best

        ret                         ; back to DOS

marks   db 12, 17, 9, 20, 14
best    db 20
