//! A project's file, as the editor shows it and as a build reads it.

use std::path::Path;

use engine::extension;
use serde::{Deserialize, Serialize};
use serde_bytes::ByteBuf;
use text::cp437;
use tsify::Tsify;

const BINARY: &[&str] = &["com", "exe", "obj", "lib", "img", "ima", "bin"];

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, Tsify)]
pub struct ProjectFile {
    /// With `/` between folders.
    pub name: String,
    /// None unless it can be edited.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub text: Option<String>,
    /// As it came, unless that was just its text in UTF-8.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[tsify(type = "Uint8Array")]
    pub bytes: Option<ByteBuf>,
}

impl ProjectFile {
    pub fn new(name: String, bytes: Vec<u8>) -> Self {
        let lines = text::normalise(&bytes);
        let is_text =
            !BINARY.contains(&extension(Path::new(&name)).as_str()) && !lines.contains(&0);
        let mut file = Self { name, text: is_text.then(|| text::decode(&lines)), bytes: None };
        if !is_text || file.contents() != bytes {
            file.bytes = Some(bytes.into());
        }
        file
    }

    /// An edit keeps the code page and the line ends, since a program prints and reads those bytes.
    pub fn contents(&self) -> Vec<u8> {
        let original = self.bytes.as_deref().map(Vec::as_slice);
        let Some(text) = &self.text else { return original.unwrap_or_default().to_vec() };
        let lines = text::normalise(original.unwrap_or_default());
        let has_returns = match original {
            Some(bytes) if text::decode(&lines) == *text => return bytes.to_vec(),
            Some(bytes) => bytes.contains(&b'\r'),
            None => extension(Path::new(&self.name)) == "txt",
        };
        let text = if has_returns { &text.replace('\n', "\r\n") } else { text };
        let stays_dos = str::from_utf8(&lines).is_err()
            && text.chars().all(|it| it.is_ascii() || cp437::from_char(it).is_some());
        if stays_dos { cp437::encode(text) } else { text.as_bytes().to_vec() }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_file_that_is_not_edited_keeps_every_byte() {
        for name in ["a.asm", "a.txt", "a.com"] {
            for bytes in [&b"nop\n"[..], b"\xFF\xFEn\0\r\0\n\0", b"\xC9\r\n\x1A", b"\0\x01", b""] {
                assert_eq!(ProjectFile::new(name.into(), bytes.into()).contents(), bytes);
            }
        }
    }

    #[test]
    fn an_edit_keeps_the_code_page_and_the_line_ends() {
        let mut file = ProjectFile::new("box.asm".into(), b"db '\xC9'\r\n".into());
        assert_eq!(file.text.as_deref(), Some("db '╔'\n"));
        file.text = Some("db '╔═'\nret\n".into());
        assert_eq!(file.contents(), b"db '\xC9\xCD'\r\nret\r\n");
        file.text = Some("; Привет".into());
        assert_eq!(file.contents(), "; Привет".as_bytes());
    }
}
