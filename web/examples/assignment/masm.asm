; Assignment: read a number, and print its square. It prints the
; double so far. Press Check.

.model small
.stack 100h

.data
question db "A number: $"
answer   db 13, 10, "Its square is $"

.code
main proc
        mov ax, @data
        mov ds, ax

        mov dx, offset question
        mov ah, 09h
        int 21h
        call read_number

        add ax, ax                  ; change this

        push ax
        mov dx, offset answer
        mov ah, 09h
        int 21h
        pop ax
        call print_number

        mov ax, 4C00h               ; back to DOS
        int 21h
main endp

; Reads digits until another key. Returns their value in AX; changes BX, CX and DX.
read_number proc
        mov bx, 0
        mov cx, 10
next_key:
        mov ah, 01h                 ; read a key into AL
        int 21h
        sub al, '0'
        cmp al, 9
        ja finished
        mov ah, 0
        xchg ax, bx
        mul cx
        add bx, ax
        jmp next_key
finished:
        mov ax, bx
        ret
read_number endp

; Prints AX in decimal. Changes AX, BX, CX and DX.
print_number proc
        mov bx, 10
        mov cx, 0
divide: mov dx, 0
        div bx
        push dx                     ; the digits come last first
        inc cx
        cmp ax, 0
        jne divide
digit:  pop dx
        add dl, '0'
        mov ah, 02h                 ; print the character in DL
        int 21h
        loop digit
        ret
print_number endp

end main
