//! `lab86 new`

use std::path::PathBuf;

use anyhow::{Context, Result};

use crate::frontend::messages;
use crate::host::{self, signals};

const SCENARIO: &str = include_str!("templates/scenario.toml");

#[derive(clap::Args)]
pub struct Args {
    /// Writes NAME.asm and NAME.toml
    name: PathBuf,
    /// A .com program in one segment [the default]
    #[arg(long, group = "kind")]
    com: bool,
    /// An .exe with code, data and stack segments
    #[arg(long, group = "kind")]
    exe: bool,
    /// A boot sector, which runs without DOS
    #[arg(long, group = "kind")]
    boot: bool,
}

pub fn execute(args: Args) -> Result<u8> {
    let (template, ending) = match args {
        Args { exe: true, .. } => (include_str!("templates/exe.asm"), "expect.exit = 0"),
        Args { boot: true, .. } => {
            (include_str!("templates/boot.asm"), "expect.stop = \"waiting\"")
        }
        _ => (include_str!("templates/com.asm"), "expect.exit = 0"),
    };
    let name = if engine::extension(&args.name) == "asm" {
        args.name.file_stem()
    } else {
        args.name.file_name()
    };
    let name = name
        .and_then(|name| name.to_str())
        .context("give the program a name, as in `lab86 new hello`")?;
    let source_name = format!("{name}.asm");
    let (source, scenario) =
        (args.name.with_file_name(&source_name), args.name.with_file_name(format!("{name}.toml")));
    let quoted_name = toml::Value::from(source_name).to_string();
    let scenario_text = SCENARIO.replace("{ending}", ending).replace("{program}", &quoted_name);
    let files = [(source.clone(), template), (scenario.clone(), &scenario_text)];
    signals::held_back(|| host::create_all(&files))?;
    let (source, scenario) = (source.display(), scenario.display());
    messages::say(&format!(
        "wrote {source} and {scenario}; try `lab86 {source}` and `lab86 test {scenario}`"
    ));
    Ok(0)
}
