; A whole board as one number.
;
; Each square is a digit: EMPTY, CROSS or CIRCLE. In base 3, square n has the weight 3^n, so a
; board is below 3^9 = 19,683 and fits in 15 bits. Base 4 is quicker, as shifts replace division,
; but nine digits of two bits need 18: in a word, square 8 falls off the top.

%ifndef BOARD_INC
%define BOARD_INC

%include "lib/rules.inc"

BOARDS              equ 19683
BOARD_BITS          equ 15
BASE4_DIGIT         equ 11b

section .data

square_weights:
        dw      1, 3, 9, 27, 81, 243, 729, 2187, 6561

section .text

; Looks up a square's weight in base 3.
;   takes     CL = the square
;   returns   BX = the weight
;   clobbers  nothing
square_weight:
        mov     bl, cl
        mov     bh, 0
        shl     bx, 1
        mov     bx, [square_weights + bx]
        ret

; Reads a square of a base-3 board: board / weight mod 3.
;   takes     AX = the board, CL = the square
;   returns   DX = what it holds
;   clobbers  nothing
get_cell:
        save    ax, bx
        call    square_weight
        xor     dx, dx
        div     bx
        mov     bx, 3
        xor     dx, dx
        div     bx
        restore ax, bx
        ret

; Writes a square of a base-3 board: board + (new - old) * weight.
;   takes     AX = the board, CL = the square, DX = what it is to hold
;   returns   AX = the new board
;   clobbers  nothing
set_cell:
        save    bx, dx, si
        mov     si, dx
        call    get_cell
        sub     si, dx
        call    square_weight
        xchg    ax, si
        imul    bx
        add     ax, si
        restore bx, dx, si
        ret

; Reads a square of a base-4 board. Square 8 always reads as EMPTY.
;   takes     AX = the board, CL = the square
;   returns   DX = what it holds
;   clobbers  nothing
get_cell_base4:
        mov     dx, ax
        shr     dx, cl
        shr     dx, cl
        and     dx, BASE4_DIGIT
        ret

; Writes a square of a base-4 board. What is written to square 8 is lost.
;   takes     AX = the board, CL = the square, DX = what it is to hold
;   returns   AX = the new board
;   clobbers  nothing
set_cell_base4:
        save    bx, dx
        mov     bx, dx
        call    get_cell_base4
        xor     dx, bx                  ; the bits that must change
        shl     dx, cl
        shl     dx, cl
        xor     ax, dx
        restore bx, dx
        ret

%endif
