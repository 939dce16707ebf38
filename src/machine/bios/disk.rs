//! INT 13h and booting, on the one disk image that a machine can start from.
//!
//! The image answers both as drive 00h and as 80h, since boot sectors are written for either. What
//! is written to it stays in memory.

use super::data_area::DISK_STATUS;
use super::{Call, Outcome, rom};
use crate::cpu::{Reg, Registers};
use crate::memory::Far;
use anyhow::ensure;
use std::sync::Arc;

const SECTOR: usize = 512;
const BOOT_ADDRESS: Far = Far::new(0, 0x7C00);
const HARD_DISK: u8 = 0x80;
/// Cylinders, heads and sectors of the standard diskettes.
const DISKETTES: [[usize; 3]; 8] = [
    [40, 1, 8],
    [40, 1, 9],
    [40, 2, 8],
    [40, 2, 9],
    [80, 2, 9],
    [80, 2, 15],
    [80, 2, 18],
    [80, 2, 36],
];
const DISKETTE_1440: [usize; 3] = DISKETTES[6];

#[derive(Clone, Copy)]
enum DiskError {
    BadCommand = 0x01,
    SectorNotFound = 0x04,
    NotReady = 0x80,
}

#[derive(Clone)]
pub struct Disk {
    /// May end before the disk does: the rest is zeros.
    image: Arc<Vec<u8>>,
    geometry: [usize; 3],
    drive: u8,
}

impl Disk {
    fn new(image: Vec<u8>) -> Self {
        let size = |geometry: &[usize; 3]| geometry.iter().product::<usize>() * SECTOR;
        let (geometry, drive) =
            match DISKETTES.iter().find(|geometry| size(geometry) == image.len()) {
                Some(&geometry) => (geometry, 0),
                None if image.len() < size(&DISKETTE_1440) => (DISKETTE_1440, 0),
                None => ([image.len().div_ceil(16 * 63 * SECTOR), 16, 63], HARD_DISK),
            };
        Self { image: Arc::new(image), geometry, drive }
    }

    fn sectors(&self) -> usize {
        self.geometry.iter().product()
    }
}

pub fn boot_from(call: &mut Call, image: Vec<u8>) -> anyhow::Result<()> {
    ensure!(
        image.len() >= SECTOR,
        "the disk image has {} bytes, less than one 512-byte sector",
        image.len()
    );
    ensure!(
        image[510..SECTOR] == [0x55, 0xAA],
        "the disk image is not bootable: its first sector must end in the word AA55h"
    );
    call.bios.disk = Some(Disk::new(image));
    boot(call);
    Ok(())
}

/// INT 19h: loads the first sector at 0000:7C00 and jumps to it, with the drive in DL.
pub fn boot(call: &mut Call) -> Outcome {
    let Some(drive) = call.bios.disk.as_ref().map(|disk| disk.drive) else { return Outcome::Done };
    _ = transfer(call, false, 0, 1, BOOT_ADDRESS);
    call.regs = Registers::default();
    call.regs.set_cs_ip(BOOT_ADDRESS);
    call.regs.set_sp(BOOT_ADDRESS.offset);
    call.regs.set_dl(drive);
    call.regs.flags.interrupt = true;
    Outcome::Jumped
}

/// INT 13h: the status is in AH, with the carry set for an error.
pub fn serve(call: &mut Call) {
    let result = match (call.regs.ah(), call.bios.disk.clone()) {
        (0x01, _) => Ok(call.byte(DISK_STATUS)),
        (_, Some(disk)) if call.regs.dl() & !HARD_DISK == 0 => serve_disk(call, disk),
        _ => Err(DiskError::NotReady),
    };
    call.set_byte(DISK_STATUS, result.err().map_or(0, |error| error as u8));
    call.regs.set_ah(result.unwrap_or_else(|error| error as u8));
    call.set_carry(result.is_err());
}

