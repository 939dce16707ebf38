; Stays resident, and from then on turns what INT 21h AH=02h prints into capitals.
org 100h

        jmp     install

old:    dd 0

hook:   cmp     ah, 2
        jne     .chain
        and     dl, ~20h
.chain: jmp     far [cs:old]

install:
        mov     ax, 3521h
        int     21h
        mov     [old], bx
        mov     [old + 2], es
        mov     ah, 25h
        mov     dx, hook
        int     21h
        mov     ax, 3100h
        mov     dx, (install - $$ + 10Fh) / 16
        int     21h
