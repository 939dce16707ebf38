//! `lab86 new`

use std::path::PathBuf;

use anyhow::{Context, Result};

use super::values;
use crate::frontend::messages;
use crate::host::{self, signals};
use assembler::Dialect;

const SCENARIO: &str = include_str!("templates/scenario.toml");

#[derive(clap::Args)]
pub struct Args {
    /// Writes NAME.asm and NAME.toml
    name: PathBuf,
    /// A .com program in one segment [the default for NASM and emu8086]
    #[arg(long, group = "kind")]
    com: bool,
    /// An .exe with code, data and stack segments [the default for MASM and TASM]
    #[arg(long, group = "kind")]
    exe: bool,
    /// A boot sector, which runs without DOS
    #[arg(long, group = "kind")]
    boot: bool,
    /// The assembler to write it for
    #[arg(long, value_name = "NAME", default_value = "nasm", ignore_case = true, value_parser = values::dialect())]
    dialect: Dialect,
}

macro_rules! templates {
    ($dialect:literal) => {
        [
            include_str!(concat!("templates/", $dialect, "/com.asm")),
            include_str!(concat!("templates/", $dialect, "/exe.asm")),
            include_str!(concat!("templates/", $dialect, "/boot.asm")),
        ]
    };
}

fn template(args: &Args) -> &'static str {
    let [com, exe, boot] = match args.dialect {
        Dialect::Nasm => templates!("nasm"),
        Dialect::Masm => templates!("masm"),
        Dialect::Tasm => templates!("tasm"),
        Dialect::Emu8086 => templates!("emu8086"),
    };
    match args {
        Args { com: true, .. } => com,
        Args { boot: true, .. } => boot,
        Args { exe: true, .. } | Args { dialect: Dialect::Masm | Dialect::Tasm, .. } => exe,
        _ => com,
    }
}

pub fn execute(args: Args) -> Result<u8> {
    let template = template(&args);
    let ending = if args.boot { "expect.stop = \"waiting\"" } else { "expect.exit = 0" };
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
