//! The lines of the small panes, and the program's screen.

use ratatui::buffer::Buffer;
use ratatui::layout::Rect;
use ratatui::style::{Color, Modifier};
use ratatui::text::{Line, Span};

use super::{App, Pane, theme};
use crate::display::cells::Grid;
use engine::debugger::{Block, FLAGS, Place, Register};
use engine::state::Variable;
use machine::cpu::Reg;
use text::cp437;
use text::printable;

pub const MEMORY_COLUMNS: usize = 8;
const NAME_WIDTH: usize = 12;

type Lines = Vec<Line<'static>>;

impl App {
    pub(super) fn registers(&self) -> Lines {
        use Reg::*;
        let debugger = &self.debugger;
        let has_changed = |register: Register| debugger.has_changed(Place::Register(register));
        let cell = |register: Register| {
            let value =
                format!("{:01$X}", debugger.register(register), register.bits() as usize / 4);
            [
                Span::styled(format!(" {} ", register.name().to_uppercase()), theme::NAME),
                Span::styled(value, theme::changed_if(has_changed(register))),
                Span::raw(" "),
            ]
        };
        let row =
            |registers: &[Register]| Line::from_iter(registers.iter().flat_map(|&it| cell(it)));
        let words = |regs: &[Reg]| Vec::from_iter(regs.iter().map(|&reg| Register::Word(reg)));

        // The 386's registers take room only in a program that uses them.
        let mut lines =
            if Reg::GENERAL.iter().any(|&reg| debugger.register(Register::Dword(reg)) > 0xFFFF) {
                [[Ax, Bx], [Cx, Dx], [Si, Di], [Bp, Sp]]
                    .map(|it| row(&it.map(Register::Dword)))
                    .to_vec()
            } else {
                let with_halves = |reg: Reg| {
                    let halves = [reg as usize + 4, reg as usize]
                        .map(|index| Register::Byte(Reg::GENERAL[index]));
                    let value = debugger.register(Register::Word(reg)) as u16;
                    let decimal = if (value as i16) < 0 {
                        format!("{value} {}", value as i16)
                    } else {
                        value.to_string()
                    };
                    row(&[Register::Word(reg), halves[0], halves[1]])
                        + Span::styled(format!(" {decimal}"), theme::FAINT)
                };
                [Ax, Bx, Cx, Dx]
                    .map(with_halves)
                    .into_iter()
                    .chain([row(&words(&[Si, Di, Bp, Sp]))])
                    .collect()
            };
        lines.push(row(&words(&[Cs, Ds, Es, Ss])));
        let mut last = vec![Register::Ip];
        last.extend(
            words(&[Fs, Gs]).into_iter().filter(|&register| debugger.register(register) != 0),
        );
        let mut last = row(&last);
        if last.width() < 10 {
            last.push_span(Span::styled(format!(" step {}", self.debugger.now()), theme::FAINT));
        }
        let flags = (0..FLAGS.len()).map(Register::Flag).flat_map(|flag| {
            let style = if debugger.register(flag) == 0 { theme::FAINT } else { theme::TITLE };
            let text = format!("{}{}", flag.name().to_uppercase(), debugger.register(flag));
            [
                Span::raw(" "),
                Span::styled(text, if has_changed(flag) { theme::CHANGED } else { style }),
            ]
        });
        lines.extend([last, Line::from_iter(flags)]);
        let real = |(index, value): (usize, f64)| {
            Line::from(vec![
                Span::styled(format!(" ST{index} "), theme::NAME),
                format!("{value:?}").into(),
            ])
        };
        lines.extend(debugger.x87_stack().into_iter().map(real));
        lines
    }

    pub(super) fn first_row(&self, pane: Pane, height: usize) -> usize {
        if pane == self.focus { (self.row + 1).saturating_sub(height) } else { 0 }
    }

    /// A structure has a row for each field.
    pub(super) fn variable_rows(&self) -> Vec<(String, Block)> {
        self.debugger.variables().iter().flat_map(Variable::parts).collect()
    }

