; Noughts and crosses in one format string.
;
; The machine code below knows nothing of the game: it reads a digit and calls printf, for as long
; as a flag is set. Turns, legal moves, wins, ties and the picture are all a logic circuit written
; in printf's conversions. lib/gates.inc shows how a conversion can be a gate.
;
; The idea is Nicholas Carlini's, from his entry to the IOCCC of 2020. This circuit is our own.
;
;       nasm -f bin printf.asm -o printf.com
;
; Add -DWITHOUT_WIN_GATES to leave those out of the string: the same code then misses every line.

%include "lib/pc.inc"

org 100h

section .text

; The one loop. Does not return.
start:  mov     byte [visible], 0
        mov     si, format
        mov     bx, wires
        call    printf
        cmp     byte [playing], 0
        je      .exit
        call    read_digit
        mov     [digit], ax
        jmp     start
.exit:  mov     al, 0
        service DOS, EXIT

; Waits for a digit from 1 to 9.
;   returns   AX = its value
;   clobbers  nothing
read_digit:
        service DOS, READ_CHARACTER
        test    al, al
        jz      .special
        sub     al, '1'
        cmp     al, 9
        jae     read_digit
        inc     al
        cbw
        ret
.special:
        service DOS, READ_CHARACTER     ; a scan code follows, and may look like a digit
        jmp     read_digit

; printf's output. What comes before the escape that clears the screen would only flash by, so it
; is dropped.
;   takes     AL = a character, CX = how many times
;   clobbers  nothing
put_run:
        cmp     al, ESCAPE
        je      .show
        cmp     byte [visible], 0
        jne     .show
        ret
.show:  mov     byte [visible], 1
        save    ax, cx, dx
        mov     dl, al
.next:  service DOS, WRITE_CHARACTER
        loop    .next
        restore ax, cx, dx
        ret

%include "lib/printf.inc"

section .data

visible:            db 0

%include "lib/gates.inc"

; ---- The wires ----------------------------------------------------------------------------------

; each_square MACRO: uses a macro on the numbers 1 to 9.
%macro each_square 1
    %assign square 1
    %rep 9
        %1      %[square]
        %assign square square + 1
    %endrep
%endmacro

; The board is x1 to x9 and o1 to o9, and p2_turn is the turn bit. The rest follow from those and
; the key. A bit keeps its value from one pass to the next, until a gate stores into it.
%macro square_wires 1
        bit     x%1, o%1, key%1, free%1
        lamp    x_lamp%1, "X"
        lamp    o_lamp%1, "O"
        lamp    blank_lamp%1, " "
%endmacro

        each_square square_wires
        bit     p2_turn, p1_turn, pressed, illegal, taken, hit, placed
        bit     line, three_in_a_row, room, won, tied, playing, handover
        lamp    p1_lamp, "1"
        lamp    p2_lamp, "2"
        lamp    prompt_lamp, ">_"
        lamp    won_lamp, ` WINS\r\n`
        lamp    tied_lamp, ` TIES\r\n`

        argument typed, 0               ; the digit: 0 on the first pass
digit   equ     wires + 2 * (wire_count - 1)

; ---- The circuit --------------------------------------------------------------------------------

; A key on a held square is illegal. On a free one it sets the mover's bit.
%macro play_square 1
        OR_GATE pressed, pressed, key%1
        OR_GATE taken, x%1, o%1
        AND_GATE hit, key%1, taken
        OR_GATE illegal, illegal, hit
        AND_GATE hit, key%1, free%1
        AND_GATE placed, hit, p1_turn
        OR_GATE x%1, x%1, placed
        AND_GATE placed, hit, p2_turn
        OR_GATE o%1, o%1, placed
        NOR_GATE free%1, x%1, o%1
%endmacro

%macro check_line 3
        AND_GATE line, x%1, x%2, x%3
        OR_GATE three_in_a_row, three_in_a_row, line
        AND_GATE line, o%1, o%2, o%3
        OR_GATE three_in_a_row, three_in_a_row, line
%endmacro

%macro light_square 1
        LIGHT   x_lamp%1, x%1
        LIGHT   o_lamp%1, o%1
        LIGHT   blank_lamp%1, free%1
%endmacro

%macro show_square 1
        db      " "
        print   x_lamp%1
        print   o_lamp%1
        print   blank_lamp%1
        db      " "
%endmacro

%macro show_row 3
        show_square %1
        db      "|"
        show_square %2
        db      "|"
        show_square %3
        db      CR, LF
%endmacro

format:
        DECODE  key, typed, 9
        NOT_GATE p1_turn, p2_turn
        each_square play_square

win_gates:
%ifndef WITHOUT_WIN_GATES
        check_line 1, 2, 3
        check_line 4, 5, 6
        check_line 7, 8, 9
        check_line 1, 4, 7
        check_line 2, 5, 8
        check_line 3, 6, 9
        check_line 1, 5, 9
        check_line 3, 5, 7
%endif
.end:

        OR_GATE room, free1, free2, free3, free4, free5, free6, free7, free8, free9
        OR_GATE won, three_in_a_row, illegal
        NOR_GATE tied, won, room
        NOR_GATE playing, won, tied

        ; The last line names the player whose turn it is. So a move that wins or ties keeps the
        ; turn, and an illegal one hands it to the winner.
        AND_GATE handover, pressed, playing
        OR_GATE handover, handover, illegal
        XOR_GATE p2_turn, p2_turn, handover
        NOT_GATE p1_turn, p2_turn

        each_square light_square
        LIGHT   p1_lamp, p1_turn
        LIGHT   p2_lamp, p2_turn
        LIGHT   prompt_lamp, playing
        LIGHT   won_lamp, won
        LIGHT   tied_lamp, tied

        db      ESCAPE, "[2J"
        show_row 1, 2, 3
        db      "---------", CR, LF
        show_row 4, 5, 6
        db      "---------", CR, LF
        show_row 7, 8, 9
        db      "P"
        print   p1_lamp
        print   p2_lamp
        print   prompt_lamp
        print   won_lamp
        print   tied_lamp
        db      0
