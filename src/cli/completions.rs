//! `lab86 completions`

use anyhow::Result;
use clap::CommandFactory;

use crate::host;

#[derive(clap::Args)]
pub struct Args {
    shell: clap_complete::Shell,
}

pub fn execute(args: Args) -> Result<u8> {
    let mut script = Vec::new();
    clap_complete::generate(args.shell, &mut super::Cli::command(), "lab86", &mut script);
    host::write_stdout(&script)?;
    Ok(0)
}
