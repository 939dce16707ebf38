//! A trace as the table that lab manuals ask for: a row of CSV for each step, with every register.

use machine::cpu::{Reg, Registers};
use text::safe_cell;

use super::record::TraceRecord;
use crate::register::FLAGS;

const REGISTERS: [Reg; 12] = [
    Reg::Ax,
    Reg::Bx,
    Reg::Cx,
    Reg::Dx,
    Reg::Si,
    Reg::Di,
    Reg::Bp,
    Reg::Sp,
    Reg::Cs,
    Reg::Ds,
    Reg::Es,
    Reg::Ss,
];

pub fn headings() -> csv::Result<String> {
    let names =
        REGISTERS.iter().map(|reg| reg.name()).chain(["ip"]).chain(FLAGS.map(|(name, _)| name));
    let first = ["step", "address", "line", "instruction"].map(String::from);
    line(first.into_iter().chain(names.map(str::to_uppercase)).chain(["memory".into()]))
}

/// The registers are as the step left them. Each ends in `h`, or a spreadsheet would read 12E3 as a number.
pub fn row(record: &TraceRecord, regs: &Registers, flags: u16) -> csv::Result<String> {
    let first = [
        record.step.to_string(),
        record.address.clone(),
        record.line.map(|it| it.to_string()).unwrap_or_default(),
        safe_cell(&record.words()),
    ];
    let words = REGISTERS
        .iter()
        .map(|&reg| regs.word(reg))
        .chain([regs.ip])
        .map(|word| format!("{word:04X}h"));
    let flags = FLAGS.map(|(_, bit)| u8::from(flags & bit != 0).to_string());
    let writes = record.memory.iter().map(|it| {
        format!(
            "[{}]={}",
            it.name.clone().unwrap_or_else(|| format!("{:05X}h", it.address)),
            spaced(&it.bytes)
        )
    });
    line(
        first
            .into_iter()
            .chain(words)
            .chain(flags)
            .chain([safe_cell(&writes.collect::<Vec<_>>().join(" "))]),
    )
}

fn spaced(hex: &str) -> String {
    (0..hex.len()).step_by(2).map(|start| &hex[start..start + 2]).collect::<Vec<_>>().join(" ")
}

fn line(cells: impl Iterator<Item = String>) -> csv::Result<String> {
    let mut writer = csv::WriterBuilder::new().buffer_capacity(256).from_writer(Vec::new());
    writer.write_record(cells)?;
    writer.flush()?;
    Ok(text::decode(writer.get_ref().trim_ascii_end()))
}
