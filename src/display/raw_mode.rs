//! Takes over the terminal, and gives it back however lab86 leaves.

use std::io::{self, IsTerminal};
use std::sync::Once;
use std::sync::atomic::{AtomicBool, Ordering};

use anyhow::{Context, Result, ensure};
use crossterm::event::{DisableMouseCapture, EnableMouseCapture};
use crossterm::terminal::{
    self, DisableLineWrap, EnableLineWrap, EnterAlternateScreen, LeaveAlternateScreen,
};
use crossterm::{cursor, execute, style};

static IS_TAKEN: AtomicBool = AtomicBool::new(false);
static PANIC_HOOK: Once = Once::new();

/// Raw keys, the mouse and the alternate screen, for as long as this lives.
pub struct RawMode(());

impl RawMode {
    pub fn enter() -> Result<Self> {
        ensure!(io::stdout().is_terminal(), "stdout is not a terminal; try --headless");
        // A panic's message is printed before anything is dropped, and would go with the alternate screen.
        PANIC_HOOK.call_once(|| {
            let report = std::panic::take_hook();
            std::panic::set_hook(Box::new(move |panic| {
                restore();
                report(panic);
            }));
        });
        terminal::enable_raw_mode().context("cannot read keys from the terminal")?;
        IS_TAKEN.store(true, Ordering::SeqCst);
        let taken = Self(());
        execute!(
            io::stdout(),
            EnterAlternateScreen,
            DisableLineWrap,
            EnableMouseCapture,
            cursor::Hide
        )?;
        Ok(taken)
    }
}

impl Drop for RawMode {
    fn drop(&mut self) {
        restore();
    }
}

/// A terminal that has hung up needs no restoring, so failures are passed over.
fn restore() {
    if IS_TAKEN.swap(false, Ordering::SeqCst) {
        let plain = style::SetAttribute(style::Attribute::Reset);
        _ = execute!(
            io::stdout(),
            plain,
            DisableMouseCapture,
            EnableLineWrap,
            LeaveAlternateScreen,
            cursor::Show
        );
        _ = terminal::disable_raw_mode();
    }
}
