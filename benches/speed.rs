//! Runs `benches/workloads` on lab86, on DOSBox's two cores and on QEMU, checks their checksums, and
//! prints the tables of docs/speed.md. Names after `--` pick workloads, or `start`.
//!
//! A time is the process's CPU time, the least of a few runs, less that of the `empty` workload.

use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};
use std::{env, fs};

const LAB86: &str = env!("CARGO_BIN_EXE_lab86");
const ROUNDS: usize = 5;
const STARTS: usize = 300;

/// What a workload spends its time on.
#[derive(Clone, Copy, PartialEq)]
enum Kind {
    Integer,
    Float,
    Patch,
    /// These two need a screen, which QEMU is run without.
    Pixels,
    Ports,
}

/// A name, a checksum and a kind.
type Workload = (&'static str, &'static str, Kind);

const EMPTY: Workload = ("empty", "0000", Kind::Integer);
const WORKLOADS: [Workload; 11] = [
    ("sieve", "106B", Kind::Integer),
    ("crc", "D753", Kind::Integer),
    ("sort", "6075", Kind::Integer),
    ("games", "9300", Kind::Integer),
    ("mandel", "31DF", Kind::Integer),
    ("strings", "87C2", Kind::Integer),
    ("calls", "C7E2", Kind::Integer),
    ("patch", "50CB", Kind::Patch),
    ("float", "EF18", Kind::Float),
    ("pixels", "778F", Kind::Pixels),
    ("ports", "9B70", Kind::Ports),
];

/// In seconds.
#[derive(Clone, Copy)]
struct Times {
    plain: f64,
    checked: f64,
    normal: f64,
    dynamic: f64,
    qemu: Option<f64>,
}

impl Times {
    fn combine(self, other: Self, with: fn(f64, f64) -> f64) -> Self {
        Self {
            plain: with(self.plain, other.plain),
            checked: with(self.checked, other.checked),
            normal: with(self.normal, other.normal),
            dynamic: with(self.dynamic, other.dynamic),
            qemu: self.qemu.zip(other.qemu).map(|(one, other)| with(one, other)),
        }
    }
}

fn main() {
    let chosen: Vec<String> = env::args().skip(1).filter(|it| !it.starts_with('-')).collect();
    let is_chosen = |name: &str| chosen.is_empty() || chosen.iter().any(|it| it == name);
    let scratch = tempfile::tempdir().expect("a temporary folder");
    let start_up = measure(EMPTY, scratch.path());

    println!(
        "| workload | lab86 | findings on | DOSBox normal | DOSBox dynamic | QEMU | on ÷ off | × normal | × dynamic | × QEMU |"
    );
    println!("{}|", "| --- ".repeat(10));
    let mut against_qemu = Vec::new();
    for workload @ (name, _, kind) in WORKLOADS.into_iter().filter(|it| is_chosen(it.0)) {
        let times = measure(workload, scratch.path()).combine(start_up, |all, start| all - start);
        print_row(name, times);
        let ratio = times.qemu.map(|qemu| qemu / times.plain);
        against_qemu.extend(ratio.filter(|_| kind == Kind::Integer));
    }
    if !against_qemu.is_empty() {
        let logarithms: f64 = against_qemu.iter().map(|ratio| ratio.ln()).sum();
        let mean = (logarithms / against_qemu.len() as f64).exp();
        println!("\nThe geometric mean of × QEMU over the integer workloads: {mean:.2}");
    }
    if is_chosen("start") {
        compare_starts(scratch.path());
    }
}

fn print_row(name: &str, Times { plain, checked, normal, dynamic, qemu }: Times) {
    let cell = |value: Option<f64>| value.map_or(String::new(), |value| format!("{value:.2}"));
    let times = [Some(plain), Some(checked), Some(normal), Some(dynamic), qemu];
    let ratios = times[1..].iter().map(|time| time.map(|time| time / plain));
    let cells: Vec<_> = times.into_iter().chain(ratios).map(cell).collect();
    println!("| {name} | {} |", cells.join(" | "));
}

fn source(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join(format!("benches/workloads/{name}.asm"))
}

