//! `lab86 shell`

use anyhow::Result;

use super::options::RunOptions;
use crate::frontend::{self, Job};
use crate::host::Host;
use engine::session::Target;

#[derive(clap::Args)]
pub struct Args {
    /// Run this command, and leave after the last
    #[arg(short = 'c', value_name = "CMD")]
    commands: Vec<String>,
    #[command(flatten)]
    options: RunOptions,
}

pub fn execute(args: Args) -> Result<u8> {
    let wishes = args.options.resolve(Target::Shell(args.commands));
    Ok(frontend::run(Job::new(Host::default(), wishes)?))
}
