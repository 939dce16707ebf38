//! What each key does. A motion's key in capitals makes the same motion backwards.

use anyhow::{Context, Result};
use crossterm::event::{KeyCode, KeyEvent, KeyModifiers};

use super::panes::MEMORY_COLUMNS;
use super::{App, Pane, Tone};
use crate::display::terminal_keys;
use engine::debugger::split_word;
use engine::debugger::{Breakpoint, Trigger};
use engine::debugger::{Direction, Goal, Stride};
use machine::memory::Far;

const PAGE: isize = 12;
/// How many keys may wait for a step to end.
const MAX_TYPED_AHEAD: usize = 64;

/// A key, and what it does.
pub type Hint = (&'static str, &'static str);

pub const MOTIONS: &[Hint] = &[
    ("s", "into"),
    ("n", "over"),
    ("o", "out"),
    ("i", "instr"),
    ("c", "continue"),
    ("r", "to cursor"),
    ("Shift", "backwards"),
    ("?", "help"),
];
pub const ACTIONS: &[Hint] = &[
    ("b", "break"),
    ("w", "watch"),
    ("W", "who wrote"),
    ("e", "edit"),
    ("v", "screen"),
    ("Tab", "pane"),
    (":", "command"),
    ("q", "quit"),
    ("x", "radix"),
    ("z", "restart"),
    ("k", "keys"),
    ("m", "memory"),
    ("d", "disassembly"),
    ("f", "file"),
];
pub const HELP: &str = "\
s n o i   step into, over, out, one instruction (also F11, F10, Shift+F11)
c r       continue (F5), run to the cursor; Ctrl+C pauses
S N O I C R   the same, backwards
b B       set or clear a breakpoint (F9), set one with a condition
w W e m   watch, who last wrote, edit, show in memory: the selected thing
Tab Up Down PgUp PgDn Home End   choose a pane, and move in it
d f .     disassembly or source, the next file, back to the current line
x z       the radix of variables, build and start again (a save does too)
v k p q   the program's whole screen, type keys for it, print, quit";

impl App {
    /// Gives a key to whoever it is for.
    pub(super) fn route(&mut self, key: KeyEvent) {
        // Terminals send Ctrl+] as Ctrl+5.
        let is_break = key.modifiers.contains(KeyModifiers::CONTROL)
            && matches!(key.code, KeyCode::Char('c' | ']' | '5'));
        if is_break {
            self.prompt = None;
            self.pause();
        } else if self.keys_go_to_program() {
            let inputs = terminal_keys::keystroke(key).into_iter().flat_map(|key| key.inputs());
            inputs.for_each(|input| self.debugger.input(input));
        } else if !self.debugger.is_moving() && self.typed_ahead.is_empty() {
            self.press(key);
        } else if key.code == KeyCode::Esc {
            self.pause();
        } else if self.typed_ahead.len() < MAX_TYPED_AHEAD {
            self.typed_ahead.push_back(key);
        }
    }

    pub(super) fn press(&mut self, key: KeyEvent) {
        let result = match self.prompt.take() {
            Some(text) => self.edit_prompt(text, key),
            None if std::mem::take(&mut self.shows_help) => Ok(()),
            None => self.act(key),
        };
        if let Err(error) = result {
            self.message = (format!("{error:#}"), Tone::Alarm);
        }
    }

    fn act(&mut self, key: KeyEvent) -> Result<()> {
        let is_shifted = key.modifiers.contains(KeyModifiers::SHIFT);
        match key.code {
            _ if key.modifiers.intersects(KeyModifiers::CONTROL | KeyModifiers::ALT) => {}
            KeyCode::Char(letter) => return self.act_on_letter(letter),
            KeyCode::F(5) => return self.act_on_letter('c'),
            KeyCode::F(9) => return self.act_on_letter('b'),
            KeyCode::F(10) => return self.act_on_letter('n'),
            KeyCode::F(11) => return self.act_on_letter(if is_shifted { 'o' } else { 's' }),
            KeyCode::F(1) => self.shows_help = true,
            KeyCode::Up => self.move_cursor(-1),
            KeyCode::Down => self.move_cursor(1),
            KeyCode::PageUp => self.move_cursor(-PAGE),
            KeyCode::PageDown => self.move_cursor(PAGE),
            KeyCode::Home => self.move_cursor(isize::MIN),
            KeyCode::End => self.move_cursor(isize::MAX),
            KeyCode::Left => self.move_sideways(-1),
            KeyCode::Right => self.move_sideways(1),
            KeyCode::Tab => self.move_focus(1),
            KeyCode::BackTab => self.move_focus(Pane::ALL.len() - 1),
            KeyCode::Delete if self.focus == Pane::Breakpoints => return self.toggle_breakpoint(),
            KeyCode::Esc => {
                (self.focus, self.shows_whole_screen) = (Pane::Code, false);
                self.say("");
            }
            _ => {}
        }
        Ok(())
    }

