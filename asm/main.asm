; Noughts and crosses for two players, with typed moves, in text mode.
;
; The screen starts black: c starts the game and s closes it. The game itself is in
; lib/typed.inc, which vga.asm shares. This file is how it looks.
;
;       nasm -f bin main.asm -o main.com

%include "lib/pc.inc"

org 100h

section .text

        jmp     play_typed_game

%include "lib/screen.inc"

SCREEN_MODE         equ TEXT_MODE
GRID_ROW            equ 3
GRID_COLUMN         equ 5
PANEL               equ 43              ; the column where the right-hand side starts
STATUS_PLACE        equ place(15, PANEL + 2)
STATUS_WIDTH        equ 32
COMMAND_PLACE       equ place(18, PANEL + 4)
MESSAGE_PLACE       equ place(22, 4)
MESSAGE_WIDTH       equ 72

CROSS_COLOUR        equ YELLOW
CIRCLE_COLOUR       equ LIGHT_CYAN
GRID_COLOUR         equ LIGHT_BLUE

%include "lib/grid.inc"
%include "lib/typed.inc"

section .data

game_screen:
        caption 0, 0, LIGHT_BLUE ON BLUE, \
            "▓▓▒▒░░                                                                    ░░▒▒▓▓"
        caption 0, 8, WHITE ON BLUE, "Tic-tac-toe"
        caption 0, 47, LIGHT_CYAN ON BLUE, "two players, one keyboard"

        caption 2, GRID_COLUMN + 5, WHITE, "1           2           3"
        caption GRID_ROW + 2, 2, WHITE, "1"
        caption GRID_ROW + 8, 2, WHITE, "2"
        caption GRID_ROW + 14, 2, WHITE, "3"

        caption 3, PANEL + 1, CROSS_COLOUR, \
            "▀█▀ █ ▄▀▀", \
            " █  █ █  ", \
            " ▀  ▀  ▀▀"
        caption 3, PANEL + 12, WHITE, \
            "▀█▀ ▄▀▄ ▄▀▀", \
            " █  █▀█ █  ", \
            " ▀  ▀ ▀  ▀▀"
        caption 3, PANEL + 25, CIRCLE_COLOUR, \
            "▀█▀ ▄▀▄ █▀", \
            " █  █ █ █▀", \
            " ▀   ▀  ▀▀"

        caption 7, PANEL, DARK_GREY, \
            "┌─             ────────────────────┐", \
            "│                                  │", \
            "│                                  │", \
            "│                                  │", \
            "│                                  │", \
            "│                                  │", \
            "└──────────────────────────────────┘"
        caption 7, PANEL + 3, LIGHT_GREY, "How to play"
        caption 8, PANEL + 2, LIGHT_GREY, \
            "Type a symbol, a line and a", \
            "column, like    , then Enter.", \
            "", \
            "   cross        start again", \
            "   circle       close"
        caption 9, PANEL + 15, WHITE, "C32"
        caption 11, PANEL + 2, CROSS_COLOUR, "X"
        caption 12, PANEL + 2, CIRCLE_COLOUR, "C"
        caption 11, PANEL + 15, WHITE, "c", "s"

        caption 17, PANEL, GRID_COLOUR, \
            "╔═         ════════════════════════╗", \
            "║ ►                                ║", \
            "╚══════════════════════════════════╝"
        caption 17, PANEL + 3, WHITE, "Command"

        caption 21, 1, GRID_COLOUR, \
            "┌─         ──────────────────────────────────────────────────────────────────┐", \
            "│                                                                            │", \
            "└────────────────────────────────────────────────────────────────────────────┘"
        caption 21, 4, WHITE, "Message"
        dw      END_OF_CAPTIONS

section .text

; Draws the title, the empty grid and the boxes.
;   clobbers  AX, BL, CX, DX, SI
draw_game_screen:
        mov     si, game_screen
        call    draw_captions
        mov     bl, GRID_COLOUR
        call    draw_grid
        mov     cx, CURSOR_UNDERLINE
        service VIDEO, SET_CURSOR_SHAPE
        ret

; Draws a move in its symbol's colour.
;   takes     CL = the square, CH = the symbol
;   clobbers  BL, DX, SI
draw_move:
        mov     bl, CROSS_COLOUR
        cmp     ch, CROSS
        je      draw_square
        mov     bl, CIRCLE_COLOUR
        jmp     draw_square

; Shows where typing goes, with the screen's own cursor.
;   takes     DX = the place
;   clobbers  nothing
draw_caret:
        jmp     move_cursor

; Shows that typing is over.
;   clobbers  AX, CX
hide_caret:
        mov     cx, CURSOR_HIDDEN
        service VIDEO, SET_CURSOR_SHAPE
        ret
