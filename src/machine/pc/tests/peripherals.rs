//! The clock, the mouse and the disk.

use super::*;
use crate::pc::Boot;
use crate::pc::testing::assemble;

#[test]
fn the_clocks_start_at_the_set_date() {
    let regs = registers(
        "mov ah, 4 | int 1Ah | mov si, cx | mov di, dx | mov al, 4 | out 70h, al | in al, 71h | mov bl, al | xor ah, ah | int 1Ah",
    );
    assert_eq!(
        (regs.si(), regs.di(), regs.bl(), regs.cx(), regs.dx()),
        (0x2000, 0x0101, 0x12, 0x000C, 0x0058)
    );
}

#[test]
fn a_faster_timer_ticks_at_its_rate() {
    let machine = waiting(
        "mov al, 36h | out 43h, al | mov ax, 1193 | out 40h, al | mov al, ah | out 40h, al | mov cx, 500 | again: hlt | loop again",
        "",
    );
    assert_eq!(machine.elapsed().as_millis(), 499);
}

#[test]
fn a_click_reaches_the_callback_in_the_drivers_units() {
    for (mode, click, expected) in
        [(0x12, "321,100", (321, 100)), (0x13, "100,50", (200, 50)), (3, "95,40", (80, 16))]
    {
        let body = format!(
            "mov ax, {mode} | int 10h | xor ax, ax | int 33h | mov ax, 0Ch | mov cx, 2 | mov dx, handler | int 33h | again: hlt | jmp again | handler: ud2"
        );
        let (_, Stop::Fault(fault)) = run(&body, &format!("<click {click}>")) else { panic!() };
        assert_eq!((fault.regs.bx(), (fault.regs.cx(), fault.regs.dx())), (1, expected));
    }
}

#[test]
fn a_missing_port_or_service_is_listed_once() {
    let (machine, _) = run(
        "mov dx, 388h | in al, dx | out dx, al | mov ah, 84h | int 15h | mov ah, 84h | int 15h",
        "",
    );
    assert_eq!(machine.unsupported(), ["port 388h", "int 15h ah=84h"]);
}

#[test]
fn a_boot_sector_can_write_and_read_the_disk() {
    let source = "org 7C00h | mov ax, 0301h | mov cx, 0105h | mov dh, 1 | mov bx, 7C00h | int 13h | mov ax, 0201h | mov bx, 9000h | int 13h \
        | mov si, [91FEh] | mov cl, 19 | mov ax, 0201h | int 13h | ud2 | times 510 - ($ - $$) db 0 | dw 0AA55h";
    let mut machine = Machine::new(&config(), Boot::Disk(assemble(source).image)).unwrap();
    let Stop::Fault(fault) = machine.run_to_stop(None) else { panic!() };
    assert_eq!((fault.regs.si(), fault.regs.ah(), fault.regs.flags.carry()), (0xAA55, 4, true));
}
