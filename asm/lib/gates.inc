; Logic gates made of printf conversions. Each macro adds text to a format string.
;
; A bit is a string of length 0 or 1: one byte, then a zero. `%s` adds its value to printf's count
; of characters, and `%hhn` stores the low byte of that count in a bit, which is then 1 unless the
; count was a multiple of 256. So the count is an accumulator that can only go up. Every gate
; finds it at a multiple of 256, and leaves it at one.
;
; Declare the wires, then write gates in `section .data`. Pass `wires` as printf's arguments.

%ifndef GATES_INC
%define GATES_INC

WRAP                equ 256

section .wires align=2

wires:

%assign wire_count 0

; argument NAME, VALUE: the next of printf's arguments.
%macro argument 2
    %assign wire_count wire_count + 1
    %defstr %1_position wire_count
    section .wires
        dw      %2
    section .data
%endmacro

; lamp NAME, "TEXT": a string that is empty until LIGHT stores its first character.
%macro lamp 2
        argument %1, %1
    %substr %1_head %2 1
    %substr %%tail %2 2, -1
%1:     db      0, %%tail, 0
%endmacro

; bit NAME, ...: bits that start at 0.
%macro bit 1-*
    %rep %0
        argument %1, %1
%1:     db      0, 0
        %rotate 1
    %endrep
%endmacro

; ---- Single conversions -------------------------------------------------------------------------

; %N$s
%macro print 1
        db      "%", %1_position, "$s"
%endmacro

; %N$.LIMITs
%macro print_at_most 2
    %assign %%limit %2
    %defstr %%digits %%limit
        db      "%", %1_position, "$.", %%digits, "s"
%endmacro

; %N$hhn
%macro store 1
        db      "%", %1_position, "$hhn"
%endmacro

; %N$WIDTHd, of zero: adds a constant to the count.
%macro pad 1
    %assign %%width %1
    %defstr %%digits %%width
        db      "%", zero_position, "$", %%digits, "d"
%endmacro

; %N$.*M$d, of zero: adds an integer argument to the count.
%macro pad_by 1
        db      "%", zero_position, "$.*", %1_position, "$d"
%endmacro

; settle MOST: brings a count that is up to MOST above a multiple of 256 to the next multiple.
; Padding leaves it up to MOST short. Storing and printing a bit then adds 1, until it arrives.
%macro settle 1
        pad     WRAP - (%1)
    %rep %1
        store   carry
        print   carry
    %endrep
%endmacro

; ---- The two gates that printf gives ------------------------------------------------------------

; OR_GATE OUT, IN, ...: the inputs' lengths add up to something unless all are 0.
; OUT may be one of the inputs.
%macro OR_GATE 2-*
    %rep %0 - 1
        %rotate 1
        print   %1
    %endrep
    %rotate 1
        store   %1
        settle  %0 - 1
%endmacro

; NOT_GATE OUT, IN: 255 + 1 wraps to 0, and 255 + 0 does not. Exactly one of IN and OUT is 1, so
; printing OUT as well makes 256. OUT may be IN.
%macro NOT_GATE 2
        pad     WRAP - 1
        print   %2
        store   %1
        print   %1
%endmacro

; ---- Gates built from those ---------------------------------------------------------------------

; NOR_GATE OUT, IN, ...
%macro NOR_GATE 2+
        OR_GATE %1, %2
        NOT_GATE %1, %1
%endmacro

; AND_GATE OUT, IN, ...: all are 1 when none is 0.
%macro AND_GATE 3-*
        NOT_GATE some_off, %2
    %rotate 1
    %rep %0 - 2
        %rotate 1
        NOT_GATE this_off, %1
        OR_GATE some_off, some_off, this_off
    %endrep
    %rotate 1
        NOT_GATE %1, some_off
%endmacro

; XOR_GATE OUT, A, B: not both, and not neither.
%macro XOR_GATE 3
        AND_GATE both, %2, %3
        NOR_GATE neither, %2, %3
        NOR_GATE %1, both, neither
%endmacro

; ---- From numbers to bits, and from bits to text ------------------------------------------------

; DECODE OUT, NUMBER, MOST: for a NUMBER from 0 to MOST, sets OUT1 ... OUTmost to whether it is
; that value. The count starts at NUMBER - MOST and goes up by ones, so it wraps at just one step.
%macro DECODE 3
        pad_by  %2
        pad     WRAP - %3
    %assign %%value %3
    %rep %3
        store   %1%[%%value]
        pad     1
        %assign %%value %%value - 1
    %endrep
        settle  %3
    %rep %3
        %assign %%value %%value + 1
        NOT_GATE %1%[%%value], %1%[%%value]
    %endrep
%endmacro

; LIGHT LAMP, IN: makes the lamp its text if IN is 1, and empty if not. `wide` is a bit with a long
; tail, so printing it adds nothing or as much as the precision asks: here, a character's code.
%macro LIGHT 2
        OR_GATE wide, %2
        print_at_most wide, %1_head
        store   %1
        print_at_most wide, WRAP - %1_head
%endmacro

; ---- The gates' own wires -----------------------------------------------------------------------

        argument zero, 0
        bit     carry, some_off, this_off, both, neither
        argument wide, wide
wide:   db      0
        times WRAP - 1 db '.'
        db      0

%endif
