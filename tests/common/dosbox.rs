//! DOSBox, unseen, as a second opinion.

use std::process::{Command, Stdio};

use super::{Folder, Running};

/// Runs commands with `folder` as drive C:. They leave their results there, with `>`.
pub fn run(folder: &Folder, commands: &[&str]) {
    let home = Folder::new();
    let autoexec =
        format!("mount c \"{}\"\nc:\n{}\nexit\n", folder.path().display(), commands.join("\n"));
    home.write(
        "dosbox.conf",
        format!("[mixer]\nnosound=true\n[midi]\nmididevice=none\n[autoexec]\n{autoexec}"),
    );
    let mut command = Command::new("dosbox");
    command.arg("-conf").arg(home.join("dosbox.conf")).env("HOME", home.path());
    command.env("SDL_VIDEODRIVER", "dummy").env("SDL_AUDIODRIVER", "dummy");
    let status =
        Running::start(command.stdin(Stdio::null()).stdout(Stdio::null()).stderr(Stdio::null()))
            .wait();
    assert!(status.success(), "DOSBox ended with {status}");
}
