; Overlapping blocks in every colour of mode 12h, then some XORed over them. It waits for a key.
segment code
..start:
        mov     ax, data
        mov     ds, ax
        mov     ax, 12h
        int     10h
        mov     si, colours
        mov     cx, 5
        mov     dx, 3
.next:  lodsb
        call    block
        add     cx, 29
        add     dx, 23
        cmp     si, colours.end
        jb      .next
        mov     ax, 1000h               ; colour 1 becomes orange
        mov     bx, 2601h
        int     10h
        xor     ah, ah
        int     16h
        mov     ax, 4C00h
        int     21h

%include "shapes.inc"

segment data
colours: db 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 85h, 8Fh, 83h
.end:

segment stack stack
        resb    256
