; Drawing through the BIOS.

; Gives the pixel at CX, DX the colour in AL.
pixel:  push    ax
        push    bx
        mov     ah, 0Ch
        xor     bx, bx
        int     10h
        pop     bx
        pop     ax
        ret

; Draws a grey button of 80 by 30 from CX, DX.
button: mov     al, 7
; Fills 80 by 30 pixels from CX, DX with the colour in AL.
block:  pusha
        mov     di, 30
.row:   mov     si, 80
.dot:   call    pixel
        inc     cx
        dec     si
        jnz     .dot
        sub     cx, 80
        inc     dx
        dec     di
        jnz     .row
        popa
        ret
