; A whole game as one number.
;
; Sort all 255,168 finished games by their sequences of squares. A game's code is its rank in
; that list, and fits in 18 bits. The list is never built: at each move, the games that come
; earlier are those that took a lower square instead, so it is enough to know how many games
; follow each position. That is counted once, when first needed, and kept in a table indexed by
; the 15-bit board.
;
; rank_game and unrank_game are the way in. The routines below them keep a position in registers:
;
;       SI = the base-3 board           BX = the squares of the player to move
;       CX = that player's digit        DX = the squares of the player who has just moved
;
; and name a square by DI = 2 * its number, ready to index a table of words.

%ifndef HISTORY_INC
%define HISTORY_INC

%include "lib/board.inc"

GAMES               equ 255168
CODE_BITS           equ 18

section .data

square_bits:        dw 001h, 002h, 004h, 008h, 010h, 020h, 040h, 080h, 100h
counts_cleared:     db 0

section .bss

; Zero means not counted yet. A word is enough, since the empty board is never looked up and no
; opening move leads to more than 29,592 games.
game_counts:        resw BOARDS
running_code:       resd 1
moves_left:         resw 1

section .text

; Finds a game's code.
;   takes     SI = its squares, a byte each, CX = how many
;   returns   DX:AX = the code; CF set if the game is illegal or unfinished
;   clobbers  nothing
rank_game:
        save    bx, cx, si, di, bp
        mov     bp, si
        mov     [moves_left], cx
        mov     word [running_code], 0
        mov     word [running_code + 2], 0
        call    opening_position
.move:  call    is_over
        je      .over
        sub     word [moves_left], 1
        jc      .done
        mov     al, [ds:bp]
        inc     bp
        cmp     al, SQUARES
        jae     .bad
        cbw
        mov     di, ax
        shl     di, 1
        call    is_free
        jnz     .bad
        call    add_earlier_games
        call    take_square
        jmp     .move
.over:  mov     ax, [running_code]
        mov     dx, [running_code + 2]
        cmp     word [moves_left], 0
        je      .done                   ; with CF clear
.bad:   stc
.done:  restore bx, cx, si, di, bp
        ret

; Finds the game that has a code.
;   takes     DX:AX = the code, DI = room for SQUARES bytes
;   returns   the squares at DI, CX = how many; CF set if no game has that code
;   clobbers  nothing
unrank_game:
        save    ax, bx, dx, si, di, bp
        mov     bp, di
        mov     [running_code], ax
        mov     [running_code + 2], dx
        sub     ax, GAMES & 0FFFFh
        sbb     dx, GAMES >> 16
        cmc
        jc      .done
        call    opening_position
.move:  call    skip_earlier_games
        mov     ax, di
        shr     ax, 1
        mov     [ds:bp], al
        inc     bp
        call    take_square
        call    is_over
        jne     .move
        clc
.done:  mov     cx, bp
        restore ax, bx, dx, si, di, bp
        jc      .bad
        sub     cx, di                  ; leaves CF clear
.bad:   ret

; Adds to running_code the games that take a lower square than this one.
;   takes     a position, DI = the square
;   clobbers  AX
add_earlier_games:
        push    di
.lower: sub     di, 2
        jc      .done
        call    is_free
        jnz     .lower
        call    games_after
        add     [running_code], ax
        adc     word [running_code + 2], 0
        jmp     .lower
.done:  pop     di
        ret

; Finds the square whose games include running_code, and takes the lower squares' games off it.
;   takes     a position
;   returns   DI = the square
;   clobbers  AX
skip_earlier_games:
        mov     di, -2
.next:  add     di, 2
        call    is_free
        jnz     .next
        call    games_after
        sub     [running_code], ax
        sbb     word [running_code + 2], 0
        jnc     .next
        add     [running_code], ax      ; one too far
        adc     word [running_code + 2], 0
        ret

; Counts the games that go on with a square.
;   takes     a position, DI = a free square
;   returns   AX = how many
;   clobbers  nothing
games_after:
        save    bx, cx, dx, si
        call    take_square
        shl     si, 1
        mov     ax, [game_counts + si]
        test    ax, ax
        jnz     .done
        shr     si, 1
        call    count_games
        shl     si, 1
        mov     [game_counts + si], ax
.done:  restore bx, cx, dx, si
        ret

; Counts the games that pass through a position, by trying each free square.
;   takes     a position
;   returns   AX = how many
;   clobbers  nothing
count_games:
        call    is_over
        mov     ax, 1
        je      .done
        save    di, bp
        xor     bp, bp
        mov     di, 2 * (SQUARES - 1)
.try:   call    is_free
        jnz     .next
        call    games_after
        add     bp, ax
.next:  sub     di, 2
        jnc     .try
        mov     ax, bp
        restore di, bp
.done:  ret

; Sets up the empty board with X to move. The first call also clears the table.
;   returns   the position
;   clobbers  AX, DI
opening_position:
        cmp     byte [counts_cleared], 0
        jne     .ready
        inc     byte [counts_cleared]
        push    es
        push    ds
        pop     es
        mov     di, game_counts
        mov     cx, BOARDS
        xor     ax, ax
        rep     stosw
        pop     es
.ready: xor     si, si
        xor     bx, bx
        xor     dx, dx
        mov     cx, CROSS
        ret

; Makes a move.
;   takes     a position, DI = a free square
;   returns   the next position
;   clobbers  AX
take_square:
        mov     ax, [square_weights + di]
        shl     ax, cl
        shr     ax, 1                   ; the weight times the digit, 1 or 2
        add     si, ax
        xor     cx, CROSS ^ CIRCLE
        or      bx, [square_bits + di]
        xchg    bx, dx
        ret

; Tests a square.
;   takes     a position, DI = the square
;   returns   ZF set if it is free
;   clobbers  AX
is_free:
        mov     ax, bx
        or      ax, dx
        test    ax, [square_bits + di]
        ret

; Tests for the end of the game.
;   takes     a position
;   returns   ZF set if the last move won or filled the board
;   clobbers  AX
is_over:
        mov     ax, dx
        call    find_line
        jnz     .won
        mov     ax, bx
        or      ax, dx
        cmp     ax, FULL_BOARD
        ret
.won:   xor     ax, ax
        ret

%endif
