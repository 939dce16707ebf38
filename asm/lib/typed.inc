; The two-player game with typed moves: everything that `main` and `vga` have in common.
;
; The program that includes this file does the drawing. It supplies:
;
;   SCREEN_MODE                     the video mode
;   COMMAND_PLACE, MESSAGE_PLACE    where the text of the two boxes starts
;   MESSAGE_WIDTH                   the room in the message box
;   STATUS_PLACE, STATUS_WIDTH      where the turn is shown, and at the end the game's code
;   CROSS_COLOUR, CIRCLE_COLOUR     the symbols' colours
;   draw_game_screen                draws the title, the empty grid and the boxes
;   draw_move                       draws symbol CH on square CL
;   draw_win                        marks line AX, which symbol CH has filled
;   draw_caret, hide_caret          show that typing goes to place DX, and that it is over
;
; Those routines may clobber AX, BX, CX, DX, SI, DI and BP.

%ifndef TYPED_INC
%define TYPED_INC

%include "lib/match.inc"

COMMAND_CAPACITY    equ 30
MOVE_LENGTH         equ 3
LOWER_CASE          equ 20h             ; the bit that tells 'x' from 'X'

; The clock ticks 18.2 times a second, and the first tick may come at once.
TWO_SECONDS         equ 38
TICKS_PER_DAY       equ 1800B0h

COMMAND_COLOUR      equ WHITE
REFUSAL_COLOUR      equ LIGHT_RED
RESULT_COLOUR       equ LIGHT_GREEN
REMARK_COLOUR       equ LIGHT_GREY
REMARK_GAP          equ 3

section .data

invalid_text:       db "Invalid command", 0
taken_text:         db "Position already taken", 0
same_symbol_text:   db "Same symbol twice", 0
overflow_text:      db "Buffer overflow", 0
close_text:         db "Press any key to close", 0

; Indexed by the winner.
result_texts:       dw .draw, .cross, .circle
.draw:              db "Draw", 0
.cross:             db "X wins", 0
.circle:            db "Circle wins", 0

; Indexed by the symbol that moved last.
turn_colours:       db REMARK_COLOUR, CIRCLE_COLOUR, CROSS_COLOUR
turn_texts:         dw .either, .circle, .cross
.either:            db "Either symbol may open", 0
.circle:            db "Circle to move", 0
.cross:             db "X to move", 0

section .bss

command:            resb COMMAND_CAPACITY + 1   ; a string, so one more for its zero
command_length:     resw 1
overflowed:         resb 1
last_symbol:        resb 1

section .text

; Runs the whole program, from the black screen to the exit. Does not return.
play_typed_game:
        mov     al, SCREEN_MODE
        call    open_screen
.wait:  service KEYBOARD, READ
        or      al, LOWER_CASE
        cmp     al, 's'
        je      close_program
        cmp     al, 'c'
        jne     .wait
        call    start_game
.turn:  call    read_command
        call    obey_command
        call    empty_command
        call    judge_match
        jnc     .turn
        call    show_ending
        service KEYBOARD, READ
        jmp     close_program

; Starts a game on a fresh screen.
;   clobbers  AX, BX, CX, DX, SI, DI, BP
start_game:
        call    reset_match
        mov     byte [last_symbol], EMPTY
        mov     byte [overflowed], 0
        mov     al, SCREEN_MODE
        call    open_screen
        call    draw_game_screen
        call    empty_command
        jmp     show_turn

; ---- Typing -------------------------------------------------------------------------------------

; Lets the player edit the command until Enter is accepted.
;   clobbers  AX, BX, CX, DX, SI, DI, BP
read_command:
        mov     dx, COMMAND_PLACE
        add     dx, [command_length]
        call    draw_caret
        service KEYBOARD, READ
        cmp     al, BACKSPACE
        je      .delete
        cmp     byte [overflowed], 0
        jne     read_command
        cmp     al, CR
        je      .done
        cmp     al, ' '
        jb      read_command
        cmp     al, DELETE
        je      read_command
        call    append_character
        jmp     read_command
.delete:
        call    delete_character
        jmp     read_command
.done:  ret

; Adds a character to the command, or reports that there is no room.
;   takes     AL = the character
;   clobbers  AX, BX, CX, DX, SI
append_character:
        mov     bx, [command_length]
        cmp     bx, COMMAND_CAPACITY
        je      .full
        mov     [command + bx], al
        inc     bx
        jmp     cut_command
.full:  mov     byte [overflowed], 1
        mov     si, overflow_text
        jmp     show_refusal

; Takes the last character off the command, which also ends an overflow.
;   clobbers  BX, CX, DX, SI
delete_character:
        cmp     byte [overflowed], 0
        je      .delete
        mov     byte [overflowed], 0
        call    clear_message
.delete:
        mov     bx, [command_length]
        sub     bx, 1
        jnc     cut_command
        ret

; Empties the command.
;   clobbers  BX, CX, DX, SI
empty_command:
        xor     bx, bx
        jmp     cut_command

