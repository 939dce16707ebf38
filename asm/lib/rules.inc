; The rules of noughts and crosses, on sets of squares.
;
; Squares are numbered row by row, and a set is a word in which bit n stands for square n:
;
;       0 | 1 | 2
;       3 | 4 | 5
;       6 | 7 | 8

%ifndef RULES_INC
%define RULES_INC

%include "lib/pc.inc"

SIDE                equ 3
SQUARES             equ SIDE * SIDE
CENTRE              equ 4
FULL_BOARD          equ 01FFh

; What a square holds.
EMPTY               equ 0
CROSS               equ 1
CIRCLE              equ 2

section .data

winning_lines:
        dw      0007h, 0038h, 01C0h     ; across
        dw      0111h, 0054h            ; diagonal
        dw      0049h, 0092h, 0124h     ; down
.end:

section .text

; Makes the set of one square.
;   takes     CL = the square
;   returns   AX = the set
;   clobbers  nothing
square_bit:
        mov     ax, 1
        shl     ax, cl
        ret

; Looks for three in a row.
;   takes     AX = one player's squares
;   returns   AX = the squares of the first line that they fill, or 0; ZF set if there is none
;   clobbers  nothing
find_line:
        push    si
        not     ax                      ; a line is filled when none of its squares is missing
        mov     si, winning_lines
.try:   test    [si], ax
        jz      .found
        add     si, 2
        cmp     si, winning_lines.end
        jb      .try
        xor     ax, ax
        pop     si
        ret
.found: mov     ax, [si]
        test    ax, ax
        pop     si
        ret

%endif
