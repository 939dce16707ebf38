; Bubble sort. Choose a slow speed and press Run to watch the
; numbers move.

org 100h

        mov dx, COUNT - 1           ; pairs still to compare
pass:   mov si, offset numbers
        mov cx, dx
pair:   mov al, [si]
        mov ah, [si+1]
        cmp al, ah
        jle in_order                ; signed; jbe is for unsigned
        mov [si], ah
        mov [si+1], al
in_order:
        inc si
        loop pair
        dec dx
        jnz pass

        ret                         ; back to DOS

numbers db 45, -3, 120, 7, -60, 33, 0, 18
COUNT   equ $ - numbers