fn build(name: &str, program: &Path) -> Vec<u8> {
    cpu_time(Command::new(LAB86).arg("build").arg(source(name)).arg("-o").arg(program), 0);
    fs::read(program).expect("the program was built")
}

/// The emulators take turns, so that a slow spell of the host's falls on all alike.
fn measure((name, checksum, kind): Workload, scratch: &Path) -> Times {
    let (program, output) = (scratch.join("WORK.COM"), scratch.join("WORK.OUT"));
    let mut disk = [build("boot", &scratch.join("boot.img")), build(name, &program)].concat();
    disk.resize(1 << 20, 0);
    fs::write(scratch.join("work.img"), disk).expect("the folder is writable");
    let time = |command: &mut Command, exit_code| {
        _ = fs::remove_file(&output);
        let time = cpu_time(command.current_dir(scratch), exit_code);
        assert_eq!(fs::read_to_string(&output).unwrap_or_default(), checksum, "{command:?}");
        time.as_secs_f64()
    };
    let lab86 = |file: &Path| {
        time(Command::new(LAB86).arg(file).args(["--headless", "--stdout", "WORK.OUT"]), 0)
    };
    let round = |_| Times {
        plain: lab86(&program),
        checked: lab86(&source(name)),
        normal: time(&mut dosbox("normal", scratch), 0),
        dynamic: time(&mut dosbox("dynamic", scratch), 0),
        qemu: (!matches!(kind, Kind::Pixels | Kind::Ports)).then(|| time(&mut qemu(), 1)),
    };
    (0..ROUNDS).map(round).reduce(|one, other| one.combine(other, f64::min)).expect("a round ran")
}

fn dosbox(core: &str, scratch: &Path) -> Command {
    fs::write(scratch.join("bench.conf"), format!("[cpu]\ncore={core}\ncycles=fixed 2000000\n"))
        .expect("the folder is writable");
    let mut command = Command::new("dosbox");
    command.envs([("SDL_VIDEODRIVER", "dummy"), ("SDL_AUDIODRIVER", "dummy")]);
    command.args(["-conf", "bench.conf"]);
    command
        .args(["mount c .", "c:", "WORK.COM > WORK.OUT", "exit"].iter().flat_map(|it| ["-c", it]));
    command
}

/// It exits with 1 when the workload does with 0.
fn qemu() -> Command {
    let mut command = Command::new("qemu-system-i386");
    command.args(["-accel", "tcg", "-display", "none", "-nic", "none"]);
    command.args(["-debugcon", "file:WORK.OUT", "-device", "isa-debug-exit,iobase=0xf4"]);
    command.args(["-drive", "format=raw,file=work.img"]);
    command
}

/// Building and running the source that `lab86 new` writes, against NASM only assembling it.
fn compare_starts(scratch: &Path) {
    cpu_time(Command::new(LAB86).args(["new", "first"]).current_dir(scratch), 0);
    let by_the_clock = |program: &str, arguments: &[&str]| {
        let started = Instant::now();
        cpu_time(Command::new(program).args(arguments).current_dir(scratch), 0);
        started.elapsed().as_secs_f64() * 1000.0
    };
    let both = |_| {
        let own = by_the_clock(LAB86, &["first.asm", "--headless", "--keys", "a"]);
        (own, by_the_clock("nasm", &["first.asm", "-o", "first.com"]))
    };
    let (own, nasm): (Vec<_>, Vec<_>) = (0..STARTS).map(both).unzip();
    let [own, nasm] = [own, nasm].map(|mut times| {
        times.sort_by(f64::total_cmp);
        times[STARTS / 2]
    });
    println!("\nFrom start to exit: lab86 {own:.2} ms, NASM {nasm:.2} ms, ratio {:.2}", own / nasm);
}

fn cpu_time(command: &mut Command, exit_code: i32) -> Duration {
    let before = children_time();
    let status = command.stdin(Stdio::null()).stdout(Stdio::null()).stderr(Stdio::null()).status();
    assert!(
        status.as_ref().is_ok_and(|it| it.code() == Some(exit_code)),
        "{command:?}: {status:?}"
    );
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
