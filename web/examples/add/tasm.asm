; Adds two numbers. Press Step, and watch the registers, the
; flags and sum.

ideal
model small
stack 100h

dataseg
first   dw 1200
second  dw 345
sum     dw 0

codeseg
start:  mov ax, @data
        mov ds, ax

        mov ax, [first]
        add ax, [second]
        mov [sum], ax

        mov bl, 200
        add bl, 100                 ; 300 does not fit in a byte, so CF is set

        mov ax, 4C00h               ; back to DOS
        int 21h

end start
