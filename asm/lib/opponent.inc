; How the computer chooses its move. It plays the circles.
;
; Each way of playing narrows the free squares down to a set of candidates, and one of those is
; then picked at random.

%ifndef OPPONENT_INC
%define OPPONENT_INC

%include "lib/match.inc"

HUMAN               equ 0
CAREFUL             equ 1
PERFECT             equ 2

CENTRE_SQUARE       equ 1 << CENTRE
CORNER_SQUARES      equ 101_000_101b
OPENING_MOVES       equ 2
OVERLOOK_ODDS       equ 4               ; at HUMAN, it misses one block in this many

; What a position is worth with best play on both sides.
LOST                equ -1
DRAWN               equ 0
WON                 equ 1

; A linear congruential generator that visits all 65,536 states.
RANDOM_MULTIPLIER   equ 25173
RANDOM_INCREMENT    equ 13849

section .data

level:              db HUMAN
random_state:       dw 0

section .text

; Chooses the computer's move in an unfinished game.
;   returns   CL = the square
;   clobbers  AX, BX, CH, DX, SI, DI, BP
choose_move:
        mov     bx, [circle_squares]
        mov     dx, [cross_squares]
        cmp     word [move_count], OPENING_MOVES
        jb      .opening
        cmp     byte [level], PERFECT
        je      .perfect
        call    sensible_moves
        jmp     pick_square
.perfect:
        call    best_moves
        jmp     pick_square
.opening:
        call    opening_moves
        jmp     pick_square

; The centre, or else an outer square. Against the centre only a corner avoids a forced loss, so
; PERFECT keeps to those.
;   takes     DX = the player's squares
;   returns   AX = the candidates
;   clobbers  nothing
opening_moves:
        mov     ax, CENTRE_SQUARE
        test    dx, ax
        jz      .done
        mov     ax, FULL_BOARD - CENTRE_SQUARE
        cmp     byte [level], PERFECT
        jne     .done
        mov     ax, CORNER_SQUARES
.done:  ret

; Plays like a person: wins if it can, else blocks if it must and notices, else goes anywhere.
;   takes     BX = the computer's squares, DX = the player's
;   returns   AX = the candidates
;   clobbers  BX, CX, DX, DI
sensible_moves:
        call    winning_moves
        jnz     .done
        xchg    bx, dx
        call    winning_moves           ; the player's wins are the computer's blocks
        jz      free_squares
        cmp     byte [level], HUMAN
        jne     .done
        mov     di, ax
        mov     cx, OVERLOOK_ODDS
        call    random_below
        test    ax, ax
        jnz     .block
        call    free_squares
        xor     ax, di
        jnz     .done                   ; anywhere but the block, if there is anywhere else
.block: mov     ax, di
.done:  ret

; Finds the free squares that would complete a line.
;   takes     BX = the mover's squares, DX = the other side's
;   returns   AX = those squares; ZF set if there are none
;   clobbers  nothing
winning_moves:
        save    cx, si, di
        xor     ax, ax
        mov     si, winning_lines
.line:  test    [si], dx
        jnz     .next
        mov     cx, bx
        not     cx
        and     cx, [si]                ; what the mover lacks of this line
        mov     di, cx
        dec     di
        test    di, cx                  ; n AND (n - 1) is zero when n has just one bit
        jnz     .next
        or      ax, cx
.next:  add     si, 2
        cmp     si, winning_lines.end
        jb      .line
        test    ax, ax
        restore cx, si, di
        ret

; Finds the squares that nobody holds.
;   takes     BX, DX = the two sides' squares
;   returns   AX = the free squares; ZF set if there are none
;   clobbers  nothing
free_squares:
        mov     ax, bx
        or      ax, dx
        xor     ax, FULL_BOARD
        ret

; Minimax. A move is worth to one side the opposite of what it leaves the other, so one routine
; serves both. The search stops at the first move that wins.
;   takes     BX = the mover's squares, DX = the other side's; nobody has a line yet
;   returns   AX = the best moves, CX = LOST, DRAWN or WON for the mover
;   clobbers  nothing
best_moves:
        mov     cx, WON
        call    winning_moves
        jnz     .done
        mov     cx, DRAWN
        call    free_squares
        jz      .done
        save    si, di, bp
        mov     si, ax                  ; the squares still to try
        xor     di, di                  ; the best so far,
        mov     bp, LOST                ; and their worth
.try:   mov     ax, si
        neg     ax
        and     ax, si                  ; n AND -n is the lowest bit of n
        xor     si, ax
        call    worth_of_move
        cmp     cx, bp
        jl      .next
        je      .keep
        mov     bp, cx
        xor     di, di
.keep:  or      di, ax
        cmp     bp, WON
        je      .found
.next:  test    si, si
        jnz     .try
.found: mov     ax, di
        mov     cx, bp
        restore si, di, bp
.done:  ret

; Weighs a move that does not win at once.
;   takes     AX = the move, as a set of one square; BX = the mover's squares, DX = the other side's
;   returns   CX = LOST, DRAWN or WON for the mover
;   clobbers  nothing
worth_of_move:
        save    ax, bx, dx
        or      bx, ax
        xchg    bx, dx
        call    best_moves
        neg     cx
        restore ax, bx, dx
        ret

; Picks one square of a set at random, by drawing squares until one is in it.
;   takes     AX = the set, not empty
;   returns   CL = the square
;   clobbers  AX, BX, CH
pick_square:
        mov     bx, ax
.draw:  mov     cx, SQUARES
        call    random_below
        mov     cl, al
        call    square_bit
        test    ax, bx
        jz      .draw
        ret

; Draws a random number. It scales the state instead of dividing, as the high bits are the best.
;   takes     CX = the limit
;   returns   AX = a number from 0 to CX - 1
;   clobbers  nothing
random_below:
        push    dx
        mov     ax, RANDOM_MULTIPLIER
        mul     word [random_state]
        add     ax, RANDOM_INCREMENT
        mov     [random_state], ax
        mul     cx
        mov     ax, dx
        pop     dx
        ret

%endif
