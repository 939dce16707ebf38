//! A project from the files that a user brings, and as a zip or a program to take away.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};
use assembler::LinkFormat;
use engine::archive::{self, Limits};
use engine::{extension, session};
use serde::{Deserialize, Serialize};
use serde_bytes::ByteBuf;
use tsify::{Ts, Tsify};
use wasm_bindgen::prelude::wasm_bindgen;

use crate::file::ProjectFile;
use crate::project::{Folder, Project, Settings};
use crate::{Answer, choose, receive_all, send};

/// In a project's zip, beside its files.
const MANIFEST: &str = "lab86-project.json";
const VERSION: u32 = 1;

#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
struct Manifest {
    version: u32,
    name: String,
    main: String,
    settings: Settings,
}

/// A file on its way in or out.
#[derive(Serialize, Deserialize, Tsify)]
pub struct Parcel {
    /// With `/` between folders.
    pub name: String,
    #[tsify(type = "Uint8Array<ArrayBuffer>")]
    pub bytes: ByteBuf,
}

#[derive(Serialize, Tsify)]
pub struct ProjectLimits {
    pub files: usize,
    pub bytes: u64,
}

pub fn to_zip(project: &Project) -> Result<Vec<u8>> {
    let Project { name, main, settings, files } = project;
    let manifest = Manifest {
        version: VERSION,
        name: name.clone(),
        main: main.clone(),
        settings: settings.clone(),
    };
    let files = files
        .iter()
        .filter(|file| file.name != MANIFEST)
        .map(|file| (file.name.as_str(), file.contents()));
    archive::write(files.chain([(MANIFEST, serde_json::to_vec(&manifest)?)]))
}

/// What Git, an editor or macOS has left among the user's files.
fn is_litter(path: &Path) -> bool {
    path.iter().any(|part| part.as_encoded_bytes().starts_with(b".") || part == "__MACOSX")
}

/// The folder that holds every file, if one does.
fn wrapper(folder: &Folder) -> Option<PathBuf> {
    let top = Path::new(folder.keys().next()?.iter().next()?);
    folder.keys().all(|path| path != top && path.starts_with(top)).then(|| top.to_owned())
}

fn stem(path: &Path) -> String {
    path.file_stem().unwrap_or_default().to_string_lossy().into_owned()
}

/// Its `main` is empty if no file can run.
pub fn from_folder(mut folder: Folder, mut name: Option<String>) -> Result<Project> {
    folder.retain(|path, _| !is_litter(path));
    while let Some(top) = wrapper(&folder) {
        folder = folder
            .into_iter()
            .map(|(path, bytes)| (path.iter().skip(1).collect(), bytes))
            .collect();
        name.get_or_insert_with(|| top.to_string_lossy().into_owned());
    }
    let manifest = folder
        .remove(Path::new(MANIFEST))
        .map(|json| serde_json::from_str(&text::decode(&text::normalise(&json))));
    let manifest: Manifest = manifest
        .transpose()
        .with_context(|| format!("{MANIFEST} is damaged; mend or delete it"))?
        .unwrap_or_default();
    ensure!(manifest.version <= VERSION, "it was made by a later lab86; open it with that one");
    ensure!(
        !folder.is_empty(),
        "there is no file to open; names that start with a dot are left out"
    );
    let named = Some(PathBuf::from(manifest.main)).filter(|main| folder.contains_key(main));
    let main = named.or_else(|| choose::main_file(&folder)).unwrap_or_default();
    let file =
        |(path, bytes): (PathBuf, _)| ProjectFile::new(path.to_string_lossy().into_owned(), bytes);
    Ok(Project {
        name: Some(manifest.name)
            .filter(|name| !name.is_empty())
            .or(name)
            .unwrap_or_else(|| stem(&main)),
        main: main.to_string_lossy().into_owned(),
        files: folder.into_iter().map(file).collect(),
        settings: manifest.settings,
    })
}

fn from_parcels(parcels: Vec<Parcel>) -> Result<Project> {
    let (mut folder, mut name, is_alone) = (Folder::new(), None, parcels.len() == 1);
    for Parcel { name: path, bytes } in parcels {
        let path = PathBuf::from(path);
        match extension(&path).as_str() {
            "zip" if is_alone => {
                folder = archive::read(&bytes, Limits::PROJECT)
                    .with_context(|| path.display().to_string())?;
                name = Some(stem(&path));
            }
            "rar" | "7z" | "gz" | "tgz" | "tar" if is_alone => {
                bail!("{} is not a zip; unpack it, and bring its folder", path.display())
            }
            _ => ensure!(
                folder.insert(path.clone(), bytes.into_vec()).is_none(),
                "two files are called {}",
                path.display()
            ),
        }
    }
    from_folder(folder, name)
}

