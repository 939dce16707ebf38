//! The timeline, findings that do not stop the run, and the end of a run.

use super::{debug, debug_file};
use crate::session::Ending;

#[test]
fn the_timeline_reaches_each_instruction_on_both_sides_of_a_wait() {
    let mut bench = debug("inc bx\ninc bx\nmov ah, 0\nint 16h\ninc bx\ninc bx\ninc bx\nint 20h");
    assert_eq!(bench.run("continue"), "waiting");
    bench.run("keys <wait 2s>a");
    assert_eq!(bench.run("continue"), "the program exited with code 0");
    let end = bench.debugger.timeline();
    assert!(end.last < 1000 && bench.debugger.now() > 6_000_000, "{end:?}");
    for (count, bx) in [(1, 1), (end.here - 2, 3), (0, 0), (end.here - 1, 4), (2, 2)] {
        bench.debugger.begin_seeking(count);
        bench.debugger.finish_motion();
        assert_eq!((bench.debugger.timeline().here, bench.value("bx")), (count, bx));
    }
    bench.debugger.begin_seeking(end.last);
    bench.debugger.finish_motion();
    assert!(matches!(bench.debugger.outcome().1, Ending::Exit(0)));
    assert_eq!(bench.debugger.timeline(), end);
}

#[test]
fn a_finding_that_is_passed_can_be_gone_to() {
    let mut bench =
        debug("mov bx, 2\nmov al, [list+bx]\ninc cx\nint 20h\nlist db 1, 2\nother db 3");
    bench.debugger.pass_findings();
    assert_eq!(bench.run("continue"), "the program exited with code 0");
    let kinds: Vec<_> = bench.debugger.findings().map(|finding| finding.kind.name()).collect();
    assert_eq!(kinds, ["out-of-bounds"]);
    bench.debugger.go_to_finding(0);
    assert_eq!(bench.line(), 2);
}

#[test]
fn a_program_that_runs_off_its_end_stands_after_its_last_instruction() {
    let mut bench = debug_file("#make_bin#\nmov ax, 5\nadd ax, 10\n", 3000);
    assert_eq!(bench.run("continue"), "the program exited with code 0");
    assert_eq!(bench.value("ax"), 15);
    bench.run("back instruction");
    assert_eq!(bench.value("ax"), 5);
    assert!(matches!(bench.debugger.outcome().1, Ending::Closed));
}

#[test]
fn leaving_a_program_that_hangs_names_its_loop() {
    let mut bench = debug("again: inc ax\njmp again");
    bench.lines("over", 5);
    let hang = bench.debugger.leave().unwrap();
    assert!(hang.contains("p.asm:2: jmp again"), "{hang}");
}

#[test]
fn a_routine_goes_by_its_proc_and_not_by_a_label_on_its_first_line() {
    let source = ".model tiny\n.code\norg 100h\nstart: call wait_robot\nret\nwait_robot proc\nbusy: nop\nret\nwait_robot endp\nend start";
    let mut bench = debug_file(source, 3000);
    bench.run("into");
    assert_eq!(bench.debugger.activations().next().unwrap().name, "wait_robot");
}
