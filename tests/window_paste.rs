//! Pasting into the window. It has a binary to itself because the clipboard goes by `DISPLAY`.
#![cfg(target_os = "linux")]

mod common;

use common::Folder;
use common::xvfb::Xvfb;

#[test]
fn the_clipboard_is_typed() {
    let xvfb = Xvfb::start();
    // SAFETY: this is the binary's only test, and it has started no thread.
    unsafe { std::env::set_var("DISPLAY", &xvfb.display) };
    let mut clipboard = arboard::Clipboard::new().unwrap();
    clipboard.set_text("echo Pasted é> out\r\nexit\n").unwrap();
    let folder = Folder::new();
    let _run = xvfb.open(&folder, &["shell", "--window"]);
    xvfb.xdotool(&["key", "ctrl+shift+v"]);
    xvfb.window_titled("ended");
    assert_eq!(folder.read(&folder.names()[0]), b"Pasted \x82\r\n");
}
