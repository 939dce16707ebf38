//! `--record`: writes a run down as a scenario that replays it exactly.
//!
//! The machine is deterministic, so its settings and each input's step are all that a replay needs.

use std::fmt::Write;
use std::fs;
use std::io::{self, Read};
use std::path::{Component, Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};

use super::job::Options;
use crate::display::screenshot;
use crate::host::HostDrive;
use crate::session::{Ending, Program, Setup, Target, folder_of};
use machine::cpu::Model;
use machine::dos::MemoryDrive;
use machine::keys::SCRIPT_LIMIT;
use machine::{Capture, Input, KeySource, Machine};
use text::cp437;

const DISK_BYTES: u64 = 64 << 20;
/// What a replay may take beyond the recorded time, so that a changed program fails and does not hang.
const SPARE_SECONDS: u64 = 10;

pub struct Recording {
    path: PathBuf,
    /// The scenario, up to the case's input.
    head: String,
    /// A line for each event.
    events: String,
}

impl Recording {
    /// Also makes `setup` one that a test can repeat: what the program writes stays in memory.
    pub fn start(
        path: &Path,
        options: &Options,
        target: &Target,
        program: &Program,
        setup: &mut Setup,
    ) -> Result<Self> {
        let base = fs::canonicalize(folder_of(path))
            .with_context(|| format!("cannot write {}", path.display()))?;
        let relative = |path: &PathBuf| quote(&relative_to(&base, path));
        let mut head =
            String::from("# Recorded by `lab86 run --record`; `lab86 test` replays it.\n");
        let mut set = |key: &str, value: String| writeln!(head, "{key} = {value}");
        match target {
            Target::Game(game) => set("program", quote(&format!("game:{}", game.name)))?,
            Target::Files(files) => set("program", list(files.iter().map(relative)))?,
            Target::Shell(_) => bail!("--record needs a program; put the commands in a .bat file"),
        }
        if let Some(own_folder) = &program.folder {
            let host = HostDrive::new(options.dir.as_ref().unwrap_or(own_folder))?;
            setup.drive = Box::new(MemoryDrive::over(host).with_quota(DISK_BYTES));
            set("max_disk", DISK_BYTES.to_string())?;
        }
        setup.config.capture_before_clear = true;
        let (config, toolchain) = (&setup.config, &setup.toolchain);
        ensure!(
            options.stdin.as_ref().is_none_or(|path| path.is_file()),
            "--record needs --stdin to be a file, which the replay can read again"
        );
        let optional = [
            ("dir", options.dir.iter().map(relative).collect::<Vec<_>>()),
            ("include", toolchain.include_dirs.iter().map(relative).collect()),
            ("defines", toolchain.defines.iter().map(|it| quote(it)).collect()),
            ("args", setup.arguments.iter().map(|it| quote(it)).collect()),
            ("stdin.from", options.stdin.iter().map(relative).collect()),
            ("redirect_stdout", options.outputs.stdout.iter().map(|_| "true".into()).collect()),
        ];
        for (key, values) in optional.into_iter().filter(|(_, values)| !values.is_empty()) {
            set(key, list(values.into_iter()))?;
        }
        set("cpu", if config.model == Model::I8086 { "8086" } else { "386" }.into())?;
        set("speed", config.speed.to_string())?;
        set("date", quote(&config.start.to_string()))?;
        head += "capture = \"before-clear\"\n\n[[case]]\nname = \"as recorded\"\n";
        if let Some(keys) = &options.keys {
            writeln!(head, "keys = {}", quote(keys))?;
        }
        Ok(Self { path: path.to_owned(), head, events: String::new() })
    }

    pub fn note_input(&mut self, step: u64, input: Input) {
        self.note(
            step,
            &match input {
                Input::Key { key, pressed, character } => {
                    let character = character.map(|byte| format!(", character = 0x{byte:02X}"));
                    let action = if pressed { "down" } else { "up" };
                    format!("{action} = 0x{:02X}{}", key.0, character.unwrap_or_default())
                }
                Input::Mouse(it) => format!("mouse = [{}, {}, {}]", it.x, it.y, it.buttons),
            },
        );
    }

    pub fn note_keys(&mut self, step: u64, script: &str) {
        self.note(step, &format!("keys = {}", quote(script)));
    }

