; lab86's own library with the names and behaviour of emu8086's. It writes with INT 10h and reads
; with INT 16h. Flags may change; registers are kept, except where a note says.

; The library uses these two under names of its own, since a program may have another PUTC or PRINT.
emu8086_putc macro character
        push ax
        mov al, character
        mov ah, 0Eh
        int 10h
        pop ax
endm

emu8086_print macro items:vararg
        local text, begin, next, done
        jmp begin
text    db items, 0
begin:
        push ax
        push si
        mov si, offset text
next:   mov al, cs:[si]
        test al, al
        jz done
        mov ah, 0Eh
        int 10h
        inc si
        jmp next
done:   pop si
        pop ax
endm

; Prints a byte operand.
putc macro character
        emu8086_putc character
endm

; Prints a literal, which is kept in the code.
print macro items:vararg
        emu8086_print items
endm

; The same, and then a new line.
printn macro items:=<''>
        emu8086_print items, 13, 10
endm

; Moves the cursor of page 0. Both are byte operands, counted from 0.
gotoxy macro column, row
        push ax
        push bx
        push dx
        mov dh, row
        mov dl, column
        mov bh, 0
        mov ah, 2
        int 10h
        pop dx
        pop bx
        pop ax
endm

emu8086_cursor macro shape
        push ax
        push cx
        mov cx, shape
        mov ah, 1
        int 10h
        pop cx
        pop ax
endm

cursoroff macro
        emu8086_cursor 2809h
endm

cursoron macro
        emu8086_cursor 0809h
endm

; PRINT_STRING prints DS:SI up to a zero.
define_print_string macro
        local next, done, past
        jmp past
print_string proc near
        push ax
        push si
next:   mov al, [si]
        test al, al
        jz done
        mov ah, 0Eh
        int 10h
        inc si
        jmp next
done:   pop si
        pop ax
        ret
print_string endp
past:
endm

; PTHIS prints the text after the call, up to a zero, and returns past it.
define_pthis macro
        local next, done, past
        jmp past
pthis proc near
        push bp
        mov bp, sp
        push ax
        xchg si, [bp+2]
next:   mov al, cs:[si]
        inc si
        test al, al
        jz done
        mov ah, 0Eh
        int 10h
        jmp next
done:   xchg si, [bp+2]
        pop ax
        pop bp
        ret
pthis endp
past:
endm

; PRINT_NUM_UNS prints AX in decimal.
define_print_num_uns macro
        local divide, show, past
        jmp past
print_num_uns proc near
        push ax
        push bx
        push cx
        push dx
        mov bx, 10
        xor cx, cx
divide:
        xor dx, dx
        div bx
        push dx
        inc cx
        test ax, ax
        jnz divide
show:   pop ax
        add ax, 0E00h + '0'
        int 10h
        loop show
        pop dx
        pop cx
        pop bx
        pop ax
        ret
print_num_uns endp
past:
endm

; PRINT_NUM prints AX in decimal, with its sign. It needs DEFINE_PRINT_NUM_UNS too.
define_print_num macro
        local digits, past
        jmp past
print_num proc near
        push ax
        test ax, ax
        jns digits
        neg ax
        emu8086_putc '-'
digits:
        call print_num_uns
        pop ax
        ret
print_num endp
past:
endm

; CLEAR_SCREEN clears with attribute 7 and puts the cursor at the top left. DX becomes 0.
define_clear_screen macro
        local past
        jmp past
clear_screen proc near
        push ax
        push bx
        push cx
        push ds
        mov ax, 40h             ; the BIOS keeps the columns at 4Ah and the last row at 84h
        mov ds, ax
        mov dl, ds:[4Ah]
        dec dl
        mov dh, ds:[84h]
        xor cx, cx
        mov bh, 7
        mov ax, 0600h
        int 10h
        xor dx, dx
        mov bh, 0
        mov ah, 2
        int 10h
        pop ds
        pop cx
        pop bx
        pop ax
        ret
clear_screen endp
past:
endm

; SCAN_NUM reads a decimal number into CX, up to Enter. A minus sign anywhere negates it.
define_scan_num macro
        local key, other, digit, refuse, erase, finish, done, past
        jmp past
scan_num proc near
        push ax
        push bx
        push dx
        push si
        push di
        xor cx, cx
        xor si, si              ; not 0 once there has been a minus sign
        mov di, 10
key:    mov ah, 0
        int 16h
        mov ah, 0Eh
        int 10h
        cmp al, 13
        je finish
        cmp al, '-'
        jne other
        mov si, 1
        jmp key
other:
        cmp al, 8
        jne digit
        mov ax, cx
        xor dx, dx
        div di
        mov cx, ax
        jmp erase
digit:
        sub al, '0'
        cmp al, 9
        ja refuse
        cbw
        mov bx, ax
        mov ax, cx
        mul di
        jc refuse
        add ax, bx
        jc refuse
        mov cx, ax
        jmp key
refuse:
        emu8086_putc 8
erase:
        emu8086_putc ' '
        emu8086_putc 8
        jmp key
finish:
        test si, si
        jz done
        neg cx
done:   pop di
        pop si
        pop dx
        pop bx
        pop ax
        ret
scan_num endp
past:
endm

; GET_STRING reads up to DX - 1 characters to DS:DI, until Enter, and puts a zero after them.
define_get_string macro
        local key, store, finish, done, past
        jmp past
get_string proc near
        push ax
        push bx
        push dx
        cmp dx, 1
        jbe done
        dec dx
        xor bx, bx
key:    mov ah, 0
        int 16h
        cmp al, 13
        je finish
        cmp al, 8
        jne store
        test bx, bx
        jz key
        dec bx
        emu8086_putc 8
        emu8086_putc ' '
        emu8086_putc 8
        jmp key
store:
        cmp bx, dx
        jae key
        mov [bx+di], al
        inc bx
        mov ah, 0Eh
        int 10h
        jmp key
finish:
        mov byte ptr [bx+di], 0
done:   pop dx
        pop bx
        pop ax
        ret
get_string endp
past:
endm
