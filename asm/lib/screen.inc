; Text on the screen. It all goes through the BIOS, so it works in text and graphics modes alike.
; A place is a row in DH and a column in DL, both from 0. A string ends with a zero byte.

%ifndef SCREEN_INC
%define SCREEN_INC

%include "lib/pc.inc"
%include "lib/cp437.inc"

%define place(row, column) ((row) * 256 + (column))

END_OF_CAPTIONS     equ 0FFFFh

; picture "LINE", ...: a string of one or more lines.
%macro picture 1-*
    %rep %0 - 1
        cp437   %1
        db      LF
        %rotate 1
    %endrep
        cp437   %1
        db      0
%endmacro

; caption ROW, COLUMN, COLOUR, "LINE", ...: one entry in a list for draw_captions.
%macro caption 4+
        dw      place(%1, %2)
        db      %3
        picture %4
%endmacro

section .text

; Sets a video mode, which clears the screen, and hides the cursor.
;   takes     AL = the mode
;   clobbers  AX, CX
open_screen:
        service VIDEO, SET_MODE
        mov     cx, CURSOR_HIDDEN
        service VIDEO, SET_CURSOR_SHAPE
        ret

; Restores the normal screen and exits with code 0. Does not return.
close_program:
        mov     al, TEXT_MODE
        service VIDEO, SET_MODE
        mov     al, 0
        service DOS, EXIT

; Moves the cursor.
;   takes     DX = the place
;   clobbers  nothing
move_cursor:
        save    ax, bx
        mov     bh, 0
        service VIDEO, SET_CURSOR
        restore ax, bx
        ret

; Draws one character several times along a row.
;   takes     AL = the character, CX = how many (at least 1), BL = the colour, DX = the place
;   clobbers  nothing
draw_run:
        save    ax, bx
        call    move_cursor
        mov     bh, 0
        service VIDEO, WRITE_CHARACTER
        restore ax, bx
        ret

; Draws a character.
;   takes     AL = the character, BL = the colour, DX = the place
;   returns   DX = the next place
;   clobbers  nothing
draw_character:
        push    cx
        mov     cx, 1
        call    draw_run
        inc     dl
        pop     cx
        ret

; Draws a string. After a line feed it goes on one row down, in the column where it began.
;   takes     SI = the string, BL = the colour, DX = the place
;   returns   SI = the byte after the string, DX = the place after it
;   clobbers  nothing
draw_string:
        push    ax
        mov     ah, dl
.next:  lodsb
        cmp     al, LF
        je      .new_line
        test    al, al
        jz      .done
        call    draw_character
        jmp     .next
.new_line:
        inc     dh
        mov     dl, ah
        jmp     .next
.done:  pop     ax
        ret

; Draws a list of captions.
;   takes     SI = the list, ended by the word END_OF_CAPTIONS
;   clobbers  AX, BL, DX, SI
draw_captions:
        lodsw
        cmp     ax, END_OF_CAPTIONS
        je      .done
        mov     dx, ax
        lodsb
        mov     bl, al
        call    draw_string
        jmp     draw_captions
.done:  ret

; Blanks a rectangle.
;   takes     DX = its top left place, CH = its height, CL = its width, BL = the colour
;   clobbers  nothing
clear_area:
        save    ax, cx, dx
        mov     al, ' '
        mov     ah, ch
        mov     ch, 0
.row:   call    draw_run
        inc     dh
        dec     ah
        jnz     .row
        restore ax, cx, dx
        ret

%endif
