; The command line and standard output of a .com program.

%ifndef CONSOLE_INC
%define CONSOLE_INC

%include "lib/pc.inc"

COMMAND_TAIL        equ 81h             ; in the PSP; the text after the program's name, ended by CR

section .text

; Steps over spaces and tabs.
;   takes     SI = somewhere in the command tail
;   returns   SI = the next other character; ZF set if that is the tail's end
;   clobbers  nothing
skip_blanks:
        cmp     byte [si], ' '
        je      .skip
        cmp     byte [si], TAB
        jne     .done
.skip:  inc     si
        jmp     skip_blanks
.done:  cmp     byte [si], CR
        ret

; Steps over a word if it comes next, in any letter case.
;   takes     SI = somewhere in the command tail, DI = the word, in capitals and ended by a zero
;   returns   ZF set and SI after the word if it is there; else ZF clear and SI as it was
;   clobbers  AL, BX, DI
accept_word:
        mov     bx, si
.next:  cmp     byte [di], 0
        je      .done
        lodsb
        cmp     al, 'a'
        jb      .compare
        cmp     al, 'z'
        ja      .compare
        sub     al, 'a' - 'A'
.compare:
        inc     di
        cmp     al, [di - 1]
        je      .next
        mov     si, bx
.done:  ret

; Reads a decimal number.
;   takes     SI = somewhere in the command tail
;   returns   DX:AX = the number, SI after it; CF set if there is none, or it needs over 32 bits
;   clobbers  BX, CX, DI
accept_number:
        xor     di, di                  ; DI:BX is the number so far
        xor     bx, bx
        call    peek_digit
        jc      .done
.digit: inc     si
        mov     ax, 10
        mul     di
        jc      .done
        mov     di, ax
        mov     ax, 10
        mul     bx
        mov     bx, ax
        add     bx, cx
        adc     di, dx
        jc      .done
        call    peek_digit
        jnc     .digit
        mov     ax, bx
        mov     dx, di
        clc
.done:  ret

; Looks at a character as a digit.
;   takes     SI = the character's address
;   returns   CX = its value; CF set if it is not a digit
;   clobbers  nothing
peek_digit:
        mov     ch, 0
        mov     cl, [si]
        sub     cl, '0'
        cmp     cl, 10
        cmc
        ret

; Writes a line to standard output and exits. Does not return.
;   takes     SI = the line, ended by a zero, BL = the exit code
exit_with_line:
        mov     dl, [si]
        inc     si
        test    dl, dl
        jz      .end
        service DOS, WRITE_CHARACTER
        jmp     exit_with_line
.end:   mov     dl, CR
        service DOS, WRITE_CHARACTER
        mov     dl, LF
        service DOS, WRITE_CHARACTER
        mov     al, bl
        service DOS, EXIT

; Writes a complaint to standard output and exits with code 1. Does not return.
;   takes     SI = the complaint, ended by a zero
fail:   mov     bl, 1
        jmp     exit_with_line

%endif
