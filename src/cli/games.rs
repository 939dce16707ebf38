//! `lab86 games`

use std::path::PathBuf;

use anyhow::Result;

use crate::frontend::messages;
use crate::host::{self, signals};
use engine::games::{GAMES, Game, SOURCES};

#[derive(clap::Args)]
pub struct Args {
    /// Write the games' sources into this folder; nothing is overwritten
    #[arg(long, value_name = "DIR")]
    export: Option<PathBuf>,
}

pub fn execute(args: Args) -> Result<u8> {
    match args.export {
        Some(folder) => {
            let sources: Vec<_> =
                SOURCES.iter().map(|&(path, text)| (folder.join(path), text)).collect();
            signals::held_back(|| host::create_all(&sources))?;
            messages::say(&format!(
                "wrote {} files; try `lab86 {}`",
                sources.len(),
                sources[0].0.display()
            ));
        }
        None => {
            let line =
                |Game { name, summary, keys, .. }: &Game| format!("{name:8}{summary}: {keys}\n");
            host::write_stdout(GAMES.iter().map(line).collect::<String>().as_bytes())?;
            messages::say("play one with `lab86 run NAME`");
        }
    }
    Ok(0)
}
