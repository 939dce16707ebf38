//! What the user sets on a device, from its name and value.

use anyhow::{Context, Result, bail, ensure};
use machine::devices::bench::{Control, robot};
use machine::{Input, Machine};

use super::Readout;

#[derive(Clone, Debug)]
pub struct Setting {
    pub name: String,
    pub value: Readout,
    controls: Vec<(Control, i32)>,
}

impl Setting {
    pub fn new(name: &str, value: &Readout) -> Result<Self> {
        let controls = match (name, value) {
            ("floor", Readout::Text(rows)) => floor(rows)?,
            ("floor", _) => {
                bail!("`floor` is rows of text, drawn with {}", String::from_iter(robot::SIGNS))
            }
            _ => {
                let control: Control = name.parse()?;
                let range = control.range();
                let number = if let Readout::Number(number) = *value {
                    i32::try_from(number).ok()
                } else {
                    None
                };
                let number = number.filter(|number| range.contains(number));
                vec![(
                    control,
                    number.with_context(|| {
                        format!("`{name}` is a number from {} to {}", range.start(), range.end())
                    })?,
                )]
            }
        };
        Ok(Self { name: name.into(), value: value.clone(), controls })
    }

    /// From `NAME=VALUE`.
    pub fn parse(text: &str) -> Result<Self> {
        let (name, value) =
            text.split_once('=').context("write NAME=VALUE, as in switches_a=0Fh")?;
        let value = value.trim();
        Self::new(
            name.trim(),
            &crate::number::parse_signed(value)
                .map_or_else(|| Readout::Text(value.into()), Readout::Number),
        )
    }

    /// What it comes to on this machine, which must have the device.
    pub fn inputs(&self, machine: &Machine) -> Result<Vec<Input>> {
        let is_attached =
            |control: Control| machine.bench().attached().iter().any(|&it| control.belongs_to(it));
        ensure!(
            self.controls.iter().all(|&(control, _)| is_attached(control)),
            "no device that is attached has `{}`",
            self.name
        );
        Ok(self.controls.iter().map(|&(control, value)| Input::Control(control, value)).collect())
    }
}

/// Rows are parted by white space or `/`. What they leave out is empty.
fn floor(text: &str) -> Result<Vec<(Control, i32)>> {
    let rows: Vec<&str> = text
        .split(|it: char| it.is_whitespace() || it == '/')
        .filter(|row| !row.is_empty())
        .collect();
    let fits = rows.len() <= robot::ROWS.into()
        && rows.iter().all(|row| row.len() <= robot::COLUMNS.into());
    ensure!(fits, "the floor has {} rows of {} squares", robot::ROWS, robot::COLUMNS);
    ensure!(
        text.matches(&robot::SIGNS[4..]).count() == 1,
        "put one robot on the floor, as ^, >, v or <"
    );
    let square = |(x, y): (u8, u8)| {
        let sign = rows
            .get(usize::from(y))
            .and_then(|row| row.chars().nth(x.into()))
            .unwrap_or(robot::SIGNS[0]);
        let value = robot::SIGNS.iter().position(|&known| known == sign);
        let value = value.with_context(|| {
            format!("the floor is drawn with {}, not {sign:?}", String::from_iter(robot::SIGNS))
        })?;
        Ok((Control::Square(x, y), value as i32))
    };
    (0..robot::ROWS).flat_map(|y| (0..robot::COLUMNS).map(move |x| (x, y))).map(square).collect()
}
