; An .exe program: code, data and stack each have a segment of their own.

#make_exe#

data segment
greeting db 'Hello! Press a key.', 13, 10, '$'
answer   db 'You pressed '
key      db '?', 13, 10, '$'
ends

stack segment
        dw 128 dup(0)
ends

code segment
start:
        mov ax, data            ; DOS sets CS and SS, but DS is ours to set
        mov ds, ax

        mov dx, offset greeting
        mov ah, 09h             ; print the text at DS:DX, up to the $
        int 21h

        mov ah, 08h             ; wait for a key, and put it in AL
        int 21h
        mov key, al

        mov dx, offset answer
        mov ah, 09h
        int 21h

        mov ax, 4C00h           ; leave, with the exit code in AL
        int 21h
ends

end start                       ; the program begins there
