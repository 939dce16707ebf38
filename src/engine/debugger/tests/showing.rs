//! What the debugger says of variables, devices and the last instruction, and what a restart keeps.

use std::collections::BTreeMap;

use super::{Bench, debug, debug_at_speed, debug_file};

fn shown(bench: &Bench) -> Vec<String> {
    let debugger = &bench.debugger;
    debugger
        .variables()
        .iter()
        .map(|it| format!("{} = {}", it.name, debugger.show_variable(it)))
        .collect()
}

#[test]
fn variables_show_as_declared_until_the_radix_is_changed() {
    let mut bench = debug(
        "ret\nmarks db 45, 67, 89\ntemps dw 5, -45\nhigh db 200, 3\ntext db 'Hi', 13\nhalf dd 0.5",
    );
    assert_eq!(
        shown(&bench),
        ["marks = 45, 67, 89", "temps = 5, -45", "high = 200, 3", "text = 'Hi', 13", "half = 0.5"]
    );
    assert_eq!(bench.run("[temps+2]"), "-45");
    bench.run("radix hex");
    assert_eq!(shown(&bench)[1], "temps = 0005h, FFD3h");
    bench.run("radix text");
    assert_eq!(shown(&bench)[0], "marks = '-CY'");
}

#[test]
fn a_structure_shows_by_field() {
    let mut bench = debug(
        "ret\nstruc point\n.x resw 1\n.y resb 1\nendstruc\nhome: istruc point\nat point.x, dw -2\nat point.y, db 7\niend",
    );
    assert_eq!(shown(&bench), ["home = {x: -2; y: 7}"]);
    bench.run("set home.y = 9");
    assert_eq!(bench.run("home"), "{x: -2; y: 9}");
}

const PROCEDURES: &str = ".model small, c
.stack
.data
list dw 10, 20
.code
twice proc n:sword
local half:word
again: mov half, 4
mov ax, n
ret
twice endp
main proc
again: mov ax, @data
mov ds, ax
invoke twice, -3
mov si, 2
.exit
main endp
end main";

#[test]
fn names_mean_what_they_do_in_the_sources_dialect() {
    let mut bench = debug_file(PROCEDURES, 3000);
    bench.run("to 9");
    assert_eq!(shown(&bench), ["half = 0x0004 (4)", "n = -3", "list = 10, 20"]);
    assert_eq!(bench.value("half + list"), 14);
    bench.run("back to again");
    assert_eq!(bench.line(), 8);
    bench.run("to 17");
    assert_eq!(
        (shown(&bench).len(), bench.value("list[si]"), bench.value("byte ptr [offset list + 2]")),
        (1, 20, 20)
    );
}

#[test]
fn each_step_is_told_in_a_sentence() {
    let source = "mov ax, -45\ncmp ax, [fifty]\njl less\nnop\nless: jb less\nmov [fifty], al\nmov cx, 1\nagain: loop again\ndec cx\njz again\ncall show\nshow: mov ah, 2\nmov dl, 'A'\nint 21h\nret\nfifty dw 50";
    for speed in [3000, 1] {
        let mut bench = debug_at_speed(source, speed);
        assert_eq!(bench.debugger.last_deed(), None);
        let told: Vec<_> =
            (0..13).map(|_| (bench.run("into"), bench.debugger.last_deed().unwrap()).1).collect();
        let wanted = [
            "`mov` set AX to FFD3h (65491 or -45)",
            "`cmp` compared FFD3h (65491 or -45) with 50 (0032h), and set SF to 1",
            "`jl` taken: -45 < 50",
            "`jb` not taken: 65491 > 50, as unsigned numbers",
            "`mov` wrote D3h (211 or -45) to fifty",
            "`mov` set CX to 1",
            "`loop` not taken: CX is now 0",
            "`dec` set CX to FFFFh (65535 or -1)",
            "`jz` not taken: ZF is 0, from `dec cx`",
            "`call` entered show, and pushed the return address 011Ah",
            "`mov` set AH to 2",
            "`mov` set DL to 65 (41h)",
            "int 21h ah=02h print \"A\"",
        ];
        assert_eq!(told, wanted);
        bench.run("back to 5");
        assert_eq!(bench.debugger.last_deed().unwrap(), wanted[2]);
    }
}

#[test]
fn a_jump_to_the_next_line_is_told_as_such() {
    let mut bench = debug("cmp ax, 1\njb next\nnext: ret");
    bench.run("to 3");
    assert_eq!(
        bench.debugger.last_deed().unwrap(),
        "`jb` leads to the next line whether it is taken or not: 0 < 1"
    );
}

#[test]
fn an_address_as_the_panes_print_it_is_hexadecimal() {
    let mut bench = debug("nop\nnop\nmov al, 0ABh\nret");
    let segment = bench.debugger.position().segment;
    assert_eq!(
        [format!("byte [{segment:X}:0103]"), "byte [ds:0103]".into(), "byte [ds:259]".into()]
            .map(|it| bench.value(&it)),
        [0xAB; 3]
    );
    bench.run(&format!("to {segment:X}:0102"));
    assert_eq!(bench.line(), 3);
}

#[test]
fn an_unknown_command_says_that_it_is_one() {
    let mut bench = debug("ret");
    assert!(
        bench
            .debugger
            .command("stpe 2")
            .unwrap_err()
            .to_string()
            .starts_with("`stpe` is an unknown command")
    );
    assert!(
        bench
            .debugger
            .command("ax + nope")
            .unwrap_err()
            .to_string()
            .contains("`nope` is not a register")
    );
}

#[test]
fn a_step_back_rewinds_a_device_and_keeps_what_was_set() {
    let mut bench = debug_file("#start=simple.exe#\nin al, 110\ninc al\nout 110, al\nhlt", 3000);
    bench.run("device simple_byte = 41h");
    bench.run("to 5");
    assert!(bench.run("device").contains("110 = 42h"));
    bench.run("back into");
    assert!(bench.run("device").contains("110 = 41h"));
}

#[test]
fn a_restart_builds_again_and_each_breakpoint_follows_its_line() {
    let files =
        |code: &str| BTreeMap::from([("p.asm".into(), format!("{code}\norg 100h").into_bytes())]);
    let mut bench = debug("nop\ninc ax\nold: inc ax\ninc word [count]\nret\ncount dw 0");
    ["break 2 if ax == 0", "watch count", "break old", "continue"]
        .iter()
        .for_each(|command| _ = bench.run(command));
    assert!(bench.debugger.restart(&files("mov ax")).is_err() && bench.line() == 2);

    bench
        .debugger
        .restart(&files("cld\ncld\nnop\ninc ax\ninc ax\ninc word [count]\nret\ncount dw 0"))
        .unwrap();
    assert_eq!(bench.debugger.breakpoint_lines(), ["1 p.asm:4 if ax == 0", "2 count"]);
    assert!(bench.debugger.notes()[0].starts_with("breakpoint 3, old, is gone"));
    assert_eq!((bench.line(), bench.lines("continue", 2)), (1, vec![4, 7]));
}
