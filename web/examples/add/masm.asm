; Adds two numbers. Press Step, and watch the registers, the
; flags and sum.

.model small
.stack 100h

.data
first   dw 1200
second  dw 345
sum     dw 0

.code
main proc
        mov ax, @data
        mov ds, ax

        mov ax, first
        add ax, second
        mov sum, ax

        mov bl, 200
        add bl, 100                 ; 300 does not fit in a byte, so CF is set

        mov ax, 4C00h               ; back to DOS
        int 21h
main endp

end main
