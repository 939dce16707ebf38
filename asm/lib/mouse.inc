; Waiting for a key or a click in text mode. Without a mouse driver it waits for keys alone.

%ifndef MOUSE_INC
%define MOUSE_INC

%include "lib/pc.inc"

LEFT_BUTTON         equ 0
CELL_SHIFT          equ 3               ; the driver counts 8 units to a character, both ways
MOUSE_CORNER_X      equ 79 << CELL_SHIFT
MOUSE_CORNER_Y      equ 24 << CELL_SHIFT

section .data

mouse_present:      dw 0

section .text

; Looks for a mouse, and parks its pointer in a corner.
;   clobbers  AX, BX, CX, DX
start_mouse:
        mov     ax, MOUSE.RESET
        int     MOUSE
        mov     [mouse_present], ax
        mov     ax, MOUSE.MOVE
        mov     cx, MOUSE_CORNER_X
        mov     dx, MOUSE_CORNER_Y
        jmp     call_mouse

; Calls the mouse driver if there is one.
;   takes     AX = the function, and whatever that takes
;   returns   whatever the function does
;   clobbers  nothing else
call_mouse:
        cmp     word [mouse_present], 0
        je      .done
        int     MOUSE
.done:  ret

; Sleeps until a key or the left button is pressed. The pointer shows only meanwhile, because
; drawing under it would leave a mark when it moved.
;   returns   CF clear and AX = the key; or CF set and DX = the place that was clicked
;   clobbers  AX, BX, CX, DX
read_key_or_click:
        mov     ax, MOUSE.SHOW
        call    call_mouse
.poll:  service KEYBOARD, PEEK
        jnz     .key
        mov     ax, MOUSE.READ_PRESSES
        mov     bx, LEFT_BUTTON         ; zero, so with no driver it also reads as no presses
        call    call_mouse
        test    bx, bx
        jnz     .click
        hlt
        jmp     .poll
.key:   mov     ax, MOUSE.HIDE
        call    call_mouse
        service KEYBOARD, READ
        clc
        ret
.click: mov     bx, cx
        mov     cl, CELL_SHIFT
        shr     bx, cl
        shr     dx, cl
        mov     dh, dl
        mov     dl, bl
        mov     ax, MOUSE.HIDE
        call    call_mouse
        stc
        ret

%endif
