//! `lab86 trace-diff`

use std::io::BufReader;
use std::path::PathBuf;

use anyhow::{Context, Result};

use crate::host::{self, Host};
use engine::trace;

const DIFFERENT: u8 = 1;

#[derive(clap::Args)]
pub struct Args {
    /// A trace, as text or JSON lines
    #[arg(value_name = "A")]
    one: PathBuf,
    /// The trace to compare it with
    #[arg(value_name = "B")]
    other: PathBuf,
    /// How many lines to show before and after
    #[arg(short = 'C', long, value_name = "N", default_value = "5")]
    context: u16,
}

pub fn execute(args: Args) -> Result<u8> {
    let paths = [args.one.as_path(), args.other.as_path()];
    let [one, other] = paths.map(|path| {
        let file =
            Host::default().open(path).with_context(|| format!("cannot read {}", path.display()));
        file.map(|file| (path, BufReader::new(file)))
    });
    let Some(difference) = trace::first_difference([one?, other?], args.context.into())? else {
        host::write_stdout(b"the traces are the same\n")?;
        return Ok(0);
    };
    let mut lines = vec![format!("the traces part at record {}", difference.agreed + 1)];
    lines.extend(difference.before.iter().map(|line| format!("  {line}")));
    for ((path, after), sign) in paths.iter().zip(&difference.after).zip(["-", "+"]) {
        let end = if after.is_empty() { " ends here" } else { "" };
        lines.push(format!("{} {}{end}", sign.repeat(3), path.display()));
        lines.extend(after.iter().map(|line| format!("{sign} {line}")));
    }
    host::write_stdout(text::safe_lines(&(lines.join("\n") + "\n")).as_bytes())?;
    Ok(DIFFERENT)
}
