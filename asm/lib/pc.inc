; Names for the PC's services, keys and colours, and two macros for saving registers.
;
; Every routine in the games expects DS to address its variables and the direction flag to be
; clear. Any routine may change the arithmetic flags; its comment lists the registers.

%ifndef PC_INC
%define PC_INC

cpu 8086

; Each interrupt is followed by its functions, which go in AH.
VIDEO                   equ 10h
VIDEO.SET_MODE          equ 00h
VIDEO.SET_CURSOR_SHAPE  equ 01h
VIDEO.SET_CURSOR        equ 02h
VIDEO.WRITE_CHARACTER   equ 09h
VIDEO.WRITE_PIXEL       equ 0Ch

KEYBOARD                equ 16h
KEYBOARD.READ           equ 00h
KEYBOARD.PEEK           equ 01h

CLOCK                   equ 1Ah
CLOCK.READ_TICKS        equ 00h

DOS                     equ 21h
DOS.WRITE_CHARACTER     equ 02h
DOS.READ_CHARACTER      equ 07h
DOS.EXIT                equ 4Ch

; The mouse driver takes its function in AX.
MOUSE                   equ 33h
MOUSE.RESET             equ 00h
MOUSE.SHOW              equ 01h
MOUSE.HIDE              equ 02h
MOUSE.MOVE              equ 04h
MOUSE.READ_PRESSES      equ 05h

TEXT_MODE               equ 03h         ; 80x25 characters
GRAPHICS_MODE           equ 12h         ; 640x480 pixels in 16 colours, or 80x30 characters
CURSOR_UNDERLINE        equ 0607h
CURSOR_HIDDEN           equ 2000h

; Characters, which the keyboard gives in AL.
BACKSPACE               equ 08h
TAB                     equ 09h
LF                      equ 0Ah
CR                      equ 0Dh
ESCAPE                  equ 1Bh
DELETE                  equ 7Fh

; Scan codes, which it gives in AH.
SCAN_HOME               equ 47h
SCAN_UP                 equ 48h
SCAN_LEFT               equ 4Bh
SCAN_RIGHT              equ 4Dh
SCAN_END                equ 4Fh
SCAN_DOWN               equ 50h

BLACK                   equ 0
BLUE                    equ 1
GREEN                   equ 2
CYAN                    equ 3
RED                     equ 4
MAGENTA                 equ 5
BROWN                   equ 6
LIGHT_GREY              equ 7
DARK_GREY               equ 8
LIGHT_BLUE              equ 9
LIGHT_GREEN             equ 10
LIGHT_CYAN              equ 11
LIGHT_RED               equ 12
LIGHT_MAGENTA           equ 13
YELLOW                  equ 14
WHITE                   equ 15

; A text attribute reads as `YELLOW ON BLUE`.
%define ON + 16 *

; service INTERRUPT, FUNCTION: `service VIDEO, SET_MODE` loads AH and calls INT 10h.
%macro service 2
        mov     ah, %1.%2
        int     %1
%endmacro

; save A, B, ...: pushes the registers.
%macro save 1-*
    %rep %0
        push    %1
        %rotate 1
    %endrep
%endmacro

; restore A, B, ...: takes the same list as `save`, and pops it backwards.
%macro restore 1-*
    %rep %0
        %rotate -1
        pop     %1
    %endrep
%endmacro

%endif
