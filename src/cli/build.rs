//! `lab86 build`

use std::path::{Path, PathBuf};

use anyhow::{Result, bail, ensure};
use assembler::{Assembled, Diagnostic, Format, Kind, LinkFormat};
use engine::session;

use super::options::BuildOptions;
use crate::frontend::messages;
use crate::host::{Contents, Host, signals};

#[derive(clap::Args)]
pub struct Args {
    /// Sources, objects and libraries, in link order
    #[arg(value_name = "FILE", required = true)]
    files: Vec<PathBuf>,
    /// The .com, .exe, .img or .obj to write [default: beside the first file]
    #[arg(short, long, value_name = "OUT")]
    output: Option<PathBuf>,
    #[command(flatten)]
    build: BuildOptions,
}

pub fn execute(args: Args) -> Result<u8> {
    let host = Host::default();
    let (inputs, options) = (session::locate_modules(&host, &args.files)?, args.build.resolve());
    let wanted = args.output.as_deref().map(engine::extension).unwrap_or_default();
    let link_format = match (wanted.as_str(), &args.output) {
        ("obj", Some(output)) => return write_object(&host, &inputs, &options, output),
        ("com", _) => LinkFormat::Com,
        ("exe", _) => LinkFormat::Exe,
        _ => LinkFormat::Auto,
    };
    let build = session::build(&host, &inputs, &options, link_format)?;
    if wanted == "exe" && build.kind == Kind::Com {
        messages::say(
            "warning: a source without `..start` makes a .com program, whatever it is named",
        );
    }
    let output = args.output.unwrap_or_else(|| session::output_path(&inputs[0], build.kind));
    write(&host, &output, &build.image, &build.warnings)
}

fn write_object(
    host: &Host,
    inputs: &[PathBuf],
    options: &assembler::Options,
    output: &Path,
) -> Result<u8> {
    ensure!(inputs.len() == 1, "an .obj is made from one source, and {} were named", inputs.len());
    match assembler::assemble(host, &inputs[0], Format::Object, options)? {
        Assembled::Object(module) => write(host, output, &module.bytes, &module.warnings),
        Assembled::Flat(_) => bail!("{} cannot be made into an .obj", inputs[0].display()),
    }
}

fn write(host: &Host, output: &Path, bytes: &[u8], warnings: &[Diagnostic]) -> Result<u8> {
    warnings.iter().for_each(|warning| messages::print(&warning.to_string()));
    signals::held_back(|| host.write(output, Contents::Program, bytes))?;
    messages::say(&format!("wrote {} ({} bytes)", output.display(), bytes.len()));
    Ok(0)
}
