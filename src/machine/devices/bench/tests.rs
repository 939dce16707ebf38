use super::ppi::Port;
use super::*;
use crate::pc::testing::{config, load};
use crate::{Config, Input, Machine};

fn run_with(device: &str, inputs: &[(&str, i32)], body: &str) -> Machine {
    let mut machine = load(&Config { devices: vec![device.parse().unwrap()], ..config() }, body);
    inputs
        .iter()
        .for_each(|(name, value)| machine.input(Input::Control(name.parse().unwrap(), *value)));
    machine.run_to_stop(None);
    machine
}

fn after(device: &str, body: &str) -> Apparatus {
    run_with(device, &[], body).bench().apparatus()[0].clone()
}

fn outs(port: u16, values: &[u8]) -> String {
    values.iter().map(|value| format!("mov al, {value} | out {port}, al\n")).collect()
}

#[test]
fn a_port_reads_back_what_was_written() {
    for (device, port) in [("Traffic_Lights.exe", 4), ("led-display", 199), ("simple", 112)] {
        let machine = run_with(
            device,
            &[],
            &format!("mov ax, 0249h | out {port}, ax | xor ax, ax | in ax, {port} | mov bx, ax"),
        );
        assert_eq!(machine.program_registers().bx(), 0x0249, "{device}");
        assert!(machine.unsupported().is_empty());
    }
}

#[test]
fn with_nothing_attached_the_ports_are_the_pcs() {
    let (machine, _) =
        crate::pc::testing::run("mov al, 4 | out 112, al | in al, 113 | mov bl, al | in al, 4", "");
    assert_eq!(
        (machine.program_registers().bl(), machine.unsupported()),
        (0x12, &["port 04h".to_owned()][..])
    );
}

#[test]
fn the_motor_follows_its_magnets_either_way() {
    let turned = |magnets: &[u8]| match after("stepper-motor", &outs(7, magnets)) {
        Apparatus::StepperMotor(motor) => motor.half_steps,
        other => panic!("{other:?}"),
    };
    assert_eq!(turned(&[1, 3, 2, 6, 1, 3]), 5);
    assert_eq!(turned(&[6, 2, 3, 1, 6]), -5);
    assert_eq!(turned(&[1, 2, 4, 0, 2]), 2);
    assert_eq!(turned(&[3, 2, 6, 4, 3]), 5);
}

#[test]
fn the_motor_is_not_ready_until_it_has_moved() {
    let machine = run_with(
        "stepper-motor",
        &[],
        "mov al, 3 | out 7, al | again: in al, 7 | test al, 80h | jz again | mov bl, al",
    );
    assert_eq!((machine.elapsed().as_millis(), machine.program_registers().bl()), (50, 0x83));
}

#[test]
fn the_heater_warms_and_the_room_cools() {
    let body = "mov al, 1 | out 127, al | up: in al, 125 | cmp al, 60 | jl up | mov al, 0 | out 127, al | down: in al, 125 | cmp al, 50 | jge down";
    assert_eq!(run_with("thermometer", &[], body).elapsed().as_millis() / 10, 600);
    assert_eq!(
        run_with("thermometer", &[("temperature", -7)], "in al, 125").program_registers().al()
            as i8,
        -7
    );
}

#[test]
fn the_robot_examines_walks_and_fails_at_a_lamp() {
    let task = |command, keep| {
        format!(
            "mov al, {command} | out 9, al | in al, 11 | test al, 2 | jnz $ - 4 | mov {keep}, al\n"
        )
    };
    let body = [
        task(1, "bl"),
        task(1, "bh"),
        task(4, "cl"),
        "in al, 10 | mov ch, al\n".into(),
        task(5, "dl"),
        task(3, "dl"),
    ]
    .concat();
    let machine = run_with("robot", &[], &body);
    let (regs, Apparatus::Robot(robot)) =
        (machine.program_registers(), &machine.bench().apparatus()[0])
    else {
        panic!()
    };
    assert_eq!((regs.bx(), regs.cx()), (0x0400, 0x0801));
    assert_eq!(
        (robot.at, robot.facing, robot.square(2, 1)),
        ((1, 1), 2, robot::Square::Lamp { is_lit: true })
    );
}

#[test]
fn the_edge_of_the_floor_is_a_wall() {
    let machine = run_with("robot", &[("square_0_0", 4)], "mov al, 4 | out 9, al | in al, 10");
    assert_eq!(machine.program_registers().al(), 255);
}

#[test]
fn the_printer_has_a_carriage_and_pages() {
    let Apparatus::Printer(printer) = after("printer", &outs(130, b"ab\x07\rc\r\nd\x0Ce")) else {
        panic!()
    };
    assert_eq!(printer.lines(), [&b"cb"[..], b"d", b"\x0C", b"e"]);
}

#[test]
fn the_8255_drives_outputs_and_reads_switches_by_its_mode() {
    let body = "mov al, 10001010b | out 46h, al | in al, 42h | out 40h, al | mov al, 5 | out 46h, al | in al, 44h";
    let machine =
        run_with("8255@40h,even,anode", &[("switches_b", 0xC0), ("switches_c", 0xA9)], body);
    let Apparatus::Ppi(ppi) = &machine.bench().apparatus()[0] else { panic!() };
    assert_eq!(Port::ALL.map(|port| ppi.leds(port)), [0xC0, 0, 0x04]);
    assert_eq!((ppi.segments(Port::A), machine.program_registers().al()), (0x3F, 0xA4));
}

#[test]
fn names_that_cannot_be_attached_say_why() {
    let refusal = |names: &[&str]| {
        let mut bench = Bench::default();
        names
            .iter()
            .try_for_each(|name| bench.attach(name.parse()?, Timebase::new(1)))
            .unwrap_err()
            .to_string()
    };
    assert!(refusal(&["kettle"]).contains("traffic-lights"));
    assert!(refusal(&["8255"]).contains("8255@80h"));
    assert_eq!(
        refusal(&["printer", "8255@128"]),
        "printer and 8255@80h both need port 82h; give the 8255 another"
    );
}
