; Noughts and crosses for two players, with typed moves, in 640x480 graphics.
;
; The game is main.asm's, from lib/typed.inc. This file is another way of drawing it, and is built
; as a segmented program:
;
;       nasm -f obj vga.asm             then link vga.obj, or:  lab86 build vga.asm

%include "lib/pc.inc"

STACK_BYTES         equ 1024

; NASM drops a leading dot from a segment's name, so the includes' `section .text`, `.data` and
; `.bss` add to these. One group lets DS reach both kinds of variable.
segment text  class=CODE
segment data  class=DATA align=2
segment bss   class=BSS align=2
segment stack stack class=STACK align=16
        resb    STACK_BYTES
stack_top:

group variables data bss

section .text

..start:
        mov     ax, variables
        mov     ds, ax
        mov     ax, stack
        mov     ss, ax
        mov     sp, stack_top
        jmp     play_typed_game

%include "lib/screen.inc"

SCREEN_MODE         equ GRAPHICS_MODE
PANEL               equ 45              ; the column where the right-hand side starts
STATUS_PLACE        equ place(19, PANEL)
STATUS_WIDTH        equ 32
COMMAND_PLACE       equ place(23, PANEL + 1)
MESSAGE_PLACE       equ place(27, 3)
MESSAGE_WIDTH       equ 74

CROSS_COLOUR        equ YELLOW
CIRCLE_COLOUR       equ LIGHT_CYAN
GRID_COLOUR         equ WHITE
BOX_COLOUR          equ LIGHT_BLUE
STROKE_COLOUR       equ LIGHT_GREEN

; In pixels.
CELL_WIDTH          equ 8
CELL_HEIGHT         equ 16
SQUARE_SIZE         equ 96
GRID_LEFT           equ 44
GRID_TOP            equ 88
GRID_RIGHT          equ GRID_LEFT + 3 * SQUARE_SIZE
GRID_BOTTOM         equ GRID_TOP + 3 * SQUARE_SIZE
CROSS_REACH         equ 26
CIRCLE_RADIUS       equ 29
STROKE_OVERSHOOT    equ 38              ; how far the stroke runs past the end squares' centres
RULE_Y              equ 166             ; the line under `How to play`
RULE_RIGHT          equ 628
LOGO_TOP            equ 68
LOGO_BOTTOM         equ LOGO_TOP + 40
LOGO_MIDDLE         equ LOGO_TOP + 20

%include "lib/draw.inc"
%include "lib/typed.inc"

; box ROW, COLUMN, HEIGHT, WIDTH: a frame around some text, which keeps out of the text's cells.
%macro box 4
        frame   (%2 - 1) * CELL_WIDTH - CELL_WIDTH / 2, \
                (%1) * CELL_HEIGHT - CELL_HEIGHT / 2, \
                (%2 + %4) * CELL_WIDTH + CELL_WIDTH / 2, \
                (%1 + %3) * CELL_HEIGHT + CELL_HEIGHT / 2
%endmacro

; The logo's letters. Each takes its left edge.
%macro letter_t 1
        path    %1, LOGO_TOP, %1 + 20, LOGO_TOP
        path    %1 + 10, LOGO_TOP, %1 + 10, LOGO_BOTTOM
%endmacro

%macro letter_c 1
        path    %1 + 16, LOGO_TOP, %1 + 6, LOGO_TOP, %1, LOGO_TOP + 6, \
                %1, LOGO_BOTTOM - 6, %1 + 6, LOGO_BOTTOM, %1 + 16, LOGO_BOTTOM
%endmacro

section .data

captions:
        caption 1, 3, WHITE, "Tic-tac-toe"
        caption 1, 52, LIGHT_GREY, "two players, one keyboard"
        caption 4, 11, LIGHT_GREY, "1           2           3"
        caption 8, 3, LIGHT_GREY, "1"
        caption 14, 3, LIGHT_GREY, "2"
        caption 20, 3, LIGHT_GREY, "3"
        caption 9, PANEL, WHITE, "How to play"
        caption 11, PANEL, LIGHT_GREY, \
            "Type a symbol, a line and a", \
            "column, like    , then Enter.", \
            "", \
            "   cross        start again", \
            "   circle       close"
        caption 12, PANEL + 13, WHITE, "C32"
        caption 14, PANEL, CROSS_COLOUR, "X"
        caption 15, PANEL, CIRCLE_COLOUR, "C"
        caption 14, PANEL + 13, WHITE, "c", "s"
        caption 21, PANEL + 1, BOX_COLOUR, "Command"
        caption 25, 3, BOX_COLOUR, "Message"
        dw      END_OF_CAPTIONS

boxes:  box     1, 3, 1, 75
        box     23, PANEL + 1, 1, 32
        box     27, 3, 1, 75
        path    PANEL * CELL_WIDTH, RULE_Y, RULE_RIGHT, RULE_Y
        dw      END_OF_PATHS

grid:   path    GRID_LEFT + SQUARE_SIZE, GRID_TOP, GRID_LEFT + SQUARE_SIZE, GRID_BOTTOM
        path    GRID_RIGHT - SQUARE_SIZE, GRID_TOP, GRID_RIGHT - SQUARE_SIZE, GRID_BOTTOM
        path    GRID_LEFT, GRID_TOP + SQUARE_SIZE, GRID_RIGHT, GRID_TOP + SQUARE_SIZE
        path    GRID_LEFT, GRID_BOTTOM - SQUARE_SIZE, GRID_RIGHT, GRID_BOTTOM - SQUARE_SIZE
        dw      END_OF_PATHS

