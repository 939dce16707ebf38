//! Programs of the kinds that users bring.

use crate::common::xvfb::Xvfb;
use crate::common::{Folder, Image, Running, X_WINS, repository, succeed, wait_for};
use std::process::{Command, Stdio};

const YELLOW: u32 = 0xFFFF55;

fn with_samples(names: &[&str]) -> Folder {
    let folder = Folder::new();
    for name in names {
        folder.write(name, std::fs::read(repository("tests/programs").join(name)).unwrap());
    }
    folder
}

/// Runs to the exit code `code` with no finding, and gives the last screen and the report.
fn picture(folder: &Folder, args: &[&str], code: i32) -> (Image, serde_json::Value) {
    let report = folder
        .run(&[args, &["--screenshot", "s.png", "--report", "-"]].concat())
        .expect_code(code)
        .json();
    assert_eq!(report["findings"].to_string(), "[]");
    (Image::from_png(&folder.read("s.png")), report)
}

#[test]
fn a_paddle_on_a_hooked_keyboard_catches_a_ball_on_the_timer() {
    let folder = with_samples(&["ball.asm"]);
    let (caught, report) =
        picture(&folder, &["ball.asm", "--keys", "<hold Right><wait 1s><release Right>"], 1);
    assert_eq!(report["emulated_ms"].as_f64().unwrap().round(), 1800.0);
    assert_eq!(
        [caught.at(250, 179), caught.at(250, 180), caught.at(250, 181)],
        [0, 0xFFFFFF, 0x55FF55]
    );
    assert_eq!(picture(&folder, &["ball.asm"], 0).0.at(40, 181), 0x55FF55);
}

#[test]
fn a_click_on_a_button_plots_a_data_file() {
    let folder = with_samples(&["plot.asm", "shapes.inc"]);
    folder.write("Data.TXT", "10\r\n250\r\n77\r\n");
    let (plotted, _) = picture(&folder, &["plot.asm", "--keys", "<click 50,30><click 150,30>"], 0);
    assert_eq!([plotted.at(100, 390), plotted.at(150, 150), plotted.at(200, 323)], [YELLOW; 3]);
    assert!(
        !picture(&folder, &["plot.asm", "--keys", "<click 150,30>"], 0).0.pixels.contains(&YELLOW)
    );
}

#[test]
fn an_unchained_animation_flips_pages_sixty_times_a_second() {
    let (image, report) = picture(&with_samples(&["flip.asm"]), &["flip.asm"], 123);
    assert_eq!((image.width, image.height), (320, 240));
    assert_eq!([34, 35, 36].map(|x| image.at(x, 239)), [0x0000AA, YELLOW, 0x0000AA]);
    assert_eq!((report["emulated_ms"].as_f64().unwrap() * 0.06).round(), 35.0);
}

#[test]
fn a_resident_program_changes_what_later_ones_do() {
    let folder = with_samples(&["resident.asm"]);
    folder.assemble("say", "mov ah, 2\nmov dl, 'q'\nint 21h\nret");
    let run = folder
        .run(&[
            "shell",
            "--headless",
            "--check",
            "-c",
            "nasm resident",
            "-c",
            "say",
            "-c",
            "resident",
            "-c",
            "say",
        ])
        .expect_code(0);
    assert!(
        run.text().contains('q') && run.text().ends_with('Q') && run.stderr.is_empty(),
        "{run:?}"
    );
}

#[test]
fn a_boot_sector_loads_its_second_stage() {
    let folder = with_samples(&["stages.asm"]);
    succeed(Command::new("nasm").args(["stages.asm", "-o", "disk.img"]).current_dir(folder.path()));
    for program in ["disk.img", "stages.asm"] {
        assert_eq!(
            folder.run(&[program, "--screen", "-"]).expect_code(123).text(),
            "Second stage\n"
        );
    }
}

/// Starts a program in DOSBox, whose window is then at the top left of the screen.
fn open_in_dosbox(xvfb: &Xvfb, folder: &Folder, command: &str) -> Running {
    folder.write("dosbox.conf", format!("[mixer]\nnosound=true\n[midi]\nmididevice=none\n[autoexec]\nmount c .\nc:\n{command}\nexit\n"));
    let mut dosbox = xvfb.command("dosbox");
    dosbox
        .current_dir(folder.path())
        .env("HOME", folder.path())
        .envs([("SDL_AUDIODRIVER", "dummy"), ("SDL_VIDEO_WINDOW_POS", "0,0")]);
    Running::start(dosbox.stdin(Stdio::null()).stdout(Stdio::null()).stderr(Stdio::null()))
}

#[test]
fn a_segmented_program_draws_what_it_does_in_dosbox() {
    let folder = with_samples(&["blocks.asm", "shapes.inc"]);
    succeed(Command::new("nasm").args(["-f", "obj", "blocks.asm"]).current_dir(folder.path()));
    folder.run(&["build", "blocks.asm"]).expect_code(0);
    let [ours, from_object, from_exe] = ["blocks.asm", "blocks.obj", "blocks.exe"]
        .map(|program| picture(&folder, &[program], 123).0);
    assert!(ours == from_object && ours == from_exe && ours.pixels.contains(&YELLOW));

    let xvfb = Xvfb::start();
    xvfb.xdotool(&["mousemove", "900", "700"]);
    let _dosbox = open_in_dosbox(&xvfb, &folder, "blocks");
    wait_for("the same picture in DOSBox", || {
        let theirs = xvfb.screen();
        (0..640 * 480).all(|i| theirs.at(i % 640, i / 640) == ours.pixels[i]).then_some(())
    });
}

#[test]
fn the_roms_play_to_their_ends_in_dosbox() {
    let typed = X_WINS.replace("<Enter>", "\r").to_lowercase() + "k";
    for (rom, keys) in [
        ("main.com", &typed[..]),
        ("vga.exe", &typed),
        ("versus.com", "5123\x1b"),
        ("printf.com", "14253"),
        ("replay.com", "\x1b"),
    ] {
        let folder = Folder::new();
        folder.write(rom, std::fs::read(repository("roms").join(rom)).unwrap());
        // A resident typist, which puts a key in the BIOS's buffer at each timer tick that finds it empty.
        let bytes: Vec<_> = keys
            .bytes()
            .map(|key| (u16::from(key) | u16::from(key == 0x1B) << 8).to_string())
            .collect();
        folder.assemble("typist", &format!(
            "mov ax, 251Ch\nmov dx, tick\nint 21h\nmov ax, 3100h\nmov dx, 40h\nint 21h\n\
             tick: pusha\nmov ah, 1\nint 16h\njnz .done\nmov si, [cs:next]\nmov cx, [cs:si]\njcxz .done\nmov ah, 5\nint 16h\nadd word [cs:next], 2\n\
             .done: popa\niret\nnext: dw keys\nkeys: dw {}, 0", bytes.join(", ")
        ));
        // Only a finished game ends on these keys.
        folder
            .write("play.bat", format!("{rom}\r\nif not errorlevel 1 echo ended > result.txt\r\n"));
        crate::common::dosbox::run(&folder, &["typist", "call play"]);
        assert_eq!(folder.text("RESULT.TXT").trim(), "ended", "{rom}");
    }
}
