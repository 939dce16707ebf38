; Plays a game back from its code, and turns codes into moves and back for scripts.
;
;       replay [N]              step through game N with the arrow keys; game 0 if there is no N
;       replay /MOVES N         print its squares, as digits from 1 to 9
;       replay /CODE 1234567    print the code of the game with those squares
;
; The encodings are in lib/board.inc (a board in 15 bits) and lib/history.inc (a game in 18).
;
;       nasm -f bin replay.asm -o replay.com

%include "lib/pc.inc"

org 100h

section .text

        jmp     start

%include "lib/screen.inc"

GRID_ROW            equ 3
GRID_COLUMN         equ 3
PANEL               equ 43              ; the column where the right-hand side starts
VALUES              equ PANEL + 12      ; and where its numbers do
CODE_PLACE          equ place(4, VALUES)
CODE_BITS_PLACE     equ place(5, VALUES)
STEP_PLACE          equ place(9, PANEL + 7)
RESULT_PLACE        equ place(9, PANEL + 22)
MOVES_PLACE         equ place(11, PANEL + 2)
BOARD_PLACE         equ place(15, VALUES)
BOARD_DIGITS_PLACE  equ place(16, VALUES)
BOARD_BITS_PLACE    equ place(17, VALUES)
VALUE_WIDTH         equ CODE_BITS
RESULT_WIDTH        equ 11

CROSS_COLOUR        equ YELLOW
CIRCLE_COLOUR       equ LIGHT_CYAN
GRID_COLOUR         equ MAGENTA
FAINT_COLOUR        equ DARK_GREY
VALUE_COLOUR        equ WHITE
BITS_COLOUR         equ LIGHT_GREEN

%include "lib/console.inc"
%include "lib/grid.inc"
%include "lib/match.inc"

section .data

moves_option:       db "/MOVES", 0
code_option:        db "/CODE", 0
usage_text:         db "Usage: replay [N], replay /MOVES N or replay /CODE 1234567", 0
bad_code_text:      db "Bad code: give one number from 0 to 255167.", 0
bad_game_text:      db "Illegal or unfinished game: give its squares in order, as digits", CR, LF
                    db "from 1 to 9, each once, up to the move that wins or fills the board.", 0
of_text:            db " of ", 0

; These two are indexed by what a square holds.
symbol_colours:     db FAINT_COLOUR, CROSS_COLOUR, CIRCLE_COLOUR
result_texts:       dw .draw, .cross, .circle
.draw:              db "Draw", 0
.cross:             db "X wins", 0
.circle:            db "Circle wins", 0

captions:
        caption 0, 0, LIGHT_MAGENTA ON MAGENTA, \
            "▓▓▒▒░░                                                                    ░░▒▒▓▓"
        caption 0, 8, WHITE ON MAGENTA, "Replay"
        caption 0, 38, WHITE ON MAGENTA, "a board in 15 bits, a game in 18"
        caption 3, PANEL, GRID_COLOUR, \
            "┌─          ───────────────────────┐", \
            "│                                  │", \
            "│                                  │", \
            "└──────────────────────────────────┘", \
            "", \
            "┌─           ──────────────────────┐", \
            "│                                  │", \
            "│                                  │", \
            "│                                  │", \
            "└──────────────────────────────────┘", \
            "", \
            "┌─           ──────────────────────┐", \
            "│                                  │", \
            "│                                  │", \
            "│                                  │", \
            "└──────────────────────────────────┘"
        caption 3, PANEL + 3, WHITE, "The game"
        caption 4, PANEL + 2, LIGHT_GREY, "Game code", "18 bits"
        caption 8, PANEL + 3, WHITE, "Its moves"
        caption 9, PANEL + 2, LIGHT_GREY, "Move"
        caption 14, PANEL + 3, WHITE, "The board"
        caption 15, PANEL + 2, LIGHT_GREY, "Number", "Base 3", "15 bits"
        caption 22, 8, LIGHT_GREY, \
            "  back       forward         first        last        leave"
        caption 22, 8, WHITE, "←"
        caption 22, 19, WHITE, "→"
        caption 22, 32, WHITE, "Home"
        caption 22, 46, WHITE, "End"
        caption 22, 58, WHITE, "Esc"
        dw      END_OF_CAPTIONS

