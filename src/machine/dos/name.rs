//! 8.3 file names and wildcard patterns, and the short names that stand for the host's long ones.

use super::characters::upper;
use std::fmt;
use std::hash::Hash;
use text::cp437;
use text::cp437::glyphs;

const STEM: usize = 8;
const EXTENSION: usize = 3;

/// A name as a directory entry holds it: upper case, padded with blanks, with no dot. In a pattern,
/// `?` matches any character or none.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Name(pub(super) [u8; STEM + EXTENSION]);

/// Whether a file's name may hold this character.
pub(super) fn is_name_character(byte: u8) -> bool {
    byte > b' ' && byte != 0x7F && !br#"."/\[]:|<>+=;,*?"#.contains(&byte)
}

/// Pads or cuts `text` to fill `field`, and spells `*` out as `?`s.
pub(super) fn fill_field(field: &mut [u8], text: &[u8]) {
    let star = text.iter().position(|&byte| byte == b'*').unwrap_or(usize::MAX);
    for (i, cell) in field.iter_mut().enumerate() {
        *cell = if i >= star { b'?' } else { text.get(i).map_or(b' ', |&byte| upper(byte)) };
    }
}

impl Name {
    pub const BLANK: Self = Self(*b"           ");
    pub(super) const ANY: Self = Self(*b"???????????");
    pub(super) const DOT: Self = Self(*b".          ");
    pub(super) const DOT_DOT: Self = Self(*b"..         ");

    /// A name or pattern as a program gives it. As in DOS, what is past 8.3 is dropped.
    pub fn parse(text: &[u8]) -> Option<Self> {
        let mut parts = text.trim_ascii().splitn(2, |&byte| byte == b'.');
        let name = Self::join(parts.next()?, parts.next().unwrap_or_default());
        let dots = text.iter().filter(|&&byte| byte == b'.').count();
        (dots <= 1 && name.is_well_formed()).then_some(name)
    }

    /// From the eleven bytes of an FCB.
    pub(super) fn from_fields(fields: &[u8]) -> Self {
        Self::join(&fields[..STEM], &fields[STEM..])
    }

    fn join(stem: &[u8], extension: &[u8]) -> Self {
        let mut name = Self::BLANK;
        fill_field(&mut name.0[..STEM], stem);
        fill_field(&mut name.0[STEM..], extension);
        name
    }

    pub fn is_well_formed(&self) -> bool {
        let allowed = |&byte: &u8| is_name_character(byte) || byte == b' ' || byte == b'?';
        self.0[0] != b' ' && self.0.iter().all(allowed)
    }

    /// The host's name itself, if it fits 8.3.
    pub fn from_host(host: &str) -> Option<Self> {
        let bytes: Vec<u8> = host.chars().map(cp437::from_char).collect::<Option<_>>()?;
        let name = Self::parse(&bytes).filter(|name| !name.is_pattern())?;
        let is_whole = name.to_bytes().len() == bytes.len() && !bytes.contains(&b' ');
        (is_whole && !name.is_device()).then_some(name)
    }

    /// `NAME~1.EXT`, `NAME~2.EXT` and so on: the names that may stand for `host`.
    pub fn aliases(host: &str) -> impl Iterator<Item = Self> + use<> {
        let squeeze = |part: &str| -> Vec<u8> {
            let kept = part.chars().filter(|c| !matches!(c, ' ' | '.'));
            kept.map(|c| {
                cp437::from_char(c).filter(|&byte| is_name_character(byte)).unwrap_or(b'_')
            })
            .collect()
        };
        let host = host.trim_start_matches('.');
        let (stem, extension) = host.rsplit_once('.').unwrap_or((host, ""));
        let (stem, extension) = (squeeze(stem), squeeze(extension));
        (1..10_000_000).map(move |number| {
            let mark = format!("~{number}");
            let kept = &stem[..stem.len().min(STEM - mark.len())];
            Self::join(&[kept, mark.as_bytes()].concat(), &extension)
        })
    }

    pub fn stem(&self) -> &[u8] {
        self.0[..STEM].trim_ascii_end()
    }

    pub(super) fn extension(&self) -> &[u8] {
        self.0[STEM..].trim_ascii_end()
    }

    pub(super) fn with_extension(self, extension: &[u8]) -> Self {
        Self::join(self.stem(), extension)
    }

    pub fn is_pattern(&self) -> bool {
        self.0.contains(&b'?')
    }

    pub fn is_device(&self) -> bool {
        matches!(
            self.stem(),
            b"CON"
                | b"NUL"
                | b"AUX"
                | b"PRN"
                | b"CLOCK$"
                | [b'C', b'O', b'M', b'1'..=b'4']
                | [b'L', b'P', b'T', b'1'..=b'3']
        )
    }

    pub fn matches(&self, pattern: &Self) -> bool {
        self.0.iter().zip(pattern.0).all(|(&own, wanted)| wanted == b'?' || own == wanted)
    }

    /// This pattern, with each `?` taken from `source`, as `ren *.txt *.bak` does.
    pub(super) fn filled_from(self, source: Self) -> Self {
        Self(std::array::from_fn(|i| if self.0[i] == b'?' { source.0[i] } else { self.0[i] }))
    }

    /// `NAME.EXT`
    pub(super) fn to_bytes(self) -> Vec<u8> {
        match self.extension() {
            [] => self.stem().to_vec(),
            extension => [self.stem(), b".", extension].concat(),
        }
    }
}

impl fmt::Display for Name {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.pad(&glyphs(&self.to_bytes()))
    }
}

impl fmt::Debug for Name {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}
