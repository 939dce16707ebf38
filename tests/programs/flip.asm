; An animation in unchained 256-colour mode, 320 by 240: each frame is drawn on the page that is not
; on show, and flipped to at the retrace. It stops after frame 35 and waits for a key.
org 100h

PAGE_SIZE equ 80 * 240

%macro registers 2-*                    ; port, then words of a value and an index
        mov     dx, %1
%rep %0 - 1
%rotate 1
        mov     ax, %1
        out     dx, ax
%endrep
%endmacro

        mov     ax, 13h
        int     10h
        registers 3C4h, 0604h
        mov     dx, 3C2h
        mov     al, 0E3h
        out     dx, al
        registers 3D4h, 2C11h, 0D06h, 3E07h, 0EA10h, 0DF12h, 0014h, 0E715h, 0616h, 0E317h
        push    0A000h
        pop     es
        xor     bx, bx                  ; the page to draw on
        xor     bp, bp                  ; the frame, and the column of the line

frame:  inc     bp
        xor     bx, PAGE_SIZE
        registers 3C4h, 0F02h
        mov     di, bx
        mov     cx, PAGE_SIZE
        mov     al, 1
        rep     stosb
        mov     cx, bp
        and     cl, 3
        mov     ax, 0102h
        shl     ah, cl
        out     dx, ax
        mov     di, bp
        shr     di, 2
        mov     cx, 240
.line:  mov     byte [es:bx + di], 14
        add     di, 80
        loop    .line

        mov     dx, 3D4h
        mov     al, 0Ch
        mov     ah, bh
        out     dx, ax
        mov     dx, 3DAh
.end:   in      al, dx
        test    al, 8
        jnz     .end
.begin: in      al, dx
        test    al, 8
        jz      .begin
        cmp     bp, 35
        jb      frame

        xor     ah, ah
        int     16h
        ret
