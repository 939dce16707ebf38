; Lines and circles in mode 12h, drawn with a round pen, one BIOS call for each pixel.
; A point is X in CX and Y in DX, as the BIOS wants it. Nothing is clipped, so keep the whole pen
; on the screen.

%ifndef DRAW_INC
%define DRAW_INC

%include "lib/pc.inc"

END_OF_PATH         equ -1
END_OF_PATHS        equ -2

section .data

; A pen is its height, then the width of each row. All are odd, so that it has a centre.
fine_pen:           db 1,  1
medium_pen:         db 3,  3, 3, 3
broad_pen:          db 7,  3, 5, 7, 7, 7, 5, 3

section .bss

pen:                resw 1              ; set these two before drawing
ink:                resb 1

line_width:         resw 1
line_height:        resw 1
line_step_x:        resw 1
line_step_y:        resw 1

section .text

; Presses the pen down once.
;   takes     CX, DX = the point
;   clobbers  nothing
draw_dot:
        save    ax, bx, dx, si, di, bp
        mov     si, [pen]
        lodsb
        cbw
        mov     bp, ax                  ; rows to go
        shr     ax, 1
        sub     dx, ax
        mov     bh, 0
.row:   push    cx
        lodsb
        cbw
        mov     di, ax                  ; pixels to go
        shr     ax, 1
        sub     cx, ax
.pixel: mov     al, [ink]
        service VIDEO, WRITE_PIXEL
        inc     cx
        dec     di
        jnz     .pixel
        pop     cx
        inc     dx
        dec     bp
        jnz     .row
        restore ax, bx, dx, si, di, bp
        ret

; Draws a line by Bresenham's method: BP tracks how far the pen is from the true line, and each
; step goes across, down or both, whichever keeps it nearest.
;   takes     CX, DX = the start; SI, DI = the end
;   returns   CX, DX = the end
;   clobbers  nothing
draw_line:
        save    ax, bx, bp
        mov     ax, si
        sub     ax, cx
        call    size_and_sign
        mov     [line_width], ax
        mov     [line_step_x], bx
        mov     bp, ax
        mov     ax, di
        sub     ax, dx
        call    size_and_sign
        mov     [line_height], ax
        mov     [line_step_y], bx
        sub     bp, ax
.dot:   call    draw_dot
        cmp     cx, si
        jne     .across
        cmp     dx, di
        je      .done
.across:
        mov     ax, bp
        shl     ax, 1
        mov     bx, ax
        add     bx, [line_height]
        js      .down
        sub     bp, [line_height]
        add     cx, [line_step_x]
.down:  cmp     ax, [line_width]
        jg      .dot
        add     bp, [line_width]
        add     dx, [line_step_y]
        jmp     .dot
.done:  restore ax, bx, bp
        ret

; Splits a signed distance.
;   takes     AX = the distance
;   returns   AX = its size, BX = 1 or -1
;   clobbers  nothing
size_and_sign:
        mov     bx, 1
        test    ax, ax
        jns     .done
        neg     ax
        neg     bx
.done:  ret

; Draws paths of straight lines. A path is X, Y pairs of words and then END_OF_PATH.
;   takes     BX = the paths, ended by END_OF_PATHS
;   clobbers  BX, CX, DX, SI, DI
draw_paths:
        mov     cx, [bx]
        cmp     cx, END_OF_PATHS
        je      .done
        mov     dx, [bx + 2]
.line:  add     bx, 4
        mov     si, [bx]
        cmp     si, END_OF_PATH
        je      .lift
        mov     di, [bx + 2]
        call    draw_line
        jmp     .line
.lift:  add     bx, 2
        jmp     draw_paths
.done:  ret

; Draws a circle by the midpoint method: it walks one eighth, and mirrors each point.
;   takes     CX, DX = the centre, SI = the radius
;   clobbers  SI, DI, BP
draw_circle:
        xor     di, di
        mov     bp, 1
        sub     bp, si                  ; negative while the next midpoint is inside the circle
.step:  call    draw_four_dots
        xchg    si, di
        call    draw_four_dots
        xchg    si, di
        inc     di
        test    bp, bp
        js      .inside
        dec     si
        sub     bp, si
        sub     bp, si
.inside:
        add     bp, di
        add     bp, di
        inc     bp
        cmp     di, si
        jle     .step
        ret

; Draws a dot at an offset from a centre, and at its three quarter turns.
;   takes     CX, DX = the centre; SI, DI = the offset
;   clobbers  nothing
draw_four_dots:
        push    ax
        mov     al, 4
.turn:  save    cx, dx
        add     cx, si
        add     dx, di
        call    draw_dot
        restore cx, dx
        xchg    si, di
        neg     si
        dec     al
        jnz     .turn
        pop     ax
        ret

; path X, Y, X, Y, ...: lines joining the points.
%macro path 4+
        dw      %1, %2, %3, %4, END_OF_PATH
%endmacro

; frame LEFT, TOP, RIGHT, BOTTOM: the path around a rectangle.
%macro frame 4
        path    %1, %2, %3, %2, %3, %4, %1, %4, %1, %2
%endmacro

%endif