logo_tic:
        letter_t 362
        path    393, LOGO_TOP, 393, LOGO_BOTTOM
        letter_c 405
        dw      END_OF_PATHS

logo_tac:
        letter_t 442
        path    467, LOGO_BOTTOM, 478, LOGO_TOP, 489, LOGO_BOTTOM
        path    471, LOGO_BOTTOM - 10, 485, LOGO_BOTTOM - 10
        letter_c 500
        dw      END_OF_PATHS

logo_toe:
        letter_t 537
        path    574, LOGO_TOP, 584, LOGO_TOP, 590, LOGO_TOP + 6, 590, LOGO_BOTTOM - 6, \
                584, LOGO_BOTTOM, 574, LOGO_BOTTOM, 568, LOGO_BOTTOM - 6, 568, LOGO_TOP + 6, \
                574, LOGO_TOP
        path    620, LOGO_TOP, 603, LOGO_TOP, 603, LOGO_BOTTOM, 620, LOGO_BOTTOM
        path    603, LOGO_MIDDLE, 616, LOGO_MIDDLE
        dw      END_OF_PATHS

section .text

; sketch PATHS, PEN, COLOUR: draws paths. Clobbers what draw_paths does.
%macro sketch 3
        mov     word [pen], %2
        mov     byte [ink], %3
        mov     bx, %1
        call    draw_paths
%endmacro

; Draws the title, the empty grid and the boxes.
;   clobbers  AX, BX, CX, DX, SI, DI
draw_game_screen:
        mov     si, captions
        call    draw_captions
        sketch  grid, medium_pen, GRID_COLOUR
        sketch  boxes, fine_pen, BOX_COLOUR
        sketch  logo_tic, medium_pen, CROSS_COLOUR
        sketch  logo_tac, medium_pen, WHITE
        sketch  logo_toe, medium_pen, CIRCLE_COLOUR
        ret

; Draws a move.
;   takes     CL = the square, CH = the symbol
;   clobbers  AX, CX, DX, SI, DI, BP
draw_move:
        mov     word [pen], broad_pen
        mov     al, cl
        cmp     ch, CROSS
        je      .cross
        call    square_centre
        mov     byte [ink], CIRCLE_COLOUR
        mov     si, CIRCLE_RADIUS
        jmp     draw_circle
.cross: call    square_centre
        mov     byte [ink], CROSS_COLOUR
        mov     ax, CROSS_REACH
        call    draw_diagonal
        neg     ax
        jmp     draw_diagonal

; Draws one stroke of a cross.
;   takes     CX, DX = the centre, AX = how far right of it the lower end lies
;   clobbers  SI, DI
draw_diagonal:
        save    cx, dx
        mov     si, cx
        mov     di, dx
        sub     cx, ax
        sub     dx, CROSS_REACH
        add     si, ax
        add     di, CROSS_REACH
        call    draw_line
        restore cx, dx
        ret

; Strikes through a winning line, from its lowest square to its highest.
;   takes     AX = its squares
;   clobbers  AX, BX, CX, DX, SI, DI
draw_win:
        mov     word [pen], medium_pen  ; narrower than a cross's arm, so as not to hide it
        mov     byte [ink], STROKE_COLOUR
        mov     bx, ax
        mov     al, -1
.lowest:
        inc     al
        shr     bx, 1
        jnc     .lowest
        call    square_centre
        mov     si, cx
        mov     di, dx
.highest:
        inc     al
        shr     bx, 1
        jnz     .highest
        call    square_centre
        call    stretch
        xchg    cx, dx
        xchg    si, di
        call    stretch
        xchg    cx, dx
        xchg    si, di
        jmp     draw_line

; Moves a stroke's ends apart along one axis, unless they are level on it.
;   takes     CX, SI = the ends' coordinates
;   returns   CX, SI = the new ones
;   clobbers  AX
stretch:
        mov     ax, STROKE_OVERSHOOT
        cmp     cx, si
        je      .done
        ja      .apart
        neg     ax
.apart: add     cx, ax
        sub     si, ax
.done:  ret

; Finds the middle of a square.
;   takes     AL = the square
;   returns   CX, DX = the point
;   clobbers  nothing
square_centre:
        push    ax
        cbw
        mov     cl, SIDE
        div     cl                      ; AL = its line, AH = its column
        mov     ch, ah
        mov     cl, SQUARE_SIZE
        mul     cl
        mov     dx, ax
        mov     al, ch
        mul     cl
        mov     cx, ax
        add     cx, GRID_LEFT + SQUARE_SIZE / 2
        add     dx, GRID_TOP + SQUARE_SIZE / 2
        pop     ax
        ret

; Shows where typing goes. Graphics modes have no cursor, so this draws an underscore.
;   takes     DX = the place
;   clobbers  AL, BL, DX
draw_caret:
        mov     al, '_'
        mov     bl, BOX_COLOUR
        jmp     draw_character

; Shows that typing is over. Emptying the command has already wiped the underscore.
;   clobbers  nothing
hide_caret:
        ret
