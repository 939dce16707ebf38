//! Pieces of source text as small numbers, so that words compare and index tables at no cost.

use std::sync::Arc;

use foldhash::fast::FixedState;

/// A hash table that needs no randomness from a host.
pub(crate) type FastMap<K, V> = std::collections::HashMap<K, V, FixedState>;

/// What an atom costs besides its text.
const OVERHEAD_BYTES: u64 = 80;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub(crate) struct Atom(u32);

impl Atom {
    pub const EMPTY: Self = Self(0);

    /// Atoms are numbered from 0 without gaps.
    pub fn index(self) -> usize {
        self.0 as usize
    }
}

#[derive(Debug)]
pub(crate) struct Atoms {
    known: FastMap<Arc<[u8]>, Atom>,
    /// Each atom's text, and the atom of that text in lower case.
    entries: Vec<(Arc<[u8]>, Atom)>,
    held_bytes: u64,
}

impl Default for Atoms {
    fn default() -> Self {
        let mut atoms = Self { known: FastMap::default(), entries: Vec::new(), held_bytes: 0 };
        atoms.intern(b"");
        atoms
    }
}

impl Atoms {
    pub fn intern(&mut self, bytes: &[u8]) -> Atom {
        if let Some(&atom) = self.known.get(bytes) {
            return atom;
        }
        let has_capitals = bytes.iter().any(u8::is_ascii_uppercase);
        let folded = has_capitals.then(|| self.intern(&bytes.to_ascii_lowercase()));
        let atom = Atom(self.entries.len() as u32);
        let shared: Arc<[u8]> = bytes.into();
        self.known.insert(shared.clone(), atom);
        self.entries.push((shared, folded.unwrap_or(atom)));
        self.held_bytes += bytes.len() as u64 + OVERHEAD_BYTES;
        atom
    }

    pub fn bytes(&self, atom: Atom) -> &[u8] {
        &self.entries[atom.index()].0
    }

    pub fn text(&self, atom: Atom) -> String {
        text::decode(self.bytes(atom))
    }

    /// The same text in lower case.
    pub fn folded(&self, atom: Atom) -> Atom {
        self.entries[atom.index()].1
    }

    pub fn count(&self) -> usize {
        self.entries.len()
    }

    pub fn held_bytes(&self) -> u64 {
        self.held_bytes
    }
}

/// A value for each atom, for look-ups that cannot afford a hash.
#[derive(Debug)]
pub(crate) struct AtomTable<T>(Vec<Option<T>>);

impl<T> Default for AtomTable<T> {
    fn default() -> Self {
        Self(Vec::new())
    }
}

impl<T> AtomTable<T> {
    pub fn get(&self, atom: Atom) -> Option<&T> {
        self.0.get(atom.index())?.as_ref()
    }

    pub fn values_mut(&mut self) -> impl Iterator<Item = &mut T> {
        self.0.iter_mut().flatten()
    }

    pub fn slot(&mut self, atom: Atom) -> &mut Option<T> {
        if self.0.len() <= atom.index() {
            self.0.resize_with(atom.index() + 1, || None);
        }
        &mut self.0[atom.index()]
    }
}
