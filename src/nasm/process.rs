//! Finds the host's NASM and runs it within limits.

use std::env;
use std::io;
use std::path::PathBuf;
use std::process::{Child, Command, ExitStatus};
use std::time::{Duration, Instant};

use assembler::{Diagnostic, Limits};

/// NASM keeps every enclosing file open, so a limit on open files is a limit on nesting.
pub const MAX_OPEN_FILES: u64 = 100;
/// For the listing and the messages, which outgrow the program.
pub const MAX_LISTING_BYTES: u64 = 128 << 20;

const PROGRAM_VARIABLE: &str = "LAB86_NASM";
const SHORTEST_NAP: Duration = Duration::from_micros(200);
const LONGEST_NAP: Duration = Duration::from_millis(10);

pub const INSTALL: &str = if cfg!(windows) {
    "install it with `winget install NASM.NASM`"
} else if cfg!(target_os = "macos") {
    "install it with `brew install nasm`"
} else {
    "install it with `sudo apt install nasm` (Fedora: `sudo dnf install nasm`; Arch: `sudo pacman -S nasm`)"
};

pub fn find_nasm() -> Result<PathBuf, Diagnostic> {
    let candidates: Vec<PathBuf> = match env::var_os(PROGRAM_VARIABLE) {
        Some(path) => vec![path.into()],
        None => {
            // NASM's installer for Windows does not add itself to PATH.
            let installed = [("ProgramFiles", "NASM"), ("LOCALAPPDATA", "bin/NASM")].into_iter();
            let installed = installed.filter_map(|(variable, dir)| {
                Some(PathBuf::from(env::var_os(variable)?).join(dir))
            });
            let path = env::var_os("PATH").unwrap_or_default();
            let dirs = env::split_paths(&path).chain(installed);
            dirs.map(|dir| dir.join("nasm").with_extension(env::consts::EXE_EXTENSION)).collect()
        }
    };
    let found = candidates
        .into_iter()
        .find(|path| path.is_file())
        .and_then(|path| std::path::absolute(path).ok());
    found.ok_or_else(|| {
        Diagnostic::error("building from source needs NASM, which was not found")
            .with_fix(format!("{INSTALL}, or set {PROGRAM_VARIABLE} to its path"))
    })
}

#[cfg(unix)]
pub fn apply_limits(command: &mut Command, limits: Limits) {
    use std::os::unix::process::CommandExt;

    let settings = [
        (libc::RLIMIT_AS, limits.memory_bytes),
        (libc::RLIMIT_FSIZE, limits.output_bytes.saturating_add(1).max(MAX_LISTING_BYTES)),
        (libc::RLIMIT_NOFILE, MAX_OPEN_FILES),
        (libc::RLIMIT_CORE, 0),
        // Ends NASM even if lab86 is killed first.
        (libc::RLIMIT_CPU, limits.time.as_secs().saturating_add(2)),
    ];
    // SAFETY: between fork and exec the closure only calls `setrlimit`, which neither locks nor
    // allocates, with a pointer to a local.
    unsafe {
        command.pre_exec(move || {
            for (resource, value) in settings {
                // This fails only where the system's own limit is lower or it has no such limit.
                libc::setrlimit(
                    resource,
                    &libc::rlimit { rlim_cur: value as _, rlim_max: value as _ },
                );
            }
            Ok(())
        });
    }
}

/// Only the time and the size of the result are limited here.
#[cfg(not(unix))]
pub fn apply_limits(_: &mut Command, _: Limits) {}

#[cfg(unix)]
pub fn wrote_too_much(status: ExitStatus) -> bool {
    std::os::unix::process::ExitStatusExt::signal(&status) == Some(libc::SIGXFSZ)
}

#[cfg(not(unix))]
pub fn wrote_too_much(_: ExitStatus) -> bool {
    false
}

/// Waits for NASM, or ends it and gives `None` once `limit` has passed since `started`.
pub fn wait(mut child: Child, started: Instant, limit: Duration) -> io::Result<Option<ExitStatus>> {
    loop {
        if let Some(status) = child.try_wait()? {
            return Ok(Some(status));
        }
        if started.elapsed() >= limit {
            child.kill()?;
            child.wait()?;
            return Ok(None);
        }
        std::thread::sleep((started.elapsed() / 200).clamp(SHORTEST_NAP, LONGEST_NAP));
    }
}