; Sets the command's length, and shows the command in its box.
;   takes     BX = the length
;   clobbers  BX, CX, DX, SI
cut_command:
        mov     [command_length], bx
        mov     byte [command + bx], 0
        mov     cx, place(1, COMMAND_CAPACITY + 1)
        sub     cx, bx
        mov     si, command
        mov     bl, COMMAND_COLOUR
        mov     dx, COMMAND_PLACE
        call    draw_string
        jmp     clear_area

; ---- Commands -----------------------------------------------------------------------------------

; Carries out the command, or says why not.
;   clobbers  AX, BX, CX, DX, SI, DI, BP
obey_command:
        cmp     word [command_length], 1
        jne     .move
        mov     al, [command]
        or      al, LOWER_CASE
        cmp     al, 's'
        je      close_program
        cmp     al, 'c'
        je      start_game
.move:  call    parse_move
        jc      .invalid
        mov     si, taken_text
        call    is_held
        jnz     show_refusal
        mov     si, same_symbol_text
        cmp     ch, [last_symbol]
        je      show_refusal
        mov     [last_symbol], ch
        call    record_move
        call    draw_move
        call    clear_message
        jmp     show_turn
.invalid:
        mov     si, invalid_text
        call    show_refusal
        mov     si, command
        jmp     show_remark

; Reads the command as a move: symbol, line, column.
;   returns   CH = the symbol, CL = the square; CF set if it is not a move
;   clobbers  AX
parse_move:
        cmp     word [command_length], MOVE_LENGTH
        jne     .bad
        mov     al, [command]
        or      al, LOWER_CASE
        mov     ch, CROSS
        cmp     al, 'x'
        je      .square
        mov     ch, CIRCLE
        cmp     al, 'c'
        jne     .bad
.square:
        mov     al, [command + 1]
        sub     al, '1'                 ; a character below '1' wraps, and so is too big as well
        cmp     al, SIDE
        jae     .bad
        mov     cl, [command + 2]
        sub     cl, '1'
        cmp     cl, SIDE
        jae     .bad
        mov     ah, SIDE
        mul     ah
        add     cl, al                  ; clears CF
        ret
.bad:   stc
        ret

; ---- The end ------------------------------------------------------------------------------------

; Shows the result and the game's code, and two seconds later how to leave.
;   takes     CH = the winner, or EMPTY; AX = the winning line
;   clobbers  AX, BX, CX, DX, SI, DI, BP
show_ending:
        push    cx
        cmp     ch, EMPTY
        je      .result
        call    draw_win
.result:
        call    hide_caret
        call    clear_status
        pop     cx
        mov     bl, ch
        mov     bh, 0
        shl     bx, 1
        mov     si, [result_texts + bx]
        mov     bl, RESULT_COLOUR
        call    show_message
        push    dx
        service CLOCK, READ_TICKS
        save    cx, dx
        mov     bl, WHITE
        mov     dx, STATUS_PLACE
        call    draw_game_code          ; its time is part of the two seconds
        restore cx, dx
        call    wait_two_seconds
        pop     dx
        mov     si, close_text
        jmp     show_remark

; Sleeps until two seconds after a reading of the BIOS clock.
;   takes     CX:DX = the reading
;   clobbers  AX, CX, DX, SI, DI
wait_two_seconds:
        mov     si, cx
        mov     di, dx
.sleep: hlt
        service CLOCK, READ_TICKS
        sub     dx, di
        sbb     cx, si
        jnc     .check
        add     dx, TICKS_PER_DAY & 0FFFFh      ; the clock went back to 0 at midnight
.check: cmp     dx, TWO_SECONDS
        jb      .sleep
        ret

; ---- Messages -----------------------------------------------------------------------------------

; Says why the player's typing was refused.
;   takes     SI = the message
;   returns   DX = the place after it
;   clobbers  BL, CX, SI
show_refusal:
        mov     bl, REFUSAL_COLOUR
        jmp     show_message

; Replaces the message.
;   takes     SI = the message, BL = its colour
;   returns   DX = the place after it
;   clobbers  CX, SI
show_message:
        push    bx
        call    clear_message
        pop     bx
        jmp     draw_string

; Adds a remark beside the message.
;   takes     SI = the remark, DX = the place after the message
;   clobbers  BL, DX, SI
show_remark:
        add     dl, REMARK_GAP
        mov     bl, REMARK_COLOUR
        jmp     draw_string

; Empties the message box.
;   returns   DX = MESSAGE_PLACE
;   clobbers  BL, CX
clear_message:
        mov     bl, REMARK_COLOUR
        mov     cx, place(1, MESSAGE_WIDTH)
        mov     dx, MESSAGE_PLACE
        jmp     clear_area

; Says whose turn it is.
;   clobbers  AX, BX, CX, DX, SI
show_turn:
        call    clear_status
        mov     al, [last_symbol]
        cbw
        mov     si, ax
        mov     bl, [turn_colours + si]
        shl     si, 1
        mov     si, [turn_texts + si]
        jmp     draw_string

; Empties the status line.
;   returns   DX = STATUS_PLACE
;   clobbers  BL, CX
clear_status:
        mov     bl, REMARK_COLOUR
        mov     cx, place(1, STATUS_WIDTH)
        mov     dx, STATUS_PLACE
        jmp     clear_area

%endif
