//! A link's fragment: `run`, `embed` and `dialect=NAME`, with `project=ZIP` or `source=TEXT`.

use anyhow::{Context, Result, ensure};
use base64::prelude::{BASE64_URL_SAFE_NO_PAD, Engine};
use engine::archive::{self, Limits};
use percent_encoding::percent_decode_str;
use serde::Serialize;
use tsify::{Ts, Tsify};
use wasm_bindgen::prelude::wasm_bindgen;

use crate::file::ProjectFile;
use crate::project::Project;
use crate::{Answer, packing, send, thrown};

const DAMAGED: &str = "the link is damaged, most likely cut short as it was copied; ask for it again, or for the project as a zip";

#[derive(Debug, Default, Serialize, Tsify)]
#[serde(rename_all = "camelCase")]
pub struct Link {
    pub project: Option<Project>,
    pub runs: bool,
    pub is_embedded: bool,
}

fn read(fragment: &str) -> Result<Link> {
    let (mut link, mut source, mut dialect) = (Link::default(), None::<String>, None);
    for part in fragment.trim_start_matches('#').split('&') {
        match (part.split_once('=').unwrap_or((part, "")), &mut source) {
            (("run", _), _) => link.runs = true,
            (("embed", _), _) => link.is_embedded = true,
            (("dialect", name), _) => dialect = Some(name.to_lowercase()),
            // Some encoders leave an ampersand as it is.
            (_, Some(text)) => *text += &format!("&{part}"),
            (("source", text), _) => source = Some(text.into()),
            (("project", code), _) => {
                // A full stop or a bracket from the sentence around a link is often copied with it.
                let zip = BASE64_URL_SAFE_NO_PAD
                    .decode(code.trim_end_matches(['.', ',', ')', '=']))
                    .ok()
                    .context(DAMAGED)?;
                let folder = archive::read(&zip, Limits::PROJECT).context(DAMAGED)?;
                link.project =
                    Some(packing::from_folder(folder, None).context("the link cannot be opened")?);
            }
            (("", ""), _) => {}
            _ => ensure!(
                link.project.is_some(),
                "the link has neither `project=` nor `source=` after its #; ask for it again"
            ),
        }
    }
    if let Some(text) = source {
        let file = ProjectFile::new("main.asm".into(), percent_decode_str(&text).collect());
        link.project = Some(Project {
            name: "From a link".into(),
            main: file.name.clone(),
            files: vec![file],
            ..Project::default()
        });
    }
    if let (Some(project), Some(dialect)) = (&mut link.project, dialect) {
        project.settings.dialect = dialect;
        project.settings.build_options().context("in the link")?;
    }
    Ok(link)
}

fn write(project: &Project) -> Result<String> {
    Ok(format!("project={}", BASE64_URL_SAFE_NO_PAD.encode(packing::to_zip(project)?)))
}

#[wasm_bindgen(js_name = readLink)]
pub fn read_link(fragment: &str) -> Answer<Ts<Link>> {
    send(read(fragment))
}

/// The part of a fragment that holds the project.
#[wasm_bindgen(js_name = writeLink)]
pub fn write_link(project: Ts<Project>) -> Answer<String> {
    write(&project.to_rust()?).map_err(thrown)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn source_of(fragment: &str) -> String {
        read(fragment).unwrap().project.unwrap().files[0].text.clone().unwrap()
    }

    #[test]
    fn a_source_keeps_its_plus_signs_and_ampersands() {
        assert_eq!(source_of("#run&source=mov%20al,[si+1]%0Adb%203&1"), "mov al,[si+1]\ndb 3&1");
        assert_eq!(source_of("#source=%3B%C3%A9&run"), ";é");
        assert!(read("#source=nop&run").unwrap().runs);
    }

    #[test]
    fn a_link_that_is_cut_anywhere_is_called_damaged() {
        let project = read("#source=nop").unwrap().project.unwrap();
        let whole = write(&project).unwrap();
        assert_eq!(read(&format!("{whole}).")).unwrap().project, Some(project));
        for length in "project=".len()..whole.len() - 4 {
            assert_eq!(read(&whole[..length]).unwrap_err().to_string(), DAMAGED, "{length}");
        }
    }
}
