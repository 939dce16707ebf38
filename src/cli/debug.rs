//! `lab86 debug`.

use std::io::{self, IsTerminal};
use std::path::PathBuf;

use anyhow::{Result, ensure};

use super::options::{MachineOptions, NasmOptions};
use crate::debugger::{Debugger, Launch, tui};
use crate::frontend::signals;
use machine::KeySource;

#[derive(clap::Args)]
pub struct Args {
    /// A program, the modules of one, or a bundled game's name
    #[arg(value_name = "FILE", required = true)]
    files: Vec<PathBuf>,
    /// The program's own arguments
    #[arg(last = true, value_name = "ARGS")]
    arguments: Vec<String>,
    /// Also show the program's screen in a window, which takes keys and the mouse
    #[arg(long)]
    window: bool,
    /// Type these keys, as in 'abc<Enter><Up><Ctrl+C><wait 1s><click 320,100>'
    #[arg(long, value_name = "TEXT", allow_hyphen_values = true)]
    keys: Option<String>,
    /// The folder that is drive C: [default: the program's]
    #[arg(long, value_name = "D")]
    dir: Option<PathBuf>,
    /// Stop at findings [the default when debugging source]
    #[arg(long, overrides_with = "no_check")]
    check: bool,
    /// Do not stop at findings
    #[arg(long)]
    no_check: bool,
    #[command(flatten)]
    machine: MachineOptions,
    #[command(flatten)]
    nasm: NasmOptions,
}

pub fn execute(args: Args) -> Result<u8> {
    let debugger = Debugger::launch(&Launch {
        files: args.files,
        arguments: args.arguments,
        keys: args.keys,
        dir: args.dir,
        check: (args.check || args.no_check).then_some(args.check),
        config: args.machine.config(KeySource::Live),
        toolchain: args.nasm.toolchain(),
    })?;
    ensure!(
        io::stdout().is_terminal(),
        "the debugger needs a terminal, and stdout is not one; editors and scripts use `lab86 dap`"
    );
    let options = tui::Options { has_window: args.window, is_paced: args.machine.is_paced() };
    signals::catch();
    let result = tui::run(debugger, options, signals::was_caught);
    signals::end_if_caught();
    result.map(|()| 0)
}
