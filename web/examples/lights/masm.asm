; Takes a crossing's lights through their cycle. Each light has
; three bits of port 4: green, yellow, red.
; The lights are attached under Settings, or by --device traffic-lights.

.model small
.stack 100h

.data
phases  dw 001100001100b
        dw 001010001010b
        dw 100001100001b
        dw 010001010001b

.code
main proc
        mov ax, @data
        mov ds, ax

        mov si, offset phases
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
main endp

end main