section .bss

game_code:          resd 1
game:               resb SQUARES + 1    ; its squares, and room for a zero to print them as a string
game_length:        resw 1
step:               resw 1              ; how many of its moves are on the board
board:              resw 1              ; that position, in base 3

section .text

; Does what the command line asks. Does not return.
start:  mov     si, COMMAND_TAIL
        call    skip_blanks
        jz      .no_code
        mov     di, moves_option
        call    accept_word
        jz      print_moves
        mov     di, code_option
        call    accept_word
        jz      print_code
        cmp     byte [si], '/'
        je      .usage
        call    read_game_code
        jmp     browse
.no_code:
        xor     ax, ax
        xor     dx, dx
        call    load_game
        jmp     browse
.usage: mov     si, usage_text
        jmp     fail

; Reads the rest of the command line as a code and loads that game, or exits with a complaint.
;   takes     SI = the rest of the command line
;   clobbers  AX, BX, CX, DX, SI, DI
read_game_code:
        call    skip_blanks
        call    accept_number
        jc      .bad
        call    skip_blanks
        jnz     .bad
        call    load_game
        jc      .bad
        ret
.bad:   mov     si, bad_code_text
        jmp     fail

; Fills in game_code, game and game_length.
;   takes     DX:AX = the code
;   returns   CF set if no game has it
;   clobbers  CX, DI
load_game:
        mov     [game_code], ax
        mov     [game_code + 2], dx
        mov     di, game
        call    unrank_game
        mov     [game_length], cx
        ret

; /MOVES: prints a game's squares. Does not return.
;   takes     SI = the rest of the command line
print_moves:
        call    read_game_code
        mov     bx, [game_length]
        mov     byte [game + bx], 0
.digit: add     byte [game + bx - 1], '1'
        dec     bx
        jnz     .digit
        mov     si, game
        jmp     exit_with_line          ; with BL = 0

; /CODE: prints a game's code. Does not return.
;   takes     SI = the rest of the command line
print_code:
        call    skip_blanks
        xor     bx, bx
.digit: call    peek_digit
        jc      .rank
        cmp     bx, SQUARES
        je      .bad
        dec     cl                      ; a 0 becomes 255, which rank_game refuses
        mov     [game + bx], cl
        inc     bx
        inc     si
        jmp     .digit
.rank:  call    skip_blanks
        jnz     .bad
        mov     si, game
        mov     cx, bx
        call    rank_game
        jc      .bad
        call    format_decimal
        mov     bl, 0
        jmp     exit_with_line
.bad:   mov     si, bad_game_text
        jmp     fail

; ---- Stepping through a game --------------------------------------------------------------------

; Shows the loaded game, a position at a time, until Esc. Does not return.
browse: mov     al, TEXT_MODE
        call    open_screen
        call    draw_backdrop
        xor     bx, bx
.show:  mov     [step], bx
        call    play_to_step
        call    draw_board
        call    draw_progress
        call    draw_moves
        call    draw_board_number
        call    draw_result
.key:   service KEYBOARD, READ
        cmp     al, ESCAPE
        je      close_program
        call    step_for_key
        cmp     bx, [game_length]
        ja      .key                    ; past either end: -1 is large when unsigned
        jmp     .show

; Works out where a key leads.
;   takes     AH = its scan code
;   returns   BX = the step, which may be just outside the game; -1 for a key that does nothing
;   clobbers  nothing
step_for_key:
        mov     bx, [step]
        inc     bx
        cmp     ah, SCAN_RIGHT
        je      .done
        cmp     ah, SCAN_DOWN
        je      .done
        sub     bx, 2
        cmp     ah, SCAN_LEFT
        je      .done
        cmp     ah, SCAN_UP
        je      .done
        mov     bx, [game_length]
        cmp     ah, SCAN_END
        je      .done
        xor     bx, bx
        cmp     ah, SCAN_HOME
        je      .done
        dec     bx
.done:  ret

