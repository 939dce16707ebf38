//! `lab86 build`

use std::path::PathBuf;
use std::sync::Arc;

use anyhow::{Result, bail, ensure};
use assembler::{
    Assembled, Build, Dialect, Format, Kind, LinkFormat, Module, Options, SourceModel,
};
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
    /// Also write each line with its address and bytes, and the symbols; `-` is stdout
    #[arg(long, value_name = "FILE")]
    listing: Option<PathBuf>,
    #[command(flatten)]
    build: BuildOptions,
}

pub fn execute(args: Args) -> Result<u8> {
    let host = Host::default();
    let (inputs, options) = (session::locate_modules(&host, &args.files)?, args.build.resolve());
    let wanted = args.output.as_deref().map(engine::extension).unwrap_or_default();
    let (output, bytes, models, warnings) = match args.output {
        Some(output) if wanted == "obj" => {
            let (module, model) = make_object(&host, &inputs, &options)?;
            (output, module.bytes, vec![model], module.warnings)
        }
        output => {
            let build = make_program(&host, &inputs, &options, &wanted)?;
            let output = output.unwrap_or_else(|| session::output_path(&inputs[0], build.kind));
            (output, build.image, build.map.models().to_vec(), build.warnings)
        }
    };
    warnings.iter().for_each(|warning| messages::print(&warning.to_string()));
    let listing = args.listing.as_deref().map(|path| (path, Contents::Result));
    host.check_outputs([(output.as_path(), Contents::Program)].into_iter().chain(listing))?;
    signals::held_back(|| {
        host.write(&output, Contents::Program, &bytes)?;
        let text = || models.iter().map(|model| model.listing()).collect::<Vec<_>>().join("\n");
        listing.map_or(Ok(()), |(path, contents)| host.write(path, contents, text().as_bytes()))
    })?;
    messages::say(&format!("wrote {} ({} bytes)", output.display(), bytes.len()));
    Ok(0)
}

/// `wanted` is the output's extension.
fn make_program(host: &Host, inputs: &[PathBuf], options: &Options, wanted: &str) -> Result<Build> {
    let link_format = match wanted {
        "com" => LinkFormat::Com,
        "exe" => LinkFormat::Exe,
        _ => LinkFormat::Auto,
    };
    let build = session::build(host, inputs, options, link_format)?;
    if wanted == "exe" && build.kind == Kind::Com {
        let source =
            if build.dialect == Dialect::Nasm { "without `..start`" } else { "with `org 100h`" };
        messages::say(&format!(
            "warning: a source {source} makes a .com program, whatever it is named"
        ));
    }
    Ok(build)
}

fn make_object(
    host: &Host,
    inputs: &[PathBuf],
    options: &Options,
) -> Result<(Module, Arc<SourceModel>)> {
    ensure!(inputs.len() == 1, "an .obj is made from one source, and {} were named", inputs.len());
    let translation = assembler::translate(host, &inputs[0], Format::Object, options);
    match translation.result? {
        Assembled::Object(module) => Ok((module, translation.model)),
        Assembled::Flat(_) => bail!("{} cannot be made into an .obj", inputs[0].display()),
    }
}
