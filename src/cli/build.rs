//! `lab86 build`

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};

use super::options::NasmOptions;
use crate::frontend::{is_same_file, messages};
use crate::session;
use assembler::{Assembled, Diagnostic, Format, Kind, LinkFormat};

#[derive(clap::Args)]
pub struct Args {
    /// Sources, objects and libraries, in link order
    #[arg(value_name = "FILE", required = true)]
    files: Vec<PathBuf>,
    /// The .com, .exe, .img or .obj to write [default: beside the first file]
    #[arg(short, long, value_name = "OUT")]
    output: Option<PathBuf>,
    #[command(flatten)]
    nasm: NasmOptions,
}

pub fn execute(args: Args) -> Result<u8> {
    let (inputs, options) = (session::locate_modules(&args.files)?, args.nasm.toolchain());
    let wanted = args.output.as_deref().map(session::extension).unwrap_or_default();
    let link_format = match (wanted.as_str(), &args.output) {
        ("obj", Some(output)) => return write_object(&inputs, &options, output),
        ("com", _) => LinkFormat::Com,
        ("exe", _) => LinkFormat::Exe,
        _ => LinkFormat::Auto,
    };
    let build = session::build(&inputs, &options, link_format)?;
    if wanted == "exe" && build.kind == Kind::Com {
        messages::say(
            "warning: a source without `..start` makes a .com program, whatever it is named",
        );
    }
    let output = args.output.unwrap_or_else(|| session::output_path(&inputs[0], build.kind));
    let sources = build.map.files().iter().map(|file| file.path.clone());
    write(
        &output,
        &build.image,
        &build.warnings,
        &inputs.into_iter().chain(sources).collect::<Vec<_>>(),
    )
}

fn write_object(inputs: &[PathBuf], options: &assembler::Options, output: &Path) -> Result<u8> {
    ensure!(inputs.len() == 1, "an .obj is made from one source, and {} were named", inputs.len());
    match assembler::assemble(&nasm::HostFiles, &inputs[0], Format::Object, options)? {
        Assembled::Object(module) => write(output, &module.bytes, &module.warnings, inputs),
        Assembled::Flat(_) => bail!("{} cannot be made into an .obj", inputs[0].display()),
    }
}

fn write(output: &Path, bytes: &[u8], warnings: &[Diagnostic], inputs: &[PathBuf]) -> Result<u8> {
    warnings.iter().for_each(|warning| messages::print(&warning.to_string()));
    let name = output.display();
    ensure!(
        !inputs.iter().any(|input| is_same_file(input, output)),
        "{name} is one of the inputs; give -o another name"
    );
    fs::write(output, bytes).with_context(|| format!("cannot write {name}"))?;
    messages::say(&format!("wrote {name} ({} bytes)", bytes.len()));
    Ok(0)
}
