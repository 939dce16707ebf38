//! Times the assembler: `asm/vga.asm` against NASM, a 50-line source, and sources of growing length.
//!
//! Each of our builds is the first in a new process, so it pays for its tables and its fresh memory.
//! For `vga.asm`, each assembler's time for a single `nop` is taken off. The least of many runs counts.
#![allow(clippy::disallowed_macros, clippy::disallowed_methods, clippy::disallowed_types)]

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Instant;
use std::{env, fs};

use lab86_assembler::{Format, Options, assemble};

const RUNS: usize = 100;
const LONG_RUNS: usize = 5;
const ASM: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../../asm");
const SMALLEST: &str = "segment code\n..start: nop";
const BLOCK_LINES: usize = 10;

fn main() {
    if let [_, flag, workload] = &env::args().collect::<Vec<_>>()[..]
        && flag == "--once"
    {
        return build_once(workload);
    }
    let ours = measure("vga", RUNS).0 - measure("nop", RUNS).0;
    match nasm_on_vga() {
        Some(nasm) => {
            println!("vga.asm: {ours:.2} ms; NASM {nasm:.2} ms, {:.1} times as long", nasm / ours)
        }
        None => println!("vga.asm: {ours:.2} ms; NASM is not installed"),
    }
    println!("50 lines: {:.2} ms", measure("50", RUNS).0);
    for lines in [1_000, 10_000, 100_000] {
        let (time, kib) = measure(&lines.to_string(), LONG_RUNS);
        println!("{lines} lines: {time:.1} ms, {kib} KiB more memory");
    }
}

/// Milliseconds, and how far the peak of memory rose in KiB.
fn measure(workload: &str, runs: usize) -> (f64, u64) {
    let run = |_| {
        let output =
            Command::new(env::current_exe().unwrap()).args(["--once", workload]).output().unwrap();
        let printed = text::decode(&output.stdout);
        let (time, kib) = printed.trim().split_once(' ').unwrap_or_else(|| panic!("{output:?}"));
        (time.parse::<f64>().unwrap(), kib.parse().unwrap())
    };
    (0..runs).map(run).min_by(|a, b| a.0.total_cmp(&b.0)).unwrap()
}

fn build_once(workload: &str) {
    let mut files = BTreeMap::<PathBuf, Vec<u8>>::new();
    match workload.parse::<usize>() {
        Ok(lines) => _ = files.insert("main.asm".into(), program(lines / BLOCK_LINES).into()),
        Err(_) if workload == "nop" => _ = files.insert("main.asm".into(), SMALLEST.into()),
        Err(_) => {
            files.insert("main.asm".into(), fs::read(Path::new(ASM).join("vga.asm")).unwrap());
            for entry in fs::read_dir(Path::new(ASM).join("lib")).unwrap().flatten() {
                files.insert(
                    Path::new("lib").join(entry.file_name()),
                    fs::read(entry.path()).unwrap(),
                );
            }
        }
    }
    let (memory, started) = (peak_kib(), Instant::now());
    let _kept = assemble(&files, "main.asm".as_ref(), Format::Auto, &Options::default()).unwrap();
    println!("{} {}", started.elapsed().as_secs_f64() * 1e3, peak_kib() - memory);
}

/// Routines with local labels, near and distant jumps, and data.
fn program(blocks: usize) -> String {
    let block = |n: usize| {
        let (next, distant) = ((n + 1) % blocks, (n + 20) % blocks);
        format!(
            "step{n}: mov si, .text ; the message\n.again: lodsb\ncmp al, '$'\nje .done\nadd [bx+di+{}], al\n\
             loop .again\njc step{distant}\n.done: call step{next}\nret\n.text db 'Step {n}$'\n",
            n % 300
        )
    };
    (0..blocks).map(block).collect()
}

/// 0 where the system does not say.
fn peak_kib() -> u64 {
    let status = fs::read_to_string("/proc/self/status").unwrap_or_default();
    let peak = status
        .lines()
        .find_map(|line| line.strip_prefix("VmHWM:")?.split_whitespace().next()?.parse().ok());
    peak.unwrap_or(0)
}

fn nasm_on_vga() -> Option<f64> {
    let folder = tempfile::tempdir().unwrap();
    let (empty, output) = (folder.path().join("nop.asm"), folder.path().join("out.obj"));
    fs::write(&empty, SMALLEST).unwrap();
    let least = |source: &Path| {
        let run = |_| {
            let started = Instant::now();
            let status = Command::new("nasm")
                .current_dir(ASM)
                .args(["-f", "obj", "-o"])
                .arg(&output)
                .arg(source)
                .status()
                .ok()?;
            status.success().then(|| started.elapsed().as_secs_f64() * 1e3)
        };
        (0..RUNS).map(run).collect::<Option<Vec<_>>>()?.into_iter().min_by(f64::total_cmp)
    };
    Some(least("vga.asm".as_ref())? - least(&empty)?)
}
