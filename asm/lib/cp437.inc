; Lets a source show the screen's own characters. `cp437 "┌─┐"` is like `db`, but turns the
; source's UTF-8 into the PC's code page 437 while assembling.

%ifndef CP437_INC
%define CP437_INC

; glyphs CODE, "A", "B", ...: gives these characters the codes from CODE upwards.
%macro glyphs 2-*
    %assign %%code %1
    %rep %0 - 1
        %rotate 1
        %assign %%utf8 %1
        %assign CP437_%[%%utf8] %%code
        %assign %%code %%code + 1
    %endrep
%endmacro

glyphs 010h, "►", "◄"
glyphs 018h, "↑", "↓", "→", "←"
glyphs 0B0h, "░", "▒", "▓", "│", "┤", "╡", "╢", "╖", "╕", "╣", "║", "╗", "╝", "╜", "╛", "┐"
glyphs 0C0h, "└", "┴", "┬", "├", "─", "┼", "╞", "╟", "╚", "╔", "╩", "╦", "╠", "═", "╬", "╧"
glyphs 0D0h, "╨", "╤", "╥", "╙", "╘", "╒", "╓", "╫", "╪", "┘", "┌", "█", "▄", "▌", "▐", "▀"
glyphs 0FAh, "·", "√", "ⁿ", "²", "■"

; cp437 "TEXT": a character that no `glyphs` line above lists is an undefined symbol.
%macro cp437 1
    %strlen %%length %1
    %assign %%at 1
    %rep %%length
        %substr %%first %1 %%at
        %if %%first < 80h
            db %%first
            %assign %%at %%at + 1
        %else
            %assign %%size 2 + (%%first >= 0E0h)        ; UTF-8's first byte gives the size
            %substr %%character %1 %%at, %%size
            %assign %%utf8 %%character
            db CP437_%[%%utf8]
            %assign %%at %%at + %%size
        %endif
        %if %%at > %%length
            %exitrep
        %endif
    %endrep
%endmacro

%endif