; Plays the first `step` moves from the empty board, X first, into `board` and the match.
;   clobbers  AX, BX, CX, DX, SI
play_to_step:
        call    reset_match
        mov     word [board], 0
        mov     dx, CROSS
        xor     si, si
.move:  cmp     si, [step]
        je      .done
        mov     cl, [game + si]
        mov     ax, [board]
        call    set_cell
        mov     [board], ax
        mov     ch, dl
        call    record_move
        xor     dx, CROSS ^ CIRCLE
        inc     si
        jmp     .move
.done:  ret

; Draws what is the same at every step.
;   clobbers  AX, BX, CX, DX, SI, DI
draw_backdrop:
        mov     si, captions
        call    draw_captions
        mov     bl, GRID_COLOUR
        call    draw_grid
        mov     ax, [game_code]
        mov     dx, [game_code + 2]
        mov     di, CODE_BITS_PLACE
        mov     bx, 2
        mov     cx, CODE_BITS
        call    draw_digits
        call    format_decimal
        mov     bl, VALUE_COLOUR
        mov     dx, CODE_PLACE
        jmp     draw_string

; Draws the nine squares, read back out of the 15-bit number.
;   clobbers  AX, BX, CX, DX, SI
draw_board:
        mov     cl, SQUARES - 1
.next:  mov     ax, [board]
        call    get_cell
        mov     ch, dl
        mov     bx, dx
        mov     bl, [symbol_colours + bx]
        cmp     ch, EMPTY
        je      .empty
        call    draw_square
        jmp     .drawn
.empty: call    draw_numbered_square
.drawn: dec     cl
        jns     .next
        ret

; Draws `3 of 7`.
;   clobbers  AL, BL, DX, SI
draw_progress:
        mov     bl, LIGHT_GREY
        mov     dx, STEP_PLACE
        mov     al, [step]
        add     al, '0'
        call    draw_character
        mov     si, of_text
        call    draw_string
        mov     al, [game_length]
        add     al, '0'
        jmp     draw_character

; Draws the game's squares in order, with those still to come left faint.
;   clobbers  AL, BX, DX, SI
draw_moves:
        mov     dx, MOVES_PLACE
        xor     si, si
.move:  mov     bx, si
        and     bx, 1
        mov     bl, [symbol_colours + CROSS + bx]
        cmp     si, [step]
        jb      .draw
        mov     bl, FAINT_COLOUR
.draw:  mov     al, [game + si]
        add     al, '1'
        call    draw_character
        add     dl, 2
        inc     si
        cmp     si, [game_length]
        jb      .move
        ret

; Draws the board's number in decimal, base 3 and binary.
;   clobbers  AX, BX, CX, DX, SI, DI
draw_board_number:
        mov     ax, [board]
        xor     dx, dx
        mov     di, BOARD_DIGITS_PLACE
        mov     bx, 3
        mov     cx, SQUARES
        call    draw_digits
        mov     di, BOARD_BITS_PLACE
        mov     bx, 2
        mov     cx, BOARD_BITS
        call    draw_digits
        call    format_decimal
        mov     bl, VALUE_COLOUR
        mov     cx, place(1, VALUE_WIDTH)
        mov     dx, BOARD_PLACE
        call    clear_area
        jmp     draw_string

; Draws a number with a fixed count of digits.
;   takes     DX:AX = the number, BX = the base, CX = the count, DI = the place
;   clobbers  BL, SI
draw_digits:
        push    dx
        call    format_number
        mov     bl, BITS_COLOUR
        mov     dx, di
        call    draw_string
        pop     dx
        ret

; Draws the result and the winning line at the last step, and no result before it.
;   clobbers  AX, BX, CX, DX, SI, DI
draw_result:
        mov     bl, BITS_COLOUR
        mov     cx, place(1, RESULT_WIDTH)
        mov     dx, RESULT_PLACE
        call    clear_area
        call    judge_match
        jnc     .done
        mov     bl, ch
        mov     bh, 0
        shl     bx, 1
        mov     si, [result_texts + bx]
        mov     bl, BITS_COLOUR
        call    draw_string
        jmp     draw_win
.done:  ret
