; Numbers of up to 32 bits, as text.

%ifndef NUMBERS_INC
%define NUMBERS_INC

%include "lib/pc.inc"

MOST_DIGITS         equ 32

section .bss

number_text:        resb MOST_DIGITS
.end:               resb 1

section .text

; Spells a number in decimal. The string lasts until the next number is spelled.
;   takes     DX:AX = the number
;   returns   SI = the string
;   clobbers  nothing
format_decimal:
        save    bx, cx
        mov     bx, 10
        mov     cx, 1
        call    format_number
        restore bx, cx
        ret

; Spells a number in any base up to ten, with leading zeros if need be.
;   takes     DX:AX = the number, BX = the base, CX = the fewest digits (up to MOST_DIGITS)
;   returns   SI = the string
;   clobbers  nothing
format_number:
        save    ax, cx, dx, di
        mov     si, number_text.end
        mov     byte [si], 0
        mov     di, dx
.digit: xor     dx, dx                  ; long division of DI:AX, high word first
        xchg    ax, di
        div     bx
        xchg    ax, di
        div     bx
        add     dl, '0'
        dec     si
        mov     [si], dl
        dec     cx
        jg      .digit
        mov     dx, ax
        or      dx, di
        jnz     .digit
        restore ax, cx, dx, di
        ret

%endif
