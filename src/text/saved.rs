//! Files as editors save them. A byte-order mark names the encoding; without one a file is UTF-8, or
//! else it is in DOS's own code page.

use std::io::Read;

use encoding_rs_io::DecodeReaderBytesBuilder;

use crate::cp437;

const CTRL_Z: u8 = 0x1A;

/// Gives LF line ends, with no byte-order mark or closing Ctrl+Z. UTF-16 becomes UTF-8; the bytes
/// of any other encoding stay, since they are what a program will print.
pub fn normalise(saved: &[u8]) -> Vec<u8> {
    let mut bytes = Vec::with_capacity(saved.len());
    let mut reader =
        DecodeReaderBytesBuilder::new().utf8_passthru(true).strip_bom(true).build(saved);
    reader.read_to_end(&mut bytes).expect("reading a slice cannot fail");

    if !bytes.contains(&b'\r') && !bytes.contains(&CTRL_Z) && bytes.last() != Some(&0) {
        return bytes;
    }

    let mut lines = Vec::with_capacity(bytes.len());
    for (index, &byte) in bytes.iter().enumerate() {
        match (byte, &bytes[index + 1..]) {
            (b'\r', [b'\n', ..] | [b'\r', b'\n', ..]) => {}
            (b'\r', _) => lines.push(b'\n'),
            (CTRL_Z, _) if lines.last() == Some(&b'\n') => break,
            _ => lines.push(byte),
        }
    }
    while matches!(lines.last(), Some(&(CTRL_Z | 0))) {
        lines.pop();
    }
    lines
}

/// Text for people to read, from the bytes that [`normalise`] gives or a part of them.
pub fn decode(bytes: &[u8]) -> String {
    str::from_utf8(bytes).map_or_else(|_| cp437::decode(bytes), str::to_owned)
}

/// The same bytes for DOS to read. The no-break spaces of text from a web page become plain ones.
pub fn to_dos(bytes: &[u8]) -> Vec<u8> {
    str::from_utf8(bytes).map_or(bytes.to_vec(), |text| cp437::encode(&text.replace('\u{A0}', " ")))
}

/// The DOS characters that a stream of bytes types, with CRLF as one line feed. Each character is
/// judged alone, so that it does not matter where a pipe cuts the stream.
pub fn typed(bytes: &[u8]) -> Vec<u8> {
    let mut characters = Vec::new();
    for chunk in bytes.utf8_chunks() {
        let text = chunk.valid().replace("\r\n", "\n").replace('\u{FEFF}', "");
        characters.extend(cp437::encode(&text));
        characters.extend(chunk.invalid());
    }
    characters
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_mark_names_the_encoding_and_other_bytes_stay() {
        for saved in
            [&b"\xFF\xFE\xE9\0\r\0\n\0"[..], b"\xFE\xFF\0\xE9\0\n", b"\xEF\xBB\xBF\xC3\xA9\r"]
        {
            assert_eq!(normalise(saved), "é\n".as_bytes());
        }
        assert_eq!(normalise(b"\xEF\xBB\xBF\xE9\x82"), b"\xE9\x82");
        assert_eq!(
            [normalise(b""), normalise(b"a"), normalise(b"\xFF")],
            [&b""[..], b"a", b"\xFF"]
        );
    }

    #[test]
    fn what_is_not_unicode_reads_as_the_dos_screen_shows_it() {
        assert_eq!(decode(b"caf\x82\n"), "café\n");
        assert_eq!(decode(b"caf\xE9"), "cafΘ");
        assert_eq!(to_dos("é\u{A0}€".as_bytes()), b"\x82 ?");
        assert_eq!(to_dos(b"\x82\xFF"), b"\x82\xFF");
    }

    #[test]
    fn piped_keys_may_mix_encodings_and_open_with_a_mark() {
        assert_eq!(typed(b"\xEF\xBB\xBF\xC3\xA9\x82\r\n"), b"\x82\x82\n");
    }
}
