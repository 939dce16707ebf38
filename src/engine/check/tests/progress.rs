//! Programs that go on when they should not: past an error, round a loop, or off their end.

use super::{assert_found, assert_silent};

const OPEN: &str = "mov ax, 3D00h | mov dx, name | int 21h";
const NAME: &str = "name db 'none.dat', 0";

#[test]
fn unchecked_error() {
    assert_found(
        "unchecked-error",
        &[
            &format!(
                "COM | {OPEN} ;! | {{/jc over}} | mov bx, ax | mov ah, 3Fh | mov cx, 2 | mov dx, buf | int 21h | over: ret | {NAME} | buf dw 0"
            ),
            &format!(
                "COM | call open | {{/jnc $+2}} | xor bx, bx | ret | open: {OPEN} ;! | mov bx, ax | ret | {NAME}"
            ),
            "COM | mov ah, 48h | mov bx, 100h | int 21h ;! | {/jc over} | mov es, ax | xor di, di | over: ret",
        ],
    );
    assert_silent(&format!("COM | {OPEN} | cmp ax, 2 | je over | over: ret | {NAME}"));
    assert_silent(&format!(
        "COM | mov ah, 41h | mov dx, name | int 21h | mov ah, 48h | mov bx, 0FFFFh | int 21h | EXIT | {NAME}"
    ));
}

#[test]
fn endless_loop() {
    assert_found(
        "endless-loop",
        &[
            "COM | mov cx, 3 | o: {/push cx} | mov cx, 2 ;^ | i: nop | loop i | {/pop cx} | loop o ;! | ret",
            "COM | cli ;^ | {/sti} | mov ax, 40h | mov es, ax | mov ax, [es:6Ch] | again: cmp ax, [es:6Ch] | je again ;! | ret",
            "COM | mov bl, 0 | again: mov ah, 2 | mov dl, '*' | int 21h | {/inc bl} | cmp bl, 5 | jb again ;! | EXIT",
            "COM | xor ax, ax | again: cmp ax, {7/8} | je done ;! | call step | jmp again | done: EXIT | step: add ax, 2 | ret",
        ],
    );
    [
        "COM | jmp $",
        "COM | again: mov cx, 9 | delay: loop delay | xor bl, 1 | cmp bl, 5 | jne same | inc dx | same: jmp again",
        "COM | again: in al, 61h | cmp al, 0FFh | jne again | ret",
        "COM | mov ax, 251Ch | mov dx, tick | int 21h | again: cmp byte [flag], 0 | je again | ret | tick: iret | flag db 0",
        "COM | xor dx, dx | again: loop again | dec dx | jnz again | ret",
    ]
    .into_iter()
    .for_each(assert_silent);
}

#[test]
fn the_line_that_is_blamed_is_the_one_to_change() {
    assert_found(
        "stack-imbalance",
        &[
            "COM | call draw | ret | draw: push 7 ;^ | call cell | ret | cell: push bp | mov bp, sp | mov ax, [bp+4] | pop bp | ret {/2} ;!",
        ],
    );
    assert_found(
        "ran-into-data",
        &[
            "COM | jmp start | show: push ax | pop ax | ret | start: call show ;! | {/ret}",
            "COM | {jmp 0A000h:20CDh/ret} ;!",
            "EXE | nop ;^ | {/EXIT} | segment data | count: db 15, 12 ;!",
        ],
    );
}

#[test]
fn three_pops_in_the_order_of_their_pushes_are_swapped_anywhere() {
    assert_found(
        "swapped-pops",
        &[
            "COM | mov ax, 1 | push ax | push bx | push cx ;^ | pop {ax/cx} ;! | pop bx | pop {cx/ax} | EXIT",
        ],
    );
    assert_silent("COM | push ax | push bx | push cx | pop ax | pop cx | pop bx | EXIT");
}

#[test]
fn code_that_is_kept_in_the_vector_table_is_no_vector() {
    assert_silent(
        "COM | push 0 | pop es | mov di, 200h | mov si, kept | movsd | EXIT | kept: mov ax, 40h | and [bx], al",
    );
}

#[test]
fn a_modes_number_needs_its_h() {
    assert_found(
        "unsupported-service",
        &[
            "COM | mov ax, 13{/h} ;! | int 10h | EXIT",
            "COM | mov al, {12/0Dh} ;! | mov ah, 0 | int 10h | EXIT",
        ],
    );
}
