; The game being played: who holds which squares, and the order in which they were taken.

%ifndef MATCH_INC
%define MATCH_INC

%include "lib/rules.inc"
%include "lib/history.inc"
%include "lib/numbers.inc"
%include "lib/screen.inc"

section .data

game_code_text:     db "Game code ", 0

section .bss

cross_squares:      resw 1
circle_squares:     resw 1
held_squares:       resw 1
move_count:         resw 1
moves:              resb SQUARES

section .text

; Empties the board.
;   clobbers  AX
reset_match:
        xor     ax, ax
        mov     [cross_squares], ax
        mov     [circle_squares], ax
        mov     [held_squares], ax
        mov     [move_count], ax
        ret

; Tests a square.
;   takes     CL = the square
;   returns   ZF clear if it is held
;   clobbers  AX
is_held:
        call    square_bit
        test    [held_squares], ax
        ret

; Gives a free square to a symbol.
;   takes     CL = the square, CH = CROSS or CIRCLE
;   clobbers  AX, BX
record_move:
        mov     bx, [move_count]
        mov     [moves + bx], cl
        inc     word [move_count]
        call    square_bit
        or      [held_squares], ax
        cmp     ch, CROSS
        jne     .circle
        or      [cross_squares], ax
        ret
.circle:
        or      [circle_squares], ax
        ret

; Judges the board. Wins come first, so that a win on the ninth move is not taken for a draw.
;   returns   CF set if the game is over; CH = the winner, or EMPTY; AX = the winning line, or 0
;   clobbers  nothing
judge_match:
        mov     ch, CROSS
        mov     ax, [cross_squares]
        call    find_line
        jnz     .won
        mov     ch, CIRCLE
        mov     ax, [circle_squares]
        call    find_line
        jnz     .won
        mov     ch, EMPTY
        cmp     word [held_squares], FULL_BOARD
        cmc
        ret
.won:   stc
        ret

; Draws `Game code N` for the finished game. Counting the games can take a third of a second the
; first time, so show the result before calling this.
;   takes     BL = the colour, DX = the place
;   clobbers  AX, CX, DX, SI
draw_game_code:
        push    dx
        mov     si, moves
        mov     cx, [move_count]
        call    rank_game
        call    format_decimal
        pop     dx
        push    si
        mov     si, game_code_text
        call    draw_string
        pop     si
        jmp     draw_string

%endif
