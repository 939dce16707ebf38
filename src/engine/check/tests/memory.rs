//! Variables that are overrun, mistaken for their addresses, or are really code.

use super::{assert_found, assert_silent};

const MASM: &str = ".model small | .stack 100h | .data";
const CODE: &str = ".code | main: mov ax, @data | mov ds, ax | mov es, ax";

#[test]
fn out_of_bounds() {
    assert_found(
        "out-of-bounds",
        &[
            "COM | xor si, si | mov cx, {6/5} ;^ | next: mov byte [arr+si], 0 ;! | inc si | loop next | ret | arr db 1,2,3,4,5 | count db 9",
            "COM | mov si, arr | mov cx, {4/3} ;^ | next: add ax, [si] ;! | add si, 2 | loop next | ret | arr dw 1,2,3",
            "COM | mov di, arr | mov cx, {9/8} ;^ | mov al, 1 | rep stosb ;! | mov dx, text | ret | arr times 8 db 0 | text db 'Hi$'",
            "COM | mov bx, {-1/0} | mov al, [arr+bx] ;! | ret | flag db 1 | arr db 1,2,3",
            "COM | mov si, arr ;^ | add si, {3/2} | mov al, [si] ;! | ret | arr db 1,2,3 | other dw 5",
            "COM | mov si, arr | mov cx, {4/3} | call sum | ret | sum: lodsb ;! | loop sum | ret | arr db 1,2,3 | total dw 0",
            "COM | mov si, text ;^ | add si, {3/2} | mov di, copy | mov cx, 3 | next: mov al, [si] ;! | stosb | dec si | loop next | ret | text db 'abc' | copy db 0, 0, 0",
            "COM | mov bx, digits | mov al, {16/15} | xlatb ;! | ret | digits db '0123456789ABCDEF' | count dw 1",
            &format!(
                "{MASM} | arr dw 1, 2, 3 ;^ | total dw 0 | {CODE} | mov si, {{6/4}} | mov ax, arr[si] ;! | mov total, ax | EXIT | end main"
            ),
            &format!(
                "{MASM} | result db {{?/2 dup (?)}} | count db 0 | {CODE} | inc count | lea di, result ;^ | mov al, 7 | mov cx, 2 | next: stosb ;! | loop next | EXIT | end main"
            ),
        ],
    );
}

#[test]
fn an_overrun_is_seen_however_busy_the_array_was() {
    assert_found(
        "out-of-bounds",
        &[
            "COM | xor si, si | mov cx, {30001/30000} | next: inc byte [arr+si] ;! | inc si | loop next | ret | arr times 30000 db 0 | count db 9",
        ],
    );
}

#[test]
fn honest_ways_through_memory_give_nothing() {
    [
        "COM | mov al, [arr+5] | mov [arr-1], al | ret | first db 0 | arr db 1,2,3,4,5 | count db 9",
        "COM | mov si, row1 | mov cx, 6 | next: lodsb | loop next | ret | row1 db 1,2,3 | row2 db 4,5,6",
        "COM | mov si, one | call sum | mov si, two | call sum | ret | sum: mov cx, 2 | .next: lodsb | loop .next | ret | one db 1,2 | two db 3,4",
        "COM | mov si, a | mov al, [si] | inc si | add al, [si] | inc si | mov [si], al | ret | a db 1 | b db 2 | sum db 0",
        "COM | mov di, buffer | mov cx, 100 | mov al, 1 | rep stosb | ret | buffer db 0",
        "COM | mov si, text | next: lodsb | cmp al, '$' | jne next | ret | text db 'Hi' | ending db 13, 10, '$'",
        "COM | mov byte [key], '7' | mov si, text | next: lodsb | test al, al | jnz next | ret | text db 'Key ' | key db 0 | db 13, 0",
        "COM | lds dx, [off] | ret | off dw 1 | sg dw 2",
        "COM | mov ax, [one] | and ax, 0FFh | ret | one db 1 | two db 2",
        "COM | mov di, list | mov cx, LENGTH | xor al, al | rep stosb | inc byte [count] | ret | list db 1, 2 | count db 3 | LENGTH equ $ - list",
        "COM | mov si, one | inc si | inc si | mov byte [si], 7 | mov al, [sum] | ret | one db 1 | two db 2 | sum db 0",
        "COM | mov si, 2 | mov ax, [player+si] | ret | player: | .x dw 1 | .y dw 2",
        "COM | mov si, arr+2 | std | mov cx, 3 | next: lodsb | loop next | ret | other db 1 | arr db 1,2,3",
        "COM | mov word [low], 102h | mov ax, word [low] | ret | low db 0 | high db 9",
        "COM | mov ax, [pair] | mov [pair+1], ax | ret | pair db 1, 2, 3",
    ]
    .into_iter()
    .for_each(assert_silent);
}

