; An .exe program: code, data and stack each have a segment of their own.

IDEAL
MODEL small
STACK 100h

DATASEG
greeting db 'Hello! Press a key.', 13, 10, '$'
answer   db 'You pressed '
key      db '?', 13, 10, '$'

CODESEG
start:
        mov ax, @data           ; DOS sets CS and SS, but DS is ours to set
        mov ds, ax

        mov dx, offset greeting
        mov ah, 09h             ; print the text at DS:DX, up to the $
        int 21h

        mov ah, 08h             ; wait for a key, and put it in AL
        int 21h
        mov [key], al

        mov dx, offset answer
        mov ah, 09h
        int 21h

        mov ax, 4C00h           ; leave, with the exit code in AL
        int 21h

END start                       ; the program begins there
