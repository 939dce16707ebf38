; Plots the numbers in DATA.TXT in mode 12h when the left button is clicked, and leaves when the
; right-hand one is. It is laid out as course programs are.
segment code
..start:
        mov     ax, data
        mov     ds, ax
        mov     ax, 12h
        int     10h
        mov     cx, 20
        mov     dx, 20
        call    button
        mov     cx, 120
        call    button
        xor     ax, ax
        int     33h
.poll:  hlt
        mov     ax, 5
        xor     bx, bx
        int     33h
        test    bx, bx
        jz      .poll
        cmp     cx, 120
        jae     .leave
        call    plot
        jmp     .poll
.leave: mov     ax, 4C00h
        int     21h

; Plots a point for each line of the file, 50 pixels apart.
plot:   mov     ax, 3D00h
        mov     dx, file_name
        int     21h
        mov     bx, ax
        mov     ah, 3Fh
        mov     cx, 200
        mov     dx, buffer
        int     21h
        mov     bp, ax
        mov     ah, 3Eh
        int     21h
        mov     si, buffer
        mov     cx, 100
        xor     dx, dx
.next:  lodsb
        cmp     al, 10
        jne     .digit
        neg     dx
        add     dx, 400
        mov     al, 14
        call    pixel
        add     cx, 50
        xor     dx, dx
        jmp     .skip
.digit: sub     al, '0'
        jb      .skip
        cbw
        imul    dx, 10
        add     dx, ax
.skip:  dec     bp
        jnz     .next
        ret

%include "shapes.inc"

segment data
file_name: db "data.txt", 0
buffer:    resb 200

segment stack stack
        resb    256
