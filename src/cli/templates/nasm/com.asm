; A .com program: code, data and stack share one segment, and DOS has set CS, DS, ES and SS to it.

        org 100h                ; DOS loads it after 256 bytes of its own

        mov dx, greeting
        mov ah, 09h             ; print the text at DS:DX, up to the $
        int 21h

        mov ah, 08h             ; wait for a key, and put it in AL
        int 21h
        mov [key], al

        mov dx, answer
        mov ah, 09h
        int 21h

        mov ax, 4C00h           ; leave, with the exit code in AL
        int 21h

greeting db 'Hello! Press a key.', 13, 10, '$'
answer   db 'You pressed '
key      db '?', 13, 10, '$'
