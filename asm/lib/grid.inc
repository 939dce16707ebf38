; The large board of the text-mode games, drawn with line and block characters.
; The program that includes this file defines GRID_ROW and GRID_COLUMN, its top left corner.

%ifndef GRID_INC
%define GRID_INC

%include "lib/rules.inc"
%include "lib/screen.inc"

SQUARE_WIDTH        equ 11
SQUARE_HEIGHT       equ 5
COLUMN_STEP         equ SQUARE_WIDTH + 1
ROW_STEP            equ SQUARE_HEIGHT + 1

; Places within a square.
SYMBOL_OFFSET       equ place(1, 2)
MIDDLE_OFFSET       equ place(SQUARE_HEIGHT / 2, SQUARE_WIDTH / 2)
LEFT_OFFSET         equ place(SQUARE_HEIGHT / 2, 0)

WIN_COLOUR          equ WHITE ON GREEN

section .data

grid_band:          picture "           ║           ║"
grid_rule:          picture "═══════════╬═══════════╬═══════════"
win_pointers:       cp437 "►◄"

cross_picture:      picture "▀█▄ ▄█▀", \
                            "  ███  ", \
                            "▄█▀ ▀█▄"

circle_picture:     picture "▄█▀▀▀█▄", \
                            "██   ██", \
                            "▀█▄▄▄█▀"

section .text

; Draws the grid's four lines.
;   takes     BL = the colour
;   clobbers  DX, SI
draw_grid:
        mov     dh, GRID_ROW
.row:   mov     si, grid_rule
        cmp     dh, GRID_ROW + ROW_STEP - 1
        je      .draw
        cmp     dh, GRID_ROW + 2 * ROW_STEP - 1
        je      .draw
        mov     si, grid_band
.draw:  mov     dl, GRID_COLUMN
        call    draw_string
        inc     dh
        cmp     dh, GRID_ROW + SIDE * ROW_STEP - 1
        jb      .row
        ret

; Finds a square on the screen.
;   takes     CL = the square
;   returns   DX = its top left place
;   clobbers  nothing
square_place:
        push    ax
        mov     al, cl
        cbw
        mov     dl, SIDE
        div     dl                      ; AL = its line, AH = its column
        mov     dl, ah
        mov     ah, ROW_STEP
        mul     ah
        mov     dh, al
        mov     al, COLUMN_STEP
        mul     dl
        mov     dl, al
        add     dx, place(GRID_ROW, GRID_COLUMN)
        pop     ax
        ret

; Draws a square and what it holds.
;   takes     CL = the square, CH = EMPTY, CROSS or CIRCLE, BL = the colour
;   clobbers  DX, SI
draw_square:
        call    square_place
        push    cx
        mov     cx, place(SQUARE_HEIGHT, SQUARE_WIDTH)
        call    clear_area
        pop     cx
        add     dx, SYMBOL_OFFSET
        mov     si, cross_picture
        cmp     ch, CROSS
        je      draw_string
        mov     si, circle_picture
        cmp     ch, CIRCLE
        je      draw_string
        ret

; Draws an empty square with its number, from 1 to 9.
;   takes     CL = the square, BL = the colour
;   clobbers  AL, CH, DX, SI
draw_numbered_square:
        mov     ch, EMPTY
        call    draw_square
        call    square_place
        add     dx, MIDDLE_OFFSET
        mov     al, cl
        add     al, '1'
        jmp     draw_character

; Marks a winning line, with pointers as well as colour so that it shows in plain text.
;   takes     AX = its squares, CH = the symbol that they hold
;   clobbers  AX, BL, CL, DX, SI, DI
draw_win:
        mov     di, ax
        mov     bl, WIN_COLOUR
        mov     cl, 0
.square:
        shr     di, 1
        jnc     .next
        call    draw_square
        call    square_place
        add     dx, LEFT_OFFSET
        mov     al, [win_pointers]
        call    draw_character
        add     dl, SQUARE_WIDTH - 2
        mov     al, [win_pointers + 1]
        call    draw_character
.next:  inc     cl
        cmp     cl, SQUARES
        jb      .square
        ret

%endif
