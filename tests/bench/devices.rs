//! The devices, from the command line, in scenarios, in a terminal and in a picture.

use serde_json::json;

use crate::common::tmux::Tmux;
use crate::common::{Folder, Image};

/// Shows port B's switches on port A, for ever.
const MIRROR: &str = "mov al, 82h\nout 83h, al\nagain: in al, 81h\nout 80h, al\njmp again";

#[test]
fn a_directive_attaches_a_device_and_one_that_is_lacking_gets_a_warning() {
    let folder = Folder::new();
    folder.write(
        "p.asm",
        "#start=LED_Display.exe#\n#start=kettle.exe#\nmov ax, -1234\nout 199, ax\nhlt",
    );
    let run = folder.run(&["p.asm", "--report", "-"]).expect_code(0);
    assert_eq!(run.json()["devices"], json!({"display": -1234}));
    assert!(
        run.stderr.contains("kettle.exe is not supported")
            && run.stderr.contains("display     -1234"),
        "{}",
        run.stderr
    );
}

#[test]
fn a_scenario_sets_and_checks_them_step_by_step() {
    let folder = Folder::with_program(MIRROR);
    let scenario = |digits: &str| {
        format!("program = 'p.asm'\ndevices = '8255@80h'\n[[case]]\nset.devices.switches_b = 0x06
            [[case.step]]\nrun_for = '1ms'\nexpect.devices = {{ leds_a = 6, digits = '1  ' }}
            [[case.step]]\nset.devices.switches_b = 0x5B\nrun_for = '1ms'\nexpect.devices.digits = '{digits}'")
    };
    folder.write("s.toml", scenario("2  "));
    folder.run(&["test", "s.toml"]).expect_code(0);
    folder.write("s.toml", scenario("3  "));
    assert!(
        folder.run(&["test", "s.toml"]).expect_code(1).text().contains("step 2: `digits` differs")
    );
    folder.write("s.toml", scenario("2  ").replace("8255@80h", "robot"));
    assert!(
        folder
            .run(&["test", "s.toml"])
            .expect_code(1)
            .text()
            .contains("no device that is attached has `switches_b`")
    );
}

#[test]
fn a_recording_keeps_the_devices_and_expects_their_readings() {
    let folder = Folder::with_program("mov al, 1\nout 9, al\nret");
    folder
        .run(&["p.asm", "--device", "robot", "--set", "floor=v*/.", "--record", "r.toml"])
        .expect_code(0);
    assert!(folder.text("r.toml").contains(".*.......\nv........"), "{}", folder.text("r.toml"));
    folder.run(&["test", "r.toml"]).expect_code(0);
}

#[test]
fn a_setting_that_fits_no_device_is_refused() {
    let folder = Folder::with_program("ret");
    folder
        .run(&["p.asm", "--set", "temperature=5"])
        .expect_refusal("no device that is attached has `temperature`");
    for (setting, cause) in [
        ("temperature=500", "from -40 to 120"),
        ("floor=..", "put one robot"),
        ("heater=1", "these can: temperature"),
    ] {
        assert!(folder.run(&["p.asm", "--set", setting]).expect_code(125).stderr.contains(cause));
    }
}

#[test]
fn a_screenshot_has_the_lamps_that_are_lit() {
    let folder = Folder::with_program("mov ax, 100_001b\nout 4, ax\nret");
    folder.run(&["p.asm", "--device", "traffic-lights", "--screenshot", "s.png"]).expect_code(0);
    let image = Image::from_png(&folder.read("s.png"));
    let lamp = |light: usize, row: usize| image.at(4 * (39 + 54 * light), 4 * (52 + 36 * row));
    assert_eq!([lamp(0, 0), lamp(1, 2)], [0xFF4136, 0x2ECC55]);
    assert!(lamp(0, 2) == lamp(1, 0) && lamp(0, 2) < 0x404040);
}

#[test]
fn the_terminal_shows_them_as_text() {
    let folder = Folder::with_program(MIRROR);
    let tmux = Tmux::start(
        &folder,
        (80, 24),
        "\"$LAB86\" p.asm --terminal --device 8255@80h --set switches_b=4Fh",
    );
    tmux.wait_for("A  LEDs ·●··●●●●  digit [3]");
}
