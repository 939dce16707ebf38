//! A real terminal: one tmux pane, on a socket of its own, running `sh`.

use std::path::PathBuf;
use std::process::Command;

use super::{Folder, LAB86, succeed, wait_for};

pub struct Tmux {
    socket: PathBuf,
    _socket_folder: Folder,
}

impl Tmux {
    /// `script` runs in `folder` with `$LAB86` set, and the pane stays when it ends.
    pub fn start(folder: &Folder, (columns, rows): (u16, u16), script: &str) -> Self {
        let socket_folder = Folder::new();
        let tmux = Self { socket: socket_folder.join("socket"), _socket_folder: socket_folder };
        let mut command = tmux.command();
        command
            .current_dir(folder.path())
            .env("LAB86", LAB86)
            .env_remove("DISPLAY")
            .env_remove("NO_COLOR");
        command.args(["new-session", "-d", "-x", &columns.to_string(), "-y", &rows.to_string()]);
        succeed(command.args(["sh", "-c", &format!("{script}\nread -r line")]));
        tmux
    }

    fn command(&self) -> Command {
        let mut command = Command::new("tmux");
        command.args(["-u", "-f", "/dev/null", "-S"]).arg(&self.socket);
        command
    }

    pub fn ask(&self, args: &[&str]) -> String {
        String::from_utf8(succeed(self.command().args(args))).unwrap()
    }

    /// Text, or tmux's names for keys.
    pub fn send(&self, keys: &[&str]) {
        self.ask(&[&["send-keys"], keys].concat());
    }

    /// Gives the whole pane once it shows `text`.
    #[track_caller]
    pub fn wait_for(&self, text: &str) -> String {
        wait_for(text, || {
            Some(self.ask(&["capture-pane", "-p"])).filter(|pane| pane.contains(text))
        })
    }
}

impl Drop for Tmux {
    fn drop(&mut self) {
        _ = self.command().arg("kill-server").output();
    }
}
