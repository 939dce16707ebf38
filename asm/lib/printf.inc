; C's printf, for 16-bit ints and near pointers.
;
;       % [N$] [flags] [width] [.precision] [h | hh] conversion
;
; The conversions are d, s, c, n and %. The flags are -, 0, + and space. A width or precision is a
; number, * for the next argument, or *N$ for argument N. An unknown conversion prints its letter.
;
; The program that includes this file supplies the output:
;
;   put_run         writes character AL, CX times (at least once); clobbers nothing

%ifndef PRINTF_INC
%define PRINTF_INC

%include "lib/pc.inc"
%include "lib/numbers.inc"

; Flags, in the order of flag_characters.
LEFT_JUSTIFY        equ 01h
ZERO_PAD            equ 02h
PLUS_SIGN           equ 04h
SPACE_SIGN          equ 08h

NO_PRECISION        equ -1
CHAR_SIZED          equ 2               ; the number of h's that means a byte

section .data

flag_characters:    db "-0+ ", 0

section .bss

printf_arguments:   resw 1
next_argument:      resw 1
printed_count:      resw 1

; The conversion being printed.
field:
.position:          resw 1              ; its N$, or 0
.width:             resw 1
.precision:         resw 1
.flags:             resb 1
.shortness:         resb 1              ; how many h's it has
.sign:              resb 1              ; a character, or 0 for none
.zeros:             resw 1              ; between the sign and the text
.character:         resb 1

section .text

; Prints a format.
;   takes     SI = the format, ended by a zero; BX = the arguments, an array of words
;   returns   AX = how many characters were printed, modulo 65,536
;   clobbers  nothing
printf: save    bx, cx, dx, si, di
        mov     [printf_arguments], bx
        mov     [next_argument], bx
        mov     word [printed_count], 0
.next:  lodsb
        test    al, al
        jz      .done
        cmp     al, '%'
        je      .field
        call    emit_character
        jmp     .next
.field: call    parse_field
        lodsb
        test    al, al
        jz      .done
        push    si
        call    convert
        pop     si
        jmp     .next
.done:  mov     ax, [printed_count]
        restore bx, cx, dx, si, di
        ret

; ---- Reading a conversion -----------------------------------------------------------------------

; Fills in `field` from the text between a % and its conversion letter.
;   takes     SI = the character after the %
;   returns   SI = the conversion letter
;   clobbers  AX, BX, CX
parse_field:
        call    parse_position
        mov     [field.position], ax
        call    parse_flags
        call    parse_amount
        test    ax, ax
        jns     .width
        neg     ax                      ; a negative width from an argument justifies left
        or      byte [field.flags], LEFT_JUSTIFY
.width: mov     [field.width], ax
        mov     word [field.precision], NO_PRECISION
        cmp     byte [si], '.'
        jne     .size
        inc     si
        call    parse_amount
        test    ax, ax
        js      .size                   ; a negative precision counts as none
        mov     [field.precision], ax
.size:  mov     byte [field.shortness], 0
.h:     cmp     byte [si], 'h'
        jne     .done
        inc     si
        inc     byte [field.shortness]
        jmp     .h
.done:  ret

; Reads N$ if it comes next.
;   takes     SI = somewhere in the format
;   returns   AX = N and SI after it; or AX = 0 and SI as it was
;   clobbers  BX, CX
parse_position:
        mov     cx, si
        call    parse_digits
        cmp     byte [si], '$'
        jne     .none
        inc     si
        ret
.none:  mov     si, cx
        xor     ax, ax
        ret

; Reads any flags into field.flags.
;   takes     SI = somewhere in the format
;   returns   SI after them
;   clobbers  AX, BX
parse_flags:
        mov     byte [field.flags], 0
.next:  mov     al, [si]
        cmp     al, '0'
        ja      .done                   ; no flag is above '0'
        mov     bx, flag_characters
        mov     ah, 1
.try:   cmp     byte [bx], 0
        je      .done
        cmp     al, [bx]
        je      .found
        inc     bx
        shl     ah, 1
        jmp     .try
.found: or      [field.flags], ah
        inc     si
        jmp     .next
.done:  ret

; Reads a width or a precision.
;   takes     SI = somewhere in the format
;   returns   AX = its value, or 0 if there is none; SI after it
;   clobbers  BX, CX
parse_amount:
        cmp     byte [si], '*'
        jne     parse_digits
        inc     si
        call    parse_position
        jmp     fetch_argument

; Reads a decimal number.
;   takes     SI = somewhere in the format
;   returns   AX = its value, or 0 if there is none; SI after it
;   clobbers  BX
parse_digits:
        xor     ax, ax
.next:  mov     bl, [si]
        sub     bl, '0'
        cmp     bl, 9
        ja      .done
        mov     bh, 0
        shl     ax, 1
        add     bx, ax
        shl     ax, 1
        shl     ax, 1
        add     ax, bx                  ; 8 times, plus 2 times and the digit
        inc     si
        jmp     .next
.done:  ret

; Fetches an argument.
;   takes     AX = its position from 1, or 0 for the next one
;   returns   AX = its value
;   clobbers  BX
fetch_argument:
        mov     bx, ax
        shl     bx, 1
        jz      .next
        add     bx, [printf_arguments]
        mov     ax, [bx - 2]
        ret
