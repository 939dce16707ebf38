; A ball that falls on the timer, and a paddle moved by held arrow keys, both on hooked interrupts.
; The exit code is 1 if the paddle catches the ball.
org 100h

FLOOR       equ 180
BALL_X      equ 250
PADDLE_SIZE equ 30
RIGHT_ARROW equ 4Dh

%macro hook 3                           ; vector, handler, where to keep the old one
        mov     ax, 3500h + %1
        int     21h
        mov     [%3], bx
        mov     [%3 + 2], es
        mov     ah, 25h
        mov     dx, %2
        int     21h
%endmacro

        mov     ax, 13h
        int     10h
        hook    08h, timer, old_timer
        hook    09h, keyboard, old_keyboard
        push    0A000h
        pop     es
        mov     cx, 11932               ; 100 ticks a second
        call    set_rate
fall:   hlt
        cmp     word [ball_y], FLOOR
        jb      fall

        xor     cx, cx
        call    set_rate
        push    ds
        lds     dx, [old_timer]
        mov     ax, 2508h
        int     21h
        lds     dx, [cs:old_keyboard]
        mov     al, 09h
        int     21h
        pop     ds
        mov     di, 320 * (FLOOR + 1)
        add     di, [paddle_x]
        mov     cx, PADDLE_SIZE
        mov     al, 10
        rep     stosb
        mov     ax, BALL_X
        sub     ax, [paddle_x]
        cmp     ax, PADDLE_SIZE
        setb    al
        mov     ah, 4Ch
        int     21h

; Gives timer channel 0 the period in CX.
set_rate:
        mov     al, 36h
        out     43h, al
        mov     al, cl
        out     40h, al
        mov     al, ch
        out     40h, al
        ret

timer:  pusha
        imul    di, [cs:ball_y], 320
        mov     byte [es:di + BALL_X], 0
        mov     byte [es:di + BALL_X + 320], 15
        inc     word [cs:ball_y]
        mov     ax, [cs:paddle_speed]
        add     [cs:paddle_x], ax
        mov     al, 20h
        out     20h, al
        popa
        iret

keyboard:
        push    ax
        in      al, 60h
        cmp     al, RIGHT_ARROW
        jne     .break
        mov     word [cs:paddle_speed], 2
.break: cmp     al, RIGHT_ARROW + 80h
        jne     .done
        mov     word [cs:paddle_speed], 0
.done:  mov     al, 20h
        out     20h, al
        pop     ax
        iret

ball_y:       dw 0
paddle_x:     dw 40
paddle_speed: dw 0
old_timer:    dd 0
old_keyboard: dd 0