    /// The rows of a pane that are in sight, with the selected one marked.
    pub(super) fn rows(&mut self, pane: Pane, width: usize, height: usize) -> Lines {
        let selected = (pane == self.focus).then_some(self.row);
        let first = self.first_row(pane, height);
        let debugger = &self.debugger;
        let mut lines: Lines = match pane {
            Pane::Code => return self.listing.lines(debugger, width, height),
            Pane::Memory => return self.memory(height),
            Pane::Calls => {
                Vec::from_iter(debugger.activations().skip(first).take(height).map(|it| {
                    Line::from(vec![name(&it.name), debugger.describe_address(it.at).into()])
                }))
            }
            Pane::Variables => Vec::from_iter(
                self.variable_rows()
                    .into_iter()
                    .skip(first)
                    .take(height)
                    .map(|(label, block)| Line::from(vec![name(&label), self.value(block)])),
            ),
            Pane::Stack => {
                Vec::from_iter(debugger.stack().skip(first).take(height).map(|(slot, caller)| {
                    let from = caller.map(|at| format!("  from {}", debugger.describe_address(at)));
                    let value = format!("{:04X}", debugger.element(slot));
                    Line::from(vec![
                        Span::styled(format!(" {:04X} ", slot.at.offset), theme::FAINT),
                        Span::styled(value, theme::changed_if(self.has_changed(slot))),
                        Span::styled(from.unwrap_or_default(), theme::NAME),
                    ])
                }))
            }
            Pane::Breakpoints => {
                let shown = debugger.breakpoint_lines().into_iter().skip(first).take(height);
                shown.map(|line| Line::from(format!(" {}", printable(&line, width)))).collect()
            }
        };
        if let Some(line) = selected.and_then(|row| lines.get_mut(row.checked_sub(first)?)) {
            line.style = theme::SELECTED;
        }
        lines
    }

    fn has_changed(&self, block: Block) -> bool {
        self.debugger.has_changed(Place::Memory(block))
    }

    fn value(&self, block: Block) -> Span<'static> {
        Span::styled(
            self.debugger.show(Place::Memory(block)),
            theme::changed_if(self.has_changed(block)),
        )
    }

    fn memory(&mut self, height: usize) -> Lines {
        let (columns, cursor) = (MEMORY_COLUMNS as u16, self.memory_cursor);
        let distance = cursor.offset.wrapping_sub(self.memory_top.offset);
        let last_row = (height.max(1) as u16 - 1).wrapping_mul(columns);
        let own_row = distance - distance % columns;
        if (distance as i16) < 0 {
            self.memory_top = self.memory_top.plus(own_row);
        } else if own_row > last_row {
            self.memory_top = self.memory_top.plus(own_row - last_row);
        }

        let line = |row: usize| {
            let start = self.memory_top.plus((row * MEMORY_COLUMNS) as u16);
            let mut line = Line::from(Span::styled(format!(" {:04X}", start.offset), theme::FAINT));
            let mut text = String::from(" ");
            for at in (0..columns).map(|column| start.plus(column)) {
                let byte = self.debugger.byte(at.linear());
                let style = match self.focus {
                    Pane::Memory if at == cursor => theme::SELECTED,
                    _ => theme::changed_if(self.has_changed(Block::single(at, 1))),
                };
                line.extend([Span::raw(" "), Span::styled(format!("{byte:02X}"), style)]);
                text.push(if byte < b' ' { '·' } else { cp437::to_char(byte) });
            }
            line + Span::styled(text, theme::LITERAL)
        };
        (0..height).map(line).collect()
    }

    pub(super) fn paint_screen(&self, area: Rect, buffer: &mut Buffer) {
        let grid = Grid::new(self.debugger.machine().vga(), area.width.into(), area.height.into());
        for (row, (y, cells)) in (area.top()..area.bottom()).zip(grid.lines()).enumerate() {
            for (column, (x, cell)) in (area.left()..area.right()).zip(cells).enumerate() {
                let shown = buffer[(x, y)].set_char(cell.character);
                shown
                    .set_fg(Color::from_u32(cell.foreground))
                    .set_bg(Color::from_u32(cell.background));
                if grid.cursor == Some((column, row)) {
                    shown.modifier = Modifier::UNDERLINED;
                }
            }
        }
    }
}

fn name(text: &str) -> Span<'static> {
    Span::styled(format!(" {:<NAME_WIDTH$} ", printable(text, 2 * NAME_WIDTH)), theme::NAME)
}
