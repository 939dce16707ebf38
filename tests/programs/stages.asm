; A boot sector that loads a second stage from the next two sectors, and jumps to it.
org 7C00h

        mov     ax, 0202h
        mov     cx, 2
        xor     dh, dh
        mov     bx, second
        int     13h
        jnc     second
        cli
        hlt
        times 510 - ($ - $$) db 0
        dw      0AA55h

second: mov     si, greeting
.next:  lodsb
        test    al, al
        jz      .wait
        mov     ah, 0Eh
        int     10h
        jmp     .next
.wait:  xor     ah, ah
        int     16h
        times 1024 - ($ - $$) db 0

greeting: db "Second stage", 0
        times 1536 - ($ - $$) db 0
