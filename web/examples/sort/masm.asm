; Bubble sort. Choose a slow speed and press Run to watch the
; numbers move.

.model small
.stack 100h

.data
numbers db 45, -3, 120, 7, -60, 33, 0, 18
COUNT   = $ - numbers

.code
main proc
        mov ax, @data
        mov ds, ax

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

        mov ax, 4C00h               ; back to DOS
        int 21h
main endp

end main