.next:  mov     bx, [next_argument]
        add     word [next_argument], 2
        mov     ax, [bx]
        ret

; ---- Conversions --------------------------------------------------------------------------------

; Carries out the conversion in `field`.
;   takes     AL = its letter
;   clobbers  AX, BX, CX, DX, SI, DI
convert:
        mov     byte [field.sign], 0
        mov     word [field.zeros], 0
        mov     di, convert_string
        cmp     al, 's'
        je      .known
        mov     di, store_count
        cmp     al, 'n'
        je      .known
        mov     di, convert_integer
        cmp     al, 'd'
        je      .known
        mov     di, convert_character
        cmp     al, 'c'
        jne     emit_character          ; which is right for %% too
.known: mov     ax, [field.position]
        call    fetch_argument
        jmp     di

; %n: stores how many characters have been printed.
;   takes     AX = the address of a word, or for %hhn of a byte
;   clobbers  AX, BX
store_count:
        mov     bx, ax
        mov     ax, [printed_count]
        mov     [bx], al
        cmp     byte [field.shortness], CHAR_SIZED
        je      .done
        mov     [bx + 1], ah
.done:  ret

; %c: prints a character, even a zero.
;   takes     AL = the character
;   clobbers  AX, CX, DX, SI, DI
convert_character:
        mov     [field.character], al
        mov     si, field.character
        mov     dx, 1
        jmp     emit_field

; %s: prints a string, cut to the precision.
;   takes     AX = the string
;   clobbers  AX, BX, CX, DX, SI, DI
convert_string:
        mov     si, ax
        xor     bx, bx
.count: cmp     bx, [field.precision]
        je      .print
        cmp     byte [si + bx], 0
        je      .print
        inc     bx
        jmp     .count
.print: mov     dx, bx
        jmp     emit_field

; %d: prints a signed number.
;   takes     AX = the number
;   clobbers  AX, CX, DX, SI, DI
convert_integer:
        cmp     byte [field.shortness], CHAR_SIZED
        jne     .sign
        cbw
.sign:  call    take_sign
        xor     dx, dx
        call    format_decimal
        or      ax, [field.precision]
        jz      .zeros                  ; zero, at a precision of zero, has no digits
        mov     dx, number_text.end
        sub     dx, si
.zeros: call    count_zeros
        jmp     emit_field

; Chooses field.sign for a number.
;   takes     AX = the number
;   returns   AX = its size, unsigned
;   clobbers  CL
take_sign:
        mov     cl, '-'
        neg     ax
        jg      .signed                 ; 0 - AX > 0, which holds for -32768 too
        neg     ax
        mov     cl, '+'
        test    byte [field.flags], PLUS_SIGN
        jnz     .signed
        mov     cl, ' '
        test    byte [field.flags], SPACE_SIGN
        jz      .done
.signed:
        mov     [field.sign], cl
.done:  ret

; Works out field.zeros: up to the precision, or with the 0 flag and no precision up to the width.
;   takes     DX = the number of digits
;   clobbers  AX
count_zeros:
        mov     ax, [field.precision]
        cmp     ax, NO_PRECISION
        jne     .fill
        mov     al, [field.flags]
        and     al, ZERO_PAD | LEFT_JUSTIFY
        cmp     al, ZERO_PAD
        jne     .done
        mov     ax, [field.width]
        cmp     byte [field.sign], 0
        je      .fill
        dec     ax
.fill:  sub     ax, dx
        jle     .done
        mov     [field.zeros], ax
.done:  ret

; ---- Output -------------------------------------------------------------------------------------

; Prints the field's sign, zeros and text, padded with spaces to its width.
;   takes     SI = the text, DX = its length
;   clobbers  AX, CX, DX, SI, DI
emit_field:
        mov     ax, [field.zeros]
        add     ax, dx
        cmp     byte [field.sign], 0
        je      .padding
        inc     ax
.padding:
        mov     di, [field.width]
        sub     di, ax
        jnc     .before
        xor     di, di
.before:
        test    byte [field.flags], LEFT_JUSTIFY
        jnz     .sign
        call    emit_padding
.sign:  mov     al, [field.sign]
        test    al, al
        jz      .zeros
        call    emit_character
.zeros: mov     al, '0'
        mov     cx, [field.zeros]
        call    emit_run
        add     [printed_count], dx
        mov     cx, 1
.text:  sub     dx, cx
        jc      emit_padding
        lodsb
        call    put_run
        jmp     .text

; Prints the padding that is still owed.
;   takes     DI = how many spaces
;   returns   DI = 0
;   clobbers  AL, CX
emit_padding:
        mov     al, ' '
        mov     cx, di
        xor     di, di
        jmp     emit_run

; Prints and counts a character.
;   takes     AL = the character
;   clobbers  CX
emit_character:
        mov     cx, 1
        jmp     emit_run

; Prints and counts a character any number of times.
;   takes     AL = the character, CX = how many
;   clobbers  nothing
emit_run:
        jcxz    .done
        add     [printed_count], cx
        call    put_run
.done:  ret

%endif
