; Noughts and crosses against the computer, in the manner of an 8-bit home computer.
;
;       versus [/LEVEL:HUMAN|CAREFUL|PERFECT] [/FIRST] [/SEED:n]
;
; This file is the screen and the controls. The computer's play is in lib/opponent.inc.
;
;       nasm -f bin versus.asm -o versus.com

%include "lib/pc.inc"

org 100h

section .text

        jmp     start

%include "lib/screen.inc"

SCREEN_ROWS         equ 25
SCREEN_COLUMNS      equ 80
GRID_ROW            equ 4
GRID_COLUMN         equ 22
LEFT_PANEL          equ 5
RIGHT_PANEL         equ 61
SCORE_PLACE         equ place(7, RIGHT_PANEL + 10)
LEVEL_PLACE         equ place(13, RIGHT_PANEL)
CODE_PLACE          equ place(22, RIGHT_PANEL - 1)
MESSAGE_PLACE       equ place(22, LEFT_PANEL)
MESSAGE_WIDTH       equ 71

BORDER_COLOUR       equ LIGHT_BLUE ON BLUE
TEXT_COLOUR         equ LIGHT_CYAN ON BLUE
STRONG_COLOUR       equ WHITE ON BLUE
CROSS_COLOUR        equ YELLOW ON BLUE
CIRCLE_COLOUR       equ LIGHT_MAGENTA ON BLUE

%include "lib/console.inc"
%include "lib/grid.inc"
%include "lib/mouse.inc"
%include "lib/opponent.inc"

section .data

usage_text:         db "Usage: versus [/LEVEL:HUMAN|CAREFUL|PERFECT] [/FIRST] [/SEED:n]", CR, LF
                    db "n is a number from 0 to 4294967295.", 0
first_option:       db "/FIRST", 0
seed_option:        db "/SEED:", 0
level_option:       db "/LEVEL:", 0

level_names:        dw .human, .careful, .perfect
.human:             db "HUMAN", 0
.careful:           db "CAREFUL", 0
.perfect:           db "PERFECT", 0

; These two are indexed by the winner.
scores:             dw 0, 0, 0
result_texts:       dw .draw, .player, .computer
.draw:              db "Draw", 0
.player:            db "You win", 0
.computer:          db "Computer wins", 0

ready_text:         db "READY. Your move.", 0
reply_text:         db "Computer took "
.square:            db "?. Your move.", 0
taken_text:         db "Position already taken", 0
again_text:         db "   Enter or a click plays again.", 0

computer_opens:     db 0

border_edge:        cp437 "█"
marker_top:         picture "┌─       ─┐"
marker_bottom:      picture "└─       ─┘"

captions:
        caption 2, 22, STRONG_COLOUR, "**** TIC-TAC-TOE  VERSUS  8086 ****"
        caption 5, LEFT_PANEL, STRONG_COLOUR, "KEYS"
        caption 6, LEFT_PANEL, BORDER_COLOUR, "▀▀▀▀▀▀▀▀▀▀▀▀▀▀"
        caption 7, LEFT_PANEL, CROSS_COLOUR, "1-9", "", "←↑↓→", "ENTER", "", "MOUSE", "", "ESC"
        caption 7, LEFT_PANEL + 7, TEXT_COLOUR, "TAKE", "", "CHOOSE", "TAKE", "", "TAKE", "", "LEAVE"
        caption 5, RIGHT_PANEL, STRONG_COLOUR, "SCORE"
        caption 6, RIGHT_PANEL, BORDER_COLOUR, "▀▀▀▀▀▀▀▀▀▀▀▀▀▀"
        caption 7, RIGHT_PANEL, TEXT_COLOUR, "TIED"
        caption 8, RIGHT_PANEL, CROSS_COLOUR, "YOU"
        caption 9, RIGHT_PANEL, CIRCLE_COLOUR, "COMPUTER"
        caption 11, RIGHT_PANEL, STRONG_COLOUR, "LEVEL"
        caption 12, RIGHT_PANEL, BORDER_COLOUR, "▀▀▀▀▀▀▀▀▀▀▀▀▀▀"
        caption 17, RIGHT_PANEL, LIGHT_RED ON BLUE, "   ▄▄▄▄▄▄▄▄▄▄▄"
        caption 18, RIGHT_PANEL, YELLOW ON BLUE, "  ▄▄▄▄▄▄▄▄▄▄▄"
        caption 19, RIGHT_PANEL, LIGHT_GREEN ON BLUE, " ▄▄▄▄▄▄▄▄▄▄▄"
        caption 20, RIGHT_PANEL, LIGHT_CYAN ON BLUE, "▄▄▄▄▄▄▄▄▄▄▄"
        dw      END_OF_CAPTIONS