#[test]
fn size_mismatch() {
    assert_found(
        "size-mismatch",
        &[
            "COM | mov ax, 7 | mov [small], ax ;! | mov bx, [small] | ret | small {db/dw} 0 ;^ | other db 9",
            "COM | mov eax, 10000h | mov [sum], {eax/ax} ;! | ret | sum dw 0 | other dw 0",
            "COM | xor bx, bx | mov cx, 2 | next: add {ax/al}, [list+bx] ;! | inc bx | loop next | ret | list db 1, 2, 3",
            "COM | xor bx, bx | mov cx, 2 | next: mov ax, [list+bx] ;! | add bx, {1/2} | loop next | ret | list dw 1, 2, 3",
            "COM | mov {cx/cl}, [count] ;! | ret | count db 3 ;^ | text db 'Hi'",
            &format!(
                "{MASM} | product {{db/dw}} ? | flag db 1 | {CODE} | lea si, product ;^ | mov ax, 1234 | mov [si], ax ;! | EXIT | end main"
            ),
        ],
    );
    assert_silent(&format!(
        "{MASM} | lo db 0 | hi db 9 | {CODE} | mov word ptr lo, ax | EXIT | end main"
    ));
}

#[test]
fn address_for_value() {
    assert_found(
        "address-for-value",
        &[
            "COM | mov cx, {len/[len]} ;! | next: inc ax | loop next | ret | len dw 3",
            &format!(
                "{MASM} | db 300 dup ('$') | text db 'Hi$' | {CODE} | xor dx, dx | mov {{dl/dx}}, offset text ;! | mov ah, 9 | int 21h | EXIT | end main"
            ),
            "COM | mov ax, [one] | mov bx, {two/[two]} ;! | add ax, bx | ret | one dw 1 | two dw 2",
            "COM | mov cx, {len/[len]} ;! | mov ah, 40h | mov bx, 1 | mov dx, text | int 21h | ret | len dw 2 | text db 'Hi'",
            "COM | mov cx, {[len]/len} ;! | ret | text db 'abc' | len equ $ - text",
            "COM | mov ax, [one] | add ax, {two/[two]} ;! | ret | one dw 1 | two dw 2",
            "COM | mov di, {[text]/text} ;! | scasb | ret | text db 'abc'",
            "COM | mov si, {[text]/text} ;! | lodsb | ret | text db 'abc'",
            &format!(
                "{MASM} | count dw 3 | {CODE} | {{lea/mov}} cx, count ;! | next: loop next | EXIT | end main"
            ),
            &format!(
                "{MASM} | text db 'Hi$' | times db 300 dup ('$') | {CODE} | xor dx, dx | {{mov dl/lea dx}}, text ;! | mov ah, 9 | int 21h | EXIT | end main"
            ),
        ],
    );
    [
        "COM | mov cx, count | mov si, cx | inc word [si] | ret | count dw 3",
        "COM | mov si, [table] | lodsb | ret | table dw one, one, one | one db 'abc'",
        "COM | mov bx, [order] | mov al, [text+bx] | ret | order dw 2, 1, 0 | text db 'abc'",
        "COM | mov cl, [TAIL] | mov ax, [TOP] | ret | TAIL equ 80h | TOP equ 2",
        "COM | mov si, arr | next: lodsb | cmp si, after | jb next | ret | arr db 1, 2 | after db 0",
    ]
    .into_iter()
    .for_each(assert_silent);
}

#[test]
fn a_string_instruction_needs_es_as_a_variable_needs_ds() {
    let program = format!(
        "{MASM} | list db 4 dup (0) | {CODE} | lea di, list | mov cx, 4 | rep stosb ;! | EXIT | end main"
    );
    assert_found("ds-not-set", &[&program.replace("mov es, ax", "{/mov es, ax}")]);
}

#[test]
fn a_missing_exit_is_blamed_on_the_line_that_runs_into_the_next_procedure() {
    let program = format!(
        "{MASM} | .code | main proc | call show ;! | {{/EXIT}} | main endp | show proc | ret | show endp | end main"
    );
    let jumping = format!(
        "{MASM} | .code | main proc | {{jmp/call}} show ;! | EXIT | main endp | show proc | ret | show endp | end main"
    );
    assert_found("stack-imbalance", &[&program, &jumping]);
}

#[test]
fn code_overwritten() {
    assert_found(
        "code-overwritten",
        &[
            "COM | mov ax, 13h | int 10h | {/push 0A000h | pop es} | mov di, 0 | mov al, 4 | mov cx, 320 | rep stosb ;! | ret",
            "COM | mov bx, {108h/2000h} | mov word [bx], 4040h ;! | nop | nop | nop | EXIT",
        ],
    );
    [
        "COM | mov byte [patch+1], 7 | patch: mov al, 0 | EXIT",
        "COM | mov si, hidden | mov cx, 2 | next: xor byte [si], 0D0h | inc si | loop next | hidden: nop | nop | EXIT",
        "COM | mov word [100h], 1234h | EXIT",
    ]
    .into_iter()
    .for_each(assert_silent);
}
