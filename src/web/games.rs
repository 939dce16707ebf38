//! The bundled games, as projects of their sources.

use std::path::Path;

use assembler::{Format, Options};
use engine::games::{GAMES, Game, SOURCES};
use serde::Serialize;
use tsify::{Ts, Tsify};
use wasm_bindgen::prelude::wasm_bindgen;

use crate::file::ProjectFile;
use crate::project::{Folder, Project};
use crate::{Answer, send, send_all};

#[derive(Serialize, Tsify)]
pub struct GameCard {
    pub name: &'static str,
    pub summary: &'static str,
    pub keys: &'static str,
}

#[wasm_bindgen]
pub fn games() -> Answer<Vec<Ts<GameCard>>> {
    send_all(GAMES.iter().map(|&Game { name, summary, keys, .. }| GameCard { name, summary, keys }))
}

/// With only the files that this game includes.
#[wasm_bindgen]
pub fn game(name: String) -> Answer<Ts<Project>> {
    let folder: Folder = SOURCES.iter().map(|&(path, text)| (path.into(), text.into())).collect();
    let main = format!("{name}.asm");
    let model =
        assembler::translate(&folder, Path::new(&main), Format::Auto, &Options::default()).model;
    let used = SOURCES.iter().filter(|(path, _)| model.find_file(Path::new(path)).is_some());
    let files = used.map(|&(path, text)| ProjectFile::new(path.into(), text.into())).collect();
    send(Ok(Project { name: format!("Tic-tac-toe: {name}"), main, files, ..Project::default() }))
}
