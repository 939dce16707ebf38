//! The editor's questions, about the project as it was last sent.

mod help;

use std::path::{Path, PathBuf};

use assembler::editor::{self, Analysis, Position, Role, Severity, TextRange};
use serde::Serialize;
use tsify::{Ts, Tsify};
use wasm_bindgen::prelude::wasm_bindgen;

use crate::file::ProjectFile;
use crate::problem::{Extent, Line, Problem, Repair};
use crate::project::{Folder, Settings};
use crate::{Answer, check, choose, receive_all, send, thrown};

/// More than anyone reads, and few enough to draw at every keystroke.
const MAX_PROBLEMS: usize = 100;
const SHOWN_BYTES: usize = 6;

/// What looking at a file makes of the project.
#[derive(Serialize, Tsify)]
pub struct Focus {
    /// The file that runs.
    pub main: String,
    /// The source whose analysis covers the file.
    pub root: Option<String>,
}

#[derive(Default, Serialize, Tsify)]
#[serde(rename_all = "camelCase")]
pub struct Analysed {
    pub dialect: Option<String>,
    pub problems: Vec<Problem>,
    /// Four numbers for each: its line, column, length and index into `roles`.
    #[tsify(type = "Uint8Array<ArrayBuffer>")]
    pub colours: serde_bytes::ByteBuf,
    #[tsify(type = "string[]")]
    pub roles: Vec<Role>,
    /// Lines from 0, each with its address and bytes.
    pub listing: Vec<(u32, String)>,
}

#[wasm_bindgen]
#[derive(Default)]
pub struct Analyst {
    folder: Folder,
    analysis: Option<Analysis>,
    active: PathBuf,
}

fn name_of(path: &Path) -> String {
    path.to_string_lossy().into_owned()
}

impl From<TextRange> for Extent {
    fn from(TextRange { start, end }: TextRange) -> Self {
        let pair = |Position { line, column }| (line, column);
        Self { start: pair(start), end: pair(end) }
    }
}

impl From<&editor::Location> for Line {
    fn from(location: &editor::Location) -> Self {
        Self { file: name_of(&location.path), line: location.range.start.line + 1 }
    }
}

impl From<editor::Problem> for Problem {
    fn from(problem: editor::Problem) -> Self {
        let path = &problem.location.path;
        let local = problem
            .quick_fixes
            .into_iter()
            .filter(|fix| fix.edits.iter().all(|edit| edit.path == *path));
        let repair = |fix: editor::QuickFix| Repair {
            title: fix.title,
            edits: fix.edits.into_iter().map(|edit| (edit.range.into(), edit.text)).collect(),
        };
        Self {
            kind: if problem.severity == Severity::Error { "error" } else { "warning" },
            at: Some((&problem.location).into()),
            extent: Some(problem.location.range.into()),
            repairs: local.map(repair).collect(),
            related: problem
                .notes
                .iter()
                .map(|note| (note.message.clone(), (&note.location).into()))
                .collect(),
            message: problem.message,
            fix: problem.fix,
        }
    }
}

fn listed(line: editor::LineBytes) -> (u32, String) {
    let bytes: String =
        line.bytes.iter().take(SHOWN_BYTES).map(|byte| format!("{byte:02X}")).collect();
    let more = if line.length as usize > SHOWN_BYTES.min(line.bytes.len()) { "…" } else { "" };
    (line.line, format!("{:04X} {bytes}{more}", line.address))
}

#[wasm_bindgen]
impl Analyst {
    #[wasm_bindgen(constructor)]
    pub fn new() -> Self {
        Self::default()
    }

    /// `names` are all the project's files, and `changed` those that differ from what was sent before.
    pub fn update(&mut self, names: Vec<String>, changed: Vec<Ts<ProjectFile>>) -> Answer<()> {
        let mut old = std::mem::take(&mut self.folder);
        self.folder = names.iter().filter_map(|name| old.remove_entry(Path::new(name))).collect();
        self.folder.extend(
            receive_all(&changed)?.iter().map(|file| (PathBuf::from(&file.name), file.contents())),
        );
        Ok(())
    }

    /// The file in view is the one to run, unless it is a part of `main` or cannot run.
    pub fn focus(&self, main: &str, active: &str, settings: Ts<Settings>) -> Answer<Ts<Focus>> {
        let options = settings.to_rust()?.build_options().map_err(thrown)?;
        let (main, root) =
            choose::focus(&self.folder, Path::new(main), Path::new(active), &options);
        send(Ok(Focus { main: name_of(&main), root: root.as_deref().map(name_of) }))
    }

    pub fn analyse(
        &mut self,
        root: Option<String>,
        active: &str,
        settings: Ts<Settings>,
        lists: bool,
    ) -> Answer<Ts<Analysed>> {
        let options = settings.to_rust()?.build_options().map_err(thrown)?;
        self.active = active.into();
        self.analysis = root.map(|root| Analysis::new(&self.folder, Path::new(&root), &options));
        let mut analysed = Analysed {
            problems: Vec::from_iter(check::problem(&self.folder, &self.active)),
            ..Analysed::default()
        };
        if let Some(analysis) = &self.analysis {
            analysed.dialect = Some(analysis.dialect().to_string());
            analysed
                .problems
                .extend(analysis.problems().into_iter().take(MAX_PROBLEMS).map(Problem::from));
            for colour in analysis.colours(&self.active) {
                let role =
                    analysed.roles.iter().position(|&role| role == colour.role).unwrap_or_else(
                        || {
                            analysed.roles.push(colour.role);
                            analysed.roles.len() - 1
                        },
                    );
                analysed.colours.extend(
                    [colour.line, colour.column, colour.length, role as u32]
                        .map(u32::to_le_bytes)
                        .as_flattened(),
                );
            }
            if lists {
                analysed.listing =
                    analysis.line_bytes(&self.active).into_iter().map(listed).collect();
            }
        }
        send(Ok(analysed))
    }
}
