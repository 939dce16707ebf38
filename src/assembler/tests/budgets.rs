//! A source that would never end is refused, for a bounded amount of work.

use super::*;

/// The refusal, and the work that it took.
fn refused(source: &str) -> (String, u64) {
    let options =
        Options { limits: Limits { work: 2_000_000, ..Limits::SUBMISSION }, ..Options::default() };
    let files = in_memory(&[("main.asm", &lines(source))]);
    let translation = crate::nasm::translate(&files, "main.asm".as_ref(), Format::Flat, &options);
    (translation.result.expect_err(source).to_string(), translation.work)
}

#[test]
fn a_huge_count_is_refused_at_once() {
    for source in [
        "times 2000000000 db 0",
        "times 2000000000 nop",
        "db 1 << 62 dup (1,2)",
        "resq 1 << 62",
        "resb 1 << 30",
    ] {
        let (error, work) = refused(source);
        assert_contains(&error, "2048 KiB of output");
        assert!((1..1000).contains(&work), "{source}: {work}");
    }
}

#[test]
fn every_way_to_run_away_meets_a_limit() {
    let doubling: String = (0..40).map(|n| format!("%define m{} m{n} m{n} | ", n + 1)).collect();
    let cases = [
        ("%rmacro m 0 | m | %endmacro | m", "nested beyond the limit"),
        ("%rep 1000000 | %rep 1000000 | %endrep | %endrep", "units of work"),
        ("%rep 1 << 40 | %endrep | nop", "beyond the limit of 1000000"),
        ("times 1 << 60 jmp $", "KiB of output"),
        (&format!("{doubling}db m40"), "units of work"),
        (&format!("db {}1", "(".repeat(100_000)), "nested beyond the limit"),
        (&format!("db {}1", "-".repeat(100_000)), "nested beyond the limit"),
        (&format!("db {}1{}", "%eval(".repeat(300), ")".repeat(300)), "beyond the limit"),
        ("a: times 1 - (b - a) nop | b:", "still changes after"),
    ];
    for (source, limit) in cases {
        let (error, work) = refused(source);
        assert_contains(&error, limit);
        assert!(work < 2_200_000, "{source}: {work}");
    }
}

#[test]
fn work_grows_in_proportion_to_a_source_full_of_jumps() {
    let work = |blocks: usize| {
        let block = |n: usize| {
            format!(
                "l{n}: jz l{}\njmp l{}\ntimes 9 nop\n",
                (n + 2).min(blocks),
                (n + 40).min(blocks)
            )
        };
        let source = format!("bits 32\n{}l{blocks}:", (0..blocks).map(block).collect::<String>());
        let translation = as_nasm(source.as_bytes(), Format::Flat);
        assert!(translation.result.is_ok());
        translation.work
    };
    assert!(work(24_000) < 5 * work(6_000));
}
