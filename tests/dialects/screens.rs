//! The samples of `../shared/dialects`.

use std::fs;

use crate::common::{Folder, shared};

#[test]
fn each_sample_is_recognised_and_gives_its_screen_with_no_other_program_at_hand() {
    let Some(samples) = shared("dialects") else { return };
    let files = fs::read_dir(samples).unwrap().map(|file| file.unwrap().path());
    let sources: Vec<_> =
        files.filter(|path| path.extension().is_some_and(|end| end == "asm")).collect();
    assert!(sources.len() > 20);
    for source in sources {
        let (folder, name) = (Folder::new(), source.file_name().unwrap().to_str().unwrap());
        let keys = fs::read_to_string(source.with_extension("keys")).unwrap_or_default();
        let mut command = folder.command(&[
            source.to_str().unwrap(),
            "--keys",
            keys.trim_end(),
            "--screen",
            "screen",
            "--report",
            "report",
        ]);
        let output = command.env("PATH", "").env("LAB86_NASM", "nowhere").output().unwrap();
        assert_eq!(folder.json("report")["stop"], "exit", "{name}: {output:?}");
        assert_eq!(folder.json("report")["findings"].to_string(), "[]", "{name}");
        assert_eq!(
            folder.text("screen"),
            fs::read_to_string(source.with_extension("screen")).unwrap(),
            "{name}"
        );
        assert_eq!(folder.json("report")["dialect"], name.split('-').next().unwrap(), "{name}");
    }
}
