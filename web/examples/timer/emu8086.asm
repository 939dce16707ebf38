; Plays a scale. The timer's handler counts ticks, 18.2 a
; second, and the main loop waits on them.

org 100h

        mov ax, 351Ch               ; keep the old handler of INT 1Ch
        int 21h
        mov old_ip, bx
        mov old_cs, es
        push ds
        push cs
        pop ds
        mov dx, offset on_tick
        mov ax, 251Ch               ; put ours in its place
        int 21h
        pop ds

        mov al, 0B6h                ; timer 2 makes a square wave
        out 43h, al
        in al, 61h
        or al, 3                    ; the speaker on
        out 61h, al
        mov si, 0
play:   mov bx, si
        add bx, bx
        mov ax, notes[bx]           ; 1,193,182 divided by the pitch
        out 42h, al
        mov al, ah
        out 42h, al
        mov dl, names[si]
        mov ah, 02h
        int 21h
        mov cs:ticks, 0
hold:   cmp cs:ticks, 4
        jb hold
        inc si
        cmp si, 8
        jb play
        in al, 61h
        and al, 0FCh                ; the speaker off
        out 61h, al

        push ds
        mov dx, old_ip
        mov ds, old_cs
        mov ax, 251Ch               ; give the vector back before the end
        int 21h
        pop ds

        ret                         ; back to DOS

; A handler cannot rely on DS, so its variable is beside its code.
ticks   db 0
on_tick:
        inc cs:ticks
        iret

notes   dw 4560, 4063, 3619, 3416, 3043, 2711, 2415, 2280
old_ip  dw 0
old_cs  dw 0
names   db "CDEFGABC"