section .bss

chosen_square:      resb 1              ; where the arrow keys have put the marker

section .text

; Plays game after game, until Esc. Does not return.
start:  service CLOCK, READ_TICKS
        mov     [random_state], dx
        call    read_options
        mov     al, TEXT_MODE
        call    open_screen
        call    draw_backdrop
        call    start_mouse
.game:  call    play_game
        call    show_ending
        call    wait_for_rematch
        jmp     .game

; Reads the command line, or exits with the usage.
;   clobbers  AX, BX, CX, DX, SI, DI
read_options:
        mov     si, COMMAND_TAIL
.next:  call    skip_blanks
        jz      .done
        mov     di, first_option
        call    accept_word
        jz      .first
        mov     di, seed_option
        call    accept_word
        jz      .seed
        mov     di, level_option
        call    accept_word
        jnz     .bad
        mov     cx, PERFECT
.level: mov     [level], cl
        mov     di, cx
        shl     di, 1
        mov     di, [level_names + di]
        call    accept_word
        jz      .next
        dec     cx
        jns     .level
.bad:   mov     si, usage_text
        jmp     fail
.first: mov     byte [computer_opens], 1
        jmp     .next
.seed:  call    accept_number
        jc      .bad
        xor     ax, dx
        mov     [random_state], ax
        jmp     .next
.done:  ret

; ---- A game -------------------------------------------------------------------------------------

; Plays one game to its end.
;   returns   CH = the winner, or EMPTY; AX = the winning line
;   clobbers  BX, CL, DX, SI, DI, BP
play_game:
        call    reset_match
        mov     byte [chosen_square], CENTRE
        mov     si, ready_text
        call    show_message
        cmp     byte [computer_opens], 0
        jne     .computer
.player:
        call    read_player_move
        mov     ch, CROSS
        call    record_move
        call    redraw_square
        call    judge_match
        jc      .done
.computer:
        call    choose_move
        mov     ch, CIRCLE
        call    record_move
        call    announce_reply
        call    judge_match
        jnc     .player
.done:  ret

; Shows the board and waits until the player picks a free square.
;   returns   CL = the square
;   clobbers  AX, BX, CH, DX, SI
read_player_move:
        call    draw_board
.input: call    draw_marker
        call    read_input
        mov     cl, [chosen_square]
        jc      .click
        cmp     al, CR
        je      .take
        sub     al, '1'
        cmp     al, SQUARES
        jb      .pick
        call    square_towards
        call    choose_square
        jmp     .input
.click: call    square_at
        jc      .input
.pick:  call    choose_square
.take:  call    is_held
        jz      .done
        mov     si, taken_text
        call    show_message
        jmp     .input
.done:  ret

; Waits for a key or a click, and leaves the program on Esc.
;   returns   CF clear and AX = the key; or CF set and DX = the place that was clicked
;   clobbers  AX, BX, CX, DX
read_input:
        call    read_key_or_click
        jc      .done
        cmp     al, ESCAPE
        je      close_program
        clc
.done:  ret

; Waits until the player asks for another game. A stray digit does not wipe the result.
;   clobbers  AX, BX, CX, DX
wait_for_rematch:
        call    read_input
        jc      .done
        cmp     al, ' '
        je      .done
        cmp     al, CR
        jne     wait_for_rematch
.done:  ret

; Follows an arrow key, as far as the board's edge. Any other key stays put.
;   takes     CL = a square, AH = the key's scan code
;   returns   AL = the new square
;   clobbers  AH, BL, DL
square_towards:
        mov     bl, ah
        mov     al, cl
        cbw
        mov     dl, SIDE
        div     dl                      ; AL = the line, AH = the column
        mov     dl, -1                  ; the step
        cmp     bl, SCAN_UP
        je      .line
        cmp     bl, SCAN_LEFT
        je      .column
        mov     dl, 1
        cmp     bl, SCAN_DOWN
        je      .line
        cmp     bl, SCAN_RIGHT
        je      .column
.stay:  mov     al, cl
        ret
.line:  add     al, dl
        cmp     al, SIDE
        jae     .stay
        mov     al, SIDE
        imul    dl
        add     al, cl
        ret
.column:
        add     ah, dl
        cmp     ah, SIDE
        jae     .stay
        mov     al, dl
        add     al, cl
        ret

