; Takes a crossing's lights through their cycle. Each light has
; three bits of port 4: green, yellow, red.

#start=traffic_lights.exe#
org 100h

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

        ret                         ; back to DOS

phases  dw 001100001100b
        dw 001010001010b
        dw 100001100001b
        dw 010001010001b
