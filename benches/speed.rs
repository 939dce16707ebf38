//! Runs the workloads of `../shared/bench` (or `LAB86_BENCH`) on lab86 and on DOSBox's two cores,
//! checks their checksums, and prints times and ratios. Names after `--` pick workloads.
//!
//! A time is the process's CPU time, the least of a few runs, less that of the `empty` workload.

use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::Duration;
use std::{env, fs};

const LAB86: &str = env!("CARGO_BIN_EXE_lab86");
const LAB86_RUNS: usize = 3;
const DOSBOX_RUNS: usize = 2;

struct Workload {
    name: String,
    checksum: String,
    source: PathBuf,
}

fn main() {
    let default = Path::new(env!("CARGO_MANIFEST_DIR")).join("../shared/bench");
    let folder = env::var_os("LAB86_BENCH").map_or(default, PathBuf::from);
    let chosen: Vec<String> =
        env::args().skip(1).filter(|argument| !argument.starts_with('-')).collect();
    let scratch = tempfile::tempdir().expect("a temporary folder");
    let workloads = workloads(&folder);
    let empty =
        workloads.iter().find(|workload| workload.name == "empty").expect("the empty workload");
    let start_up = measure(empty, scratch.path());

    println!(
        "| workload | lab86 | with `--check` | DOSBox normal | DOSBox dynamic | × normal | × dynamic | checked ÷ plain |"
    );
    println!("| --- | --- | --- | --- | --- | --- | --- | --- |");
    let mut rows = Vec::new();
    for workload in workloads
        .iter()
        .filter(|w| w.name != "empty" && (chosen.is_empty() || chosen.contains(&w.name)))
    {
        let times = measure(workload, scratch.path());
        let net: [f64; 4] =
            std::array::from_fn(|i| times[i].saturating_sub(start_up[i]).as_secs_f64());
        print_row(&workload.name, net);
        rows.push(net);
    }
    let mean =
        |i: usize| (rows.iter().map(|row| row[i].ln()).sum::<f64>() / rows.len() as f64).exp();
    print_row("geometric mean", std::array::from_fn(mean));
}

fn print_row(name: &str, [plain, checked, normal, dynamic]: [f64; 4]) {
    let ratios = [normal / plain, dynamic / plain, checked / plain]
        .map(|ratio| format!("{ratio:.1}"))
        .join(" | ");
    println!("| {name} | {plain:.3} | {checked:.3} | {normal:.2} | {dynamic:.2} | {ratios} |");
}

/// The rows of the README's table that name a source and give a checksum.
fn workloads(folder: &Path) -> Vec<Workload> {
    let table = fs::read_to_string(folder.join("README.md")).unwrap_or_else(|error| {
        panic!("{}: {error}; set LAB86_BENCH to the workloads' folder", folder.display())
    });
    let row = |line: &str| {
        let mut cells = line.split('|').skip(1);
        let name = cells.next()?.split_whitespace().next()?.to_owned();
        let source = folder.join(format!("{name}.asm")).canonicalize().ok()?;
        Some(Workload { name, checksum: cells.next()?.trim().to_owned(), source })
    };
    table.lines().filter_map(row).collect()
}

/// The times on lab86, on lab86 from source with findings on, and on DOSBox's two cores.
fn measure(workload: &Workload, scratch: &Path) -> [Duration; 4] {
    let (program, output) = (scratch.join("WORK.COM"), scratch.join("WORK.OUT"));
    let mut build = Command::new(LAB86);
    cpu_time(build.arg("build").arg(&workload.source).arg("-o").arg(&program));
    let best = |runs: usize, command: &mut Command| {
        let once = |_| {
            _ = fs::remove_file(&output);
            let time = cpu_time(command);
            assert_eq!(
                fs::read_to_string(&output).unwrap_or_default(),
                workload.checksum,
                "{command:?}"
            );
            time
        };
        (0..runs).map(once).min().unwrap_or_default()
    };
    let lab86 = |file: &Path| {
        best(
            LAB86_RUNS,
            Command::new(LAB86).arg(file).args(["--headless", "--stdout"]).arg(&output),
        )
    };
    let dosbox = |core: &str| {
        let settings = scratch.join("bench.conf");
        fs::write(&settings, format!("[cpu]\ncore={core}\ncycles=fixed 2000000\n"))
            .expect("the folder is writable");
        let mut command = Command::new("dosbox");
        command
            .current_dir(scratch)
            .envs([("SDL_VIDEODRIVER", "dummy"), ("SDL_AUDIODRIVER", "dummy")]);
        command.arg("-conf").arg(settings).args([
            "-c",
            "mount c .",
            "-c",
            "c:",
            "-c",
            "WORK.COM > WORK.OUT",
            "-c",
            "exit",
        ]);
        best(DOSBOX_RUNS, &mut command)
    };
    [lab86(&program), lab86(&workload.source), dosbox("normal"), dosbox("dynamic")]
}

fn cpu_time(command: &mut Command) -> Duration {
    let before = children_time();
    let status = command.stdin(Stdio::null()).stdout(Stdio::null()).stderr(Stdio::null()).status();
    assert!(status.as_ref().is_ok_and(|status| status.success()), "{command:?}: {status:?}");
    children_time() - before
}

#[cfg(unix)]
fn children_time() -> Duration {
    // SAFETY: `rusage` is plain numbers, and the call only fills it in.
    let usage = unsafe {
        let mut usage: libc::rusage = std::mem::zeroed();
        libc::getrusage(libc::RUSAGE_CHILDREN, &mut usage);
        usage
    };
    [usage.ru_utime, usage.ru_stime]
        .iter()
        .map(|time| Duration::new(time.tv_sec as u64, time.tv_usec as u32 * 1000))
        .sum()
}

/// Elsewhere the clock on the wall has to do.
#[cfg(not(unix))]
fn children_time() -> Duration {
    std::time::UNIX_EPOCH.elapsed().unwrap_or_default()
}