fn built(project: &Project) -> Result<Parcel> {
    let (folder, main) = (project.folder(), Path::new(&project.main));
    let modules = project.modules(&folder)?;
    let (path, bytes) = if choose::is_source(main) {
        let build = session::build(
            &folder,
            &modules,
            &project.settings.build_options()?,
            LinkFormat::Auto,
        )?;
        (session::output_path(main, build.kind), build.image)
    } else {
        (main.to_owned(), folder[main].clone())
    };
    Ok(Parcel {
        name: path.file_name().unwrap_or_default().to_string_lossy().into_owned(),
        bytes: bytes.into(),
    })
}

/// A zip that comes alone is unpacked.
#[wasm_bindgen]
pub fn unpack(parcels: Vec<Ts<Parcel>>) -> Answer<Ts<Project>> {
    send(from_parcels(receive_all(&parcels)?))
}

/// For the page to refuse a folder before reading it.
#[wasm_bindgen(js_name = projectLimits)]
pub fn project_limits() -> Answer<Ts<ProjectLimits>> {
    send(Ok(ProjectLimits { files: Limits::PROJECT.entries, bytes: Limits::PROJECT.bytes }))
}

#[wasm_bindgen]
pub fn pack(project: Ts<Project>) -> Answer<Ts<Parcel>> {
    let project = project.to_rust()?;
    send(
        to_zip(&project)
            .map(|zip| Parcel { name: format!("{}.zip", project.name), bytes: zip.into() }),
    )
}

#[wasm_bindgen(js_name = packFile)]
pub fn pack_file(file: Ts<ProjectFile>) -> Answer<Ts<Parcel>> {
    let file = file.to_rust()?;
    send(Ok(Parcel {
        bytes: file.contents().into(),
        name: file.name.rsplit('/').next().unwrap_or_default().into(),
    }))
}

#[wasm_bindgen]
pub fn build(project: Ts<Project>) -> Answer<Ts<Parcel>> {
    send(built(&project.to_rust()?))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn zipped(name: &str, files: &[(&str, &str)]) -> Vec<Parcel> {
        vec![Parcel {
            name: name.into(),
            bytes: archive::write(files.iter().copied()).unwrap().into(),
        }]
    }

    #[test]
    fn a_zip_from_macos_loses_its_wrapper_and_its_litter() {
        let files = [
            ("lab/src/p.asm", "ret"),
            ("lab/io.inc", ""),
            ("lab/.DS_Store", ""),
            ("__MACOSX/lab/._io.inc", ""),
        ];
        let project = from_parcels(zipped("Week 3.zip", &files)).unwrap();
        let names: Vec<_> = project.files.iter().map(|file| file.name.as_str()).collect();
        assert_eq!(
            (project.name.as_str(), project.main.as_str(), names),
            ("Week 3", "src/p.asm", vec!["io.inc", "src/p.asm"])
        );
    }

    #[test]
    fn a_project_comes_back_from_its_zip_as_it_was() {
        let files = [
            ("a/big.asm", &b"nop\r\nnop\r\n"[..]),
            ("a/logo.bin", b"\0\x01"),
            ("a/p.asm", b"db '\xC9'"),
        ];
        let project = Project {
            name: "Übung 1".into(),
            main: "a/p.asm".into(),
            files: files.map(|(name, bytes)| ProjectFile::new(name.into(), bytes.into())).into(),
            settings: Settings { dialect: "tasm".into(), ..Settings::default() },
        };
        let parcel = Parcel { name: "other.zip".into(), bytes: to_zip(&project).unwrap().into() };
        assert_eq!(from_parcels(vec![parcel]).unwrap(), project);
    }

    #[test]
    fn a_later_format_is_refused_by_name() {
        let error =
            from_parcels(zipped("p.zip", &[("p.asm", ""), (MANIFEST, r#"{"version": 2}"#)]))
                .unwrap_err();
        assert!(error.to_string().contains("a later lab86"), "{error}");
    }
}
