; Takes a crossing's lights through their cycle. Each light has
; three bits of port 4: green, yellow, red.
; The lights are attached under Settings, or by --device traffic-lights.

org 100h

section .text
        mov si, phases
        mov bl, 4
phase:  mov ax, [si]
        out 4, ax
        mov cx, 000Fh               ; wait CX:DX microseconds: one second
        mov dx, 4240h
        mov ah, 86h
        int 15h
        add si, 2
        dec bl
        jnz phase

        mov ax, 4C00h               ; back to DOS
        int 21h

section .data
phases  dw 001100001100b
        dw 001010001010b
        dw 100001100001b
        dw 010001010001b
