//! An environment: `NAME=value` strings, each ended by a zero, and then an empty one.

use super::characters::read_until;
use super::error::{DosError, DosResult};
use super::paths::DosPath;
use crate::bios::Call;
use crate::memory::Far;

const MAX_SIZE: usize = 0x8000;
/// No file need be there: running it starts the built-in shell.
pub const COMSPEC: &[u8] = b"C:\\COMMAND.COM";

#[derive(Clone)]
pub struct Environment {
    pub strings: Vec<Vec<u8>>,
}

impl Environment {
    pub fn initial() -> Self {
        Self { strings: vec![b"PATH=C:\\".to_vec(), [b"COMSPEC=", COMSPEC].concat()] }
    }

    /// Segment 0 stands for an empty one.
    pub fn read(call: &mut Call, segment: u16) -> DosResult<Self> {
        let (mut strings, mut offset) = (Vec::new(), 0);
        while offset < MAX_SIZE {
            let string = read_until(call, Far::new(segment, offset as u16), 0, MAX_SIZE);
            if string.is_empty() || segment == 0 {
                return Ok(Self { strings });
            }
            offset += string.len() + 1;
            strings.push(string);
        }
        Err(DosError::InvalidEnvironment)
    }

    /// The block as `program` finds it: the strings, a count of 1, and its own path.
    pub fn to_bytes(&self, program: &[u8]) -> Vec<u8> {
        [&self.strings.join(&0)[..], &[0, 0, 1, 0], program, &[0]].concat()
    }

    pub fn get(&self, name: &[u8]) -> Option<&[u8]> {
        self.strings.iter().find_map(|string| string.strip_prefix(name)?.strip_prefix(b"="))
    }

    /// An empty value removes the variable.
    pub fn set(&mut self, name: &[u8], value: &[u8]) {
        let prefix = [name, b"="].concat();
        self.strings.retain(|string| !string.starts_with(&prefix));
        if !value.is_empty() {
            self.strings.push([&prefix, value].concat());
        }
    }
}

pub fn is_comspec(path: &DosPath) -> bool {
    path.name().is_some_and(|name| name.to_bytes() == COMSPEC[3..])
}