fn serve_disk(call: &mut Call, disk: Disk) -> Result<u8, DiskError> {
    let (geometry, drive) = (disk.geometry, disk.drive);
    // A second reference to the image would make each write copy it.
    drop(disk);
    match call.regs.ah() {
        0x00 | 0x04 | 0x0C | 0x0D | 0x10 | 0x16 => Ok(0), // reset, verify, seek, ready, not changed
        0x02 => by_cylinder(call, geometry, false),
        0x03 => by_cylinder(call, geometry, true),
        0x08 => Ok(parameters(call, geometry, drive)),
        0x15 => Ok(if drive == HARD_DISK { 3 } else { 1 }),
        0x41 => Ok(extensions(call)),
        0x42 => by_number(call, false),
        0x43 => by_number(call, true),
        _ => {
            call.unsupported(0x13);
            Err(DiskError::BadCommand)
        }
    }
}

/// AH=02h, 03h: reads or writes AL sectors at ES:BX, from the cylinder and sector in CX and the head in DH.
fn by_cylinder(
    call: &mut Call,
    [_, heads, sectors]: [usize; 3],
    writes: bool,
) -> Result<u8, DiskError> {
    let regs = call.regs;
    let cylinder = usize::from(regs.ch()) | usize::from(regs.cl() & 0xC0) << 2;
    let (head, sector) = (usize::from(regs.dh()), usize::from(regs.cl() & 0x3F));
    call.regs.set_al(0);
    if head >= heads || !(1..=sectors).contains(&sector) {
        return Err(DiskError::SectorNotFound);
    }
    let first = (cylinder * heads + head) * sectors + sector - 1;
    transfer(call, writes, first, regs.al().into(), regs.far(Reg::Es, Reg::Bx))?;
    call.regs.set_al(regs.al());
    Ok(0)
}

/// AH=42h, 43h: the same by sector number, from the packet at DS:SI.
fn by_number(call: &mut Call, writes: bool) -> Result<u8, DiskError> {
    let packet = call.regs.far(Reg::Ds, Reg::Si);
    let (count, buffer, first) =
        (call.word(packet.plus(2)), call.pointer(packet.plus(4)), call.dword(packet.plus(8)));
    transfer(call, writes, first as usize, count.into(), buffer).map(|()| 0)
}

fn transfer(
    call: &mut Call,
    writes: bool,
    first: usize,
    count: usize,
    buffer: Far,
) -> Result<(), DiskError> {
    let sectors = call.bios.disk.as_ref().map_or(0, Disk::sectors);
    match count {
        0 | 256.. => return Err(DiskError::BadCommand),
        _ if first.saturating_add(count) > sectors => return Err(DiskError::SectorNotFound),
        _ => {}
    }
    for index in 0..count {
        let place =
            Far::new(buffer.segment.wrapping_add((index * SECTOR / 16) as u16), buffer.offset);
        let span = (first + index) * SECTOR..(first + index + 1) * SECTOR;
        let written = writes.then(|| call.bytes(place, SECTOR));
        let disk = call.bios.disk.as_mut().ok_or(DiskError::NotReady)?;
        if let Some(bytes) = written {
            let image = Arc::make_mut(&mut disk.image);
            image.resize(image.len().max(span.end), 0);
            image[span].copy_from_slice(&bytes);
        } else {
            let bytes: Vec<u8> = span.map(|at| disk.image.get(at).copied().unwrap_or(0)).collect();
            call.set_bytes(place, &bytes);
        }
    }
    Ok(())
}

/// AH=08h: the last cylinder and the sectors in CX, the last head in DH, the number of drives in DL.
fn parameters(call: &mut Call, [cylinders, heads, sectors]: [usize; 3], drive: u8) -> u8 {
    let last = (cylinders - 1).min(1023);
    call.regs.set_cx(u16::from_be_bytes([last as u8, (last >> 2) as u8 & 0xC0 | sectors as u8]));
    call.regs.set_dx(u16::from_be_bytes([heads as u8 - 1, 1]));
    call.regs.set_al(0);
    if drive != HARD_DISK {
        call.regs.set_bx(4); // a 1.44 MB drive
        call.regs.set_far(Reg::Es, Reg::Di, rom::DISKETTE_PARAMETERS);
    }
    0
}

/// AH=41h: sectors can be had by number. Gives the extensions' version.
fn extensions(call: &mut Call) -> u8 {
    call.regs.set_bx(0xAA55);
    call.regs.set_cx(1);
    0x01
}