; Finds the square under a place on the screen.
;   takes     DX = the place
;   returns   AL = the square; CF set if there is none
;   clobbers  AH, BX, CL, DX
square_at:
        mov     bx, dx
        mov     cl, SQUARES - 1
.try:   call    square_place
        mov     ax, bx
        sub     al, dl
        sub     ah, dh
        cmp     al, SQUARE_WIDTH
        jae     .next
        cmp     ah, SQUARE_HEIGHT
        jae     .next
        mov     al, cl
        clc
        ret
.next:  sub     cl, 1
        jnc     .try
        ret

; Takes the marker off its square, and chooses another.
;   takes     AL = the square
;   returns   CL = the square
;   clobbers  AX, BL, CH, DX, SI
choose_square:
        xchg    al, [chosen_square]
        mov     cl, al
        call    redraw_square
        mov     cl, [chosen_square]
        ret

; Shows the result, the score and the game's code.
;   takes     CH = the winner, or EMPTY; AX = the winning line
;   clobbers  AX, BX, CX, DX, SI, DI
show_ending:
        save    ax, cx
        call    draw_board
        restore ax, cx
        call    draw_win
        mov     bl, ch
        mov     bh, 0
        shl     bx, 1
        inc     word [scores + bx]
        mov     si, [result_texts + bx]
        call    show_message
        mov     si, again_text
        mov     bl, TEXT_COLOUR
        call    draw_string
        call    draw_scores
        mov     bl, STRONG_COLOUR
        mov     dx, CODE_PLACE
        jmp     draw_game_code

; ---- The screen ---------------------------------------------------------------------------------

; Draws everything that stays from game to game.
;   clobbers  AX, BX, CX, DX, SI, DI
draw_backdrop:
        mov     al, [border_edge]
        mov     bl, BORDER_COLOUR
        mov     cx, SCREEN_ROWS * SCREEN_COLUMNS
        mov     dx, place(0, 0)
        call    draw_run
        mov     cx, place(SCREEN_ROWS - 2, SCREEN_COLUMNS - 4)
        mov     dx, place(1, 2)
        call    clear_area
        call    draw_grid
        mov     si, captions
        call    draw_captions
        mov     bl, [level]
        mov     bh, 0
        shl     bx, 1
        mov     si, [level_names + bx]
        mov     bl, TEXT_COLOUR
        mov     dx, LEVEL_PLACE
        call    draw_string
        jmp     draw_scores

; Draws the three scores, one under another.
;   clobbers  AX, BL, CX, DX, SI, DI
draw_scores:
        mov     bl, STRONG_COLOUR
        mov     cx, SCORE_PLACE
        mov     di, scores
.score: mov     ax, [di]
        xor     dx, dx
        call    format_decimal
        mov     dx, cx
        call    draw_string
        inc     ch
        add     di, 2
        cmp     di, scores + 2 * CIRCLE
        jbe     .score
        ret

; Draws all nine squares.
;   clobbers  AX, BL, CX, DX, SI
draw_board:
        mov     cl, SQUARES - 1
.next:  call    redraw_square
        dec     cl
        jns     .next
        ret

; Draws a square: its symbol, or while it is free the digit that takes it.
;   takes     CL = the square
;   clobbers  AX, BL, CH, DX, SI
redraw_square:
        call    square_bit
        mov     ch, CROSS
        mov     bl, CROSS_COLOUR
        test    [cross_squares], ax
        jnz     draw_square
        mov     ch, CIRCLE
        mov     bl, CIRCLE_COLOUR
        test    [circle_squares], ax
        jnz     draw_square
        mov     bl, TEXT_COLOUR
        jmp     draw_numbered_square

; Draws the marker's corners on the chosen square.
;   clobbers  BL, CL, DX, SI
draw_marker:
        mov     bl, STRONG_COLOUR
        mov     cl, [chosen_square]
        call    square_place
        mov     si, marker_top
        call    draw_string
        add     dx, place(SQUARE_HEIGHT - 1, -SQUARE_WIDTH)
        mov     si, marker_bottom
        jmp     draw_string

; Says which square the computer took.
;   takes     CL = the square
;   clobbers  BL, CX, DX, SI
announce_reply:
        add     cl, '1'
        mov     [reply_text.square], cl
        mov     si, reply_text
        jmp     show_message

; Replaces the message, and wipes the game's code with it.
;   takes     SI = the message
;   returns   DX = the place after it
;   clobbers  BL, CX, SI
show_message:
        mov     bl, STRONG_COLOUR
        mov     cx, place(1, MESSAGE_WIDTH)
        mov     dx, MESSAGE_PLACE
        call    clear_area
        jmp     draw_string
