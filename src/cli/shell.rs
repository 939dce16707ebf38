//! `lab86 shell`

use anyhow::Result;

use super::options::RunOptions;
use crate::frontend::{self, Job};
use crate::session::Target;

#[derive(clap::Args)]
pub struct Args {
    /// Run this command, and leave after the last
    #[arg(short = 'c', value_name = "CMD")]
    commands: Vec<String>,
    #[command(flatten)]
    options: RunOptions,
}

pub fn execute(args: Args) -> Result<u8> {
    let job = Job::new(args.options.resolve(), Target::Shell(args.commands), Vec::new());
    job.check_outputs()?;
    Ok(frontend::run(job))
}