    fn note(&mut self, step: u64, event: &str) {
        self.events += &format!("  {{ at = {step}, {event} }},\n");
    }

    /// Writes the scenario, which expects the run to end as it did.
    pub fn finish(mut self, options: &Options, machine: &Machine, ending: &Ending) -> Result<()> {
        let mut text = std::mem::take(&mut self.head);
        let limits = options.config.limits;
        let max_time = match ending {
            Ending::Error(_) => bail!("a run that failed is not recorded"),
            Ending::Limit(_) => limits.time.unwrap_or_default().as_secs_f64(),
            _ => (machine.elapsed().as_secs() + SPARE_SECONDS) as f64,
        };
        writeln!(text, "max_time = \"{max_time}s\"\nmax_output = 0")?;
        if let Some(count) = limits.instructions {
            writeln!(text, "max_instructions = {count}")?;
        }
        writeln!(text, "expect.stop = \"{}\"", ending.name())?;
        match ending {
            Ending::Exit(code) => writeln!(text, "expect.exit = {code}")?,
            Ending::Closed => self.note(machine.now(), "close = true"),
            _ => {}
        }
        let screen = machine.screen(Capture::BeforeClear);
        let rows = screen.text().replace('\\', "\\\\").replace('"', "\\\"");
        writeln!(text, "expect.screen.equals = \"\"\"\n{rows}\"\"\"")?;
        if !screen.vga.registers.is_text() {
            let picture = self.path.with_extension("golden.png");
            fs::write(&picture, screenshot::encode(&screen.frame())?)?;
            let name = picture.file_name().unwrap_or_default().to_string_lossy();
            writeln!(text, "expect.golden.screenshot = {}", quote(&name))?;
        }
        if options.config.keys == KeySource::Live || !self.events.is_empty() {
            writeln!(text, "input = [\n{}]", self.events)?;
        }
        Ok(fs::write(&self.path, text)?)
    }
}

/// All that is piped to lab86, as a key script. A replay has its keys from the start, so the
/// recorded run must too.
pub fn piped_keys() -> Result<String> {
    let mut bytes = Vec::new();
    io::stdin().take(SCRIPT_LIMIT as u64 + 1).read_to_end(&mut bytes)?;
    ensure!(bytes.len() <= SCRIPT_LIMIT, "--record takes at most {SCRIPT_LIMIT} piped bytes");
    Ok(script_for(&bytes))
}

/// The key script that types these bytes as they stand.
pub fn script_for(bytes: &[u8]) -> String {
    cp437::decode(&text::typed(bytes)).replace('<', "<lt>").replace(['\r', '\n'], "<Enter>")
}

fn quote(text: &str) -> String {
    toml::Value::from(text).to_string()
}

/// One value stands for a list of one.
fn list(values: impl Iterator<Item = String>) -> String {
    match &values.collect::<Vec<_>>()[..] {
        [one] => one.clone(),
        all => format!("[{}]", all.join(", ")),
    }
}

/// `base` is canonical. A path on another drive stays absolute.
fn relative_to(base: &Path, path: &Path) -> String {
    let folder = if path.is_dir() { path } else { folder_of(path) };
    let name = path.file_name().filter(|_| !path.is_dir()).unwrap_or_default();
    let path = fs::canonicalize(folder).map_or(path.to_owned(), |folder| folder.join(name));
    let shared = base.components().zip(path.components()).take_while(|(a, b)| a == b).count();
    if shared == 0 {
        return path.display().to_string();
    }
    let up = base.components().skip(shared).map(|_| Component::ParentDir);
    let parts = up.chain(path.components().skip(shared));
    let parts: Vec<_> = parts.map(|part| part.as_os_str().to_string_lossy()).collect();
    if parts.is_empty() { ".".into() } else { parts.join("/") }
}

#[cfg(test)]
mod tests {
    use machine::keys::Script;

    #[test]
    fn a_script_for_a_text_types_that_text() {
        let text = b"a<b\r\n\r\r\n\t\x1B\x82 \xC3\xA9\xE2\x82\xAC\xFF";
        assert_eq!(Script::parse(&super::script_for(text)).unwrap(), Script::literal(text));
    }
}
