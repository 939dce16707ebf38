; A boot sector: the BIOS loads these 512 bytes at 0000:7C00 and jumps to them. There is no DOS.

#make_boot#
        org 7C00h

        xor ax, ax              ; the segment registers could hold anything
        mov ds, ax
        mov ss, ax
        mov sp, 7C00h           ; the stack grows down from the code
        cld

        mov si, offset greeting
        call print
again:  mov ah, 00h             ; wait for a key, and put it in AL
        int 16h
        mov key, al
        mov si, offset answer
        call print
        jmp again               ; there is nothing to return to

; Prints the text at DS:SI, up to a zero. Clobbers AX, BX and SI.
print:  lodsb
        test al, al
        jz done
        mov ah, 0Eh             ; show the character in AL
        mov bx, 0007h           ; on page 0
        int 10h
        jmp print
done:   ret

greeting db 'Hello! Press a key.', 13, 10, 0
answer   db 'You pressed '
key      db '?', 13, 10, 0