    fn act_on_letter(&mut self, letter: char) -> Result<()> {
        let direction =
            if letter.is_uppercase() { Direction::Backward } else { Direction::Forward };
        let stride =
            if self.listing.prefers_disassembly { Stride::Instruction } else { Stride::Line };
        match letter {
            's' | 'S' => self.begin(direction, Goal::Into(stride)),
            'n' | 'N' => self.begin(direction, Goal::Over(stride)),
            'i' | 'I' => self.begin(direction, Goal::Into(Stride::Instruction)),
            'o' | 'O' => self.begin(direction, Goal::Out),
            'c' | 'C' => self.begin(direction, Goal::Continue),
            'r' | 'R' => self.begin(direction, Goal::Reach(self.listing.target(&self.debugger)?.1)),
            'b' => self.toggle_breakpoint()?,
            'B' => self.ask(format!("break {} if ", self.listing.target(&self.debugger)?.0)),
            'w' => self.ask(format!("watch {}", self.selection().unwrap_or_default())),
            'W' => self.ask(format!("who {}", self.selection().unwrap_or_default())),
            'm' => self.ask(format!("memory {}", self.selection().unwrap_or_default())),
            'e' => self.ask(self.selection().map_or("set ".into(), |it| format!("set {it} = "))),
            'k' => self.ask("keys ".into()),
            'p' => self.ask("print ".into()),
            ':' => self.ask(String::new()),
            'd' => self.listing.toggle_disassembly(&self.debugger),
            'f' => self.listing.next_file(&self.debugger),
            '.' => self.follow(),
            'x' => {
                self.debugger.set_radix(self.debugger.radix().next());
                self.say("");
            }
            'z' => self.restart("started again"),
            'v' => self.shows_whole_screen ^= true,
            '?' => self.shows_help = true,
            'q' => self.is_done = true,
            _ => {}
        }
        Ok(())
    }

    fn begin(&mut self, direction: Direction, goal: Goal) {
        self.set_out(matches!(goal, Goal::Continue | Goal::Reach(_)));
        self.debugger.begin(direction, goal);
    }

    fn ask(&mut self, start: String) {
        self.prompt = Some(start);
    }

    fn edit_prompt(&mut self, mut text: String, key: KeyEvent) -> Result<()> {
        let has_ctrl = key.modifiers == KeyModifiers::CONTROL;
        match key.code {
            KeyCode::Enter => return self.run_command(&text),
            KeyCode::Esc => return Ok(()),
            KeyCode::Backspace => _ = text.pop(),
            KeyCode::Char('u') if has_ctrl => text.clear(),
            KeyCode::Char(character) if !has_ctrl => text.push(character),
            _ => {}
        }
        self.prompt = Some(text);
        Ok(())
    }

    fn run_command(&mut self, line: &str) -> Result<()> {
        match split_word(line) {
            ("", _) => {}
            ("quit", "") => self.is_done = true,
            ("restart", "") => self.restart("started again"),
            ("help", "") => self.shows_help = true,
            ("screen", "") => self.shows_whole_screen = true,
            ("memory", address) => {
                let at = self.debugger.block(address)?.at;
                (self.memory_top, self.memory_cursor, self.focus) = (at, at, Pane::Memory);
            }
            (word, _) => {
                let position = self.debugger.position();
                let answer = self.debugger.command(line)?;
                if self.debugger.is_moving() {
                    self.set_out(matches!(word, "continue" | "to"));
                } else if self.debugger.position() != position {
                    self.follow();
                }
                self.say(answer);
            }
        }
        Ok(())
    }

    pub(super) fn toggle_breakpoint(&mut self) -> Result<()> {
        if self.focus == Pane::Breakpoints {
            let id = self.debugger.breakpoints().get(self.row).context("none is selected")?.id;
            self.debugger.remove_breakpoints(|point| point.id == id);
            self.move_cursor(0);
            return Ok(());
        }
        let (name, addresses) = self.listing.target(&self.debugger)?;
        if self
            .debugger
            .remove_breakpoints(|point| addresses.iter().any(|&address| point.is_at(address)))
        {
            self.say(format!("cleared the breakpoint at {name}"));
        } else {
            let id =
                self.debugger.add_breakpoint(Breakpoint::new(&name, Trigger::Code(addresses)))?;
            self.say(format!("set {id}: {name}"));
        }
        Ok(())
    }

    /// The selected memory, as an expression.
    fn selection(&self) -> Option<String> {
        let spell = |size, at: Far| format!("{size} [{at}]");
        match self.focus {
            Pane::Variables => self.variable_rows().into_iter().nth(self.row).map(|(name, _)| name),
            Pane::Stack => {
                self.debugger.stack().nth(self.row).map(|(slot, _)| spell("word", slot.at))
            }
            Pane::Memory => Some(spell("byte", self.memory_cursor)),
            _ => None,
        }
    }

    fn move_focus(&mut self, places: usize) {
        self.focus_on(Pane::ALL[(self.focus as usize + places) % Pane::ALL.len()]);
    }

    pub(super) fn focus_on(&mut self, pane: Pane) {
        if std::mem::replace(&mut self.focus, pane) != pane {
            self.row = 0;
        }
    }

    fn move_sideways(&mut self, places: i16) {
        match self.focus {
            Pane::Memory => self.memory_cursor = self.memory_cursor.plus(places as u16),
            _ => self.listing.scroll_sideways(places.into()),
        }
    }

    pub(super) fn move_cursor(&mut self, rows: isize) {
        let debugger = &self.debugger;
        let count = match self.focus {
            Pane::Code => return self.listing.move_cursor(debugger, rows),
            Pane::Memory => {
                let bytes = rows.saturating_mul(MEMORY_COLUMNS as isize).clamp(-0xFFFF, 0xFFFF);
                let offset = (self.memory_cursor.offset as isize + bytes).clamp(0, 0xFFFF);
                self.memory_cursor.offset = offset as u16;
                return;
            }
            Pane::Calls => debugger.activations().count(),
            Pane::Variables => self.variable_rows().len(),
            Pane::Stack => debugger.stack().count(),
            Pane::Breakpoints => debugger.breakpoints().len(),
        };
        self.row = self.row.saturating_add_signed(rows).min(count.saturating_sub(1));
        if self.focus == Pane::Calls
            && let Some(activation) = debugger.activations().nth(self.row)
        {
            self.listing.show(debugger, activation.at);
        }
    }
}
