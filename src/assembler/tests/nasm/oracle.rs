//! Runs the host's NASM.
#![allow(clippy::disallowed_methods, clippy::disallowed_types)]

use std::fs;
use std::io::Write;
use std::process::Command;
use std::sync::LazyLock;

static IS_INSTALLED: LazyLock<bool> = LazyLock::new(|| {
    let version = Command::new("nasm").arg("-v").output();
    let is_installed = version.is_ok_and(|output| output.stdout.starts_with(b"NASM version 2.16"));
    if !is_installed {
        // Past the test runner's capture.
        let notice = b"notice: NASM 2.16 is missing, so nothing was compared with it\n";
        std::io::stderr().write_all(notice).unwrap();
    }
    is_installed
});

pub struct Oracle(tempfile::TempDir);

impl Oracle {
    /// Without NASM, a test goes on with a notice; with `CI` set, it fails.
    pub fn find() -> Option<Self> {
        assert!(*IS_INSTALLED || std::env::var_os("CI").is_none(), "NASM 2.16 is missing");
        IS_INSTALLED.then(|| Self(tempfile::tempdir().unwrap()))
    }

    /// The output, or NASM's errors.
    pub fn assemble(&self, source: &[u8], format: &str) -> Result<Vec<u8>, String> {
        fs::write(self.0.path().join("main.asm"), source).unwrap();
        let mut nasm = Command::new("nasm");
        nasm.current_dir(&self.0).args(["-w-all", "-f", format, "-o", "main.out", "main.asm"]);
        let output = nasm.output().unwrap();
        if !output.status.success() {
            return Err(text::decode(&output.stderr));
        }
        Ok(fs::read(self.0.path().join("main.out")).unwrap())
    }
}
