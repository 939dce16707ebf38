; Fills the screen with colours. Draw with the mouse, and press
; a key to end.

org 100h

        mov ax, 0013h               ; 320 by 200, in 256 colours
        int 10h
        mov ax, 0A000h              ; the screen's memory: a byte for each pixel
        mov es, ax
        mov di, 0
        cld
        mov dx, 0
row:    mov cx, 320
pixel:  mov ax, cx
        add ax, dx
        shr ax, 1
        shr ax, 1
        and al, 15
        add al, 104                 ; a run of the palette's darker colours
        stosb
        loop pixel
        inc dx
        cmp dx, 200
        jb row

        mov ax, 0                   ; start the mouse
        int 33h
        mov ax, 1                   ; show its pointer
        int 33h
poll:   mov ax, 3                   ; buttons in BX, place in CX and DX
        int 33h
        test bx, 1
        jz no_click
        call plot
no_click:
        mov ah, 01h                 ; is a key waiting?
        int 16h
        jz poll
        mov ah, 00h                 ; take it
        int 16h
        mov ax, 0003h               ; back to text
        int 10h

        ret                         ; back to DOS

; Draws a dot at the mouse's place, CX and DX. Changes AX and CX.
plot proc
        mov ax, 2                   ; hide the pointer, which would cover the dot
        int 33h
        shr cx, 1                   ; the mouse counts 640 across
        mov al, ink
        mov ah, 0Ch
        int 10h
        mov ax, 1
        int 33h
        ret
plot endp

ink     db 15
