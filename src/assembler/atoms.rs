//! Pieces of source text as small numbers, so that words compare and index tables at no cost.

use std::sync::Arc;

use foldhash::fast::FixedState;

/// A hash table that needs no randomness from a host.
pub(crate) type FastMap<K, V> = std::collections::HashMap<K, V, FixedState>;

/// What an atom costs besides its text.
const OVERHEAD_BYTES: u64 = 160;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub(crate) struct Atom(u32);

impl Atom {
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
    /// The atoms of single bytes, which most punctuation is, for a look-up without a hash.
    single_bytes: [Option<Atom>; 256],
    held_bytes: u64,
}

impl Default for Atoms {
    fn default() -> Self {
        let mut atoms = Self {
            known: FastMap::default(),
            entries: Vec::new(),
            single_bytes: [None; 256],
            held_bytes: 0,
        };
        atoms.intern(b"");
        atoms
    }
}

impl Atoms {
    pub fn intern(&mut self, bytes: &[u8]) -> Atom {
        if let [byte] = *bytes
            && let Some(atom) = self.single_bytes[usize::from(byte)]
        {
            return atom;
        }
        if let Some(&atom) = self.known.get(bytes) {
            return atom;
        }
        let has_capitals = bytes.iter().any(u8::is_ascii_uppercase);
        let folded = has_capitals.then(|| self.intern(&bytes.to_ascii_lowercase()));
        let atom = Atom(self.entries.len() as u32);
        let shared: Arc<[u8]> = bytes.into();
        self.known.insert(shared.clone(), atom);
        self.entries.push((shared, folded.unwrap_or(atom)));
        if let [byte] = *bytes {
            self.single_bytes[usize::from(byte)] = Some(atom);
        }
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
pub(crate) struct AtomTable<T> {
    /// For each atom, its place in `values`. Few atoms have one, so only this part is long.
    places: Vec<u32>,
    values: Vec<Option<T>>,
}

/// It lies beyond every table's values.
const NO_PLACE: u32 = u32::MAX;

impl<T> Default for AtomTable<T> {
    fn default() -> Self {
        Self { places: Vec::new(), values: Vec::new() }
    }
}

impl<T> AtomTable<T> {
    pub fn get(&self, atom: Atom) -> Option<&T> {
        self.values.get(*self.places.get(atom.index())? as usize)?.as_ref()
    }

    pub fn values_mut(&mut self) -> impl Iterator<Item = &mut T> {
        self.values.iter_mut().flatten()
    }

    pub fn slot(&mut self, atom: Atom) -> &mut Option<T> {
        if self.places.len() <= atom.index() {
            self.places.resize(atom.index() + 1, NO_PLACE);
        }
        let place = &mut self.places[atom.index()];
        if *place == NO_PLACE {
            *place = self.values.len() as u32;
            self.values.push(None);
        }
        &mut self.values[*place as usize]
    }
}
