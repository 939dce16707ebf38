//! The value of an expression: a constant, plus what only the linker or the running program knows.

use crate::x86::RegisterName;

/// `[label + base + index]` has three, and a difference of labels needs one more on the way.
const MAX_TERMS: usize = 4;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct SectionId(pub u16);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct GroupId(pub u16);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct ExternId(pub u16);

/// Something that gets its address after assembly.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Anchor {
    Section(SectionId),
    Group(GroupId),
    Extern(ExternId),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Term {
    Register(RegisterName),
    /// Where the anchor starts within its frame.
    Offset(Anchor),
    /// What a segment register holds to reach the anchor.
    Paragraph(Anchor),
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Quantity {
    pub constant: i64,
    /// Whether it depends on a name that has had no value yet.
    pub is_unknown: bool,
    /// What an offset is counted from, if not from its anchor's own segment.
    pub frame: Option<Anchor>,
    /// Each with its scale, which is not 0. They are in written order, with the free places last.
    terms: [Option<(Term, i16)>; MAX_TERMS],
}

impl Quantity {
    pub const UNKNOWN: Self = Self { is_unknown: true, ..Self::number(0) };

    pub const fn number(constant: i64) -> Self {
        Self { constant, is_unknown: false, frame: None, terms: [None; MAX_TERMS] }
    }

    pub fn of(term: Term) -> Self {
        Self { terms: [Some((term, 1)), None, None, None], ..Self::number(0) }
    }

    pub fn at(anchor: Anchor, offset: i64) -> Self {
        Self { constant: offset, ..Self::of(Term::Offset(anchor)) }
    }

    pub fn terms(&self) -> impl Iterator<Item = (Term, i16)> + '_ {
        self.terms.iter().map_while(|term| *term)
    }

    /// `None` if the sum has too many terms.
    pub fn plus(mut self, other: Self) -> Option<Self> {
        self.constant = self.constant.wrapping_add(other.constant);
        self.is_unknown |= other.is_unknown;
        self.frame = self.frame.or(other.frame);
        for (term, scale) in other.terms() {
            self.add_term(term, scale)?;
        }
        if other.terms[0].is_some() && self.terms[0].is_none() {
            self.frame = None;
        }
        Some(self)
    }

    pub fn minus(self, other: Self) -> Option<Self> {
        self.plus(other.times(-1))
    }

    pub fn times(mut self, factor: i64) -> Self {
        self.constant = self.constant.wrapping_mul(factor);
        if factor == 0 {
            self.terms = [None; MAX_TERMS];
        }
        // A scale this large is refused wherever it is used, so its exact value does not matter.
        let factor = factor.clamp(i16::MIN.into(), i16::MAX.into()) as i16;
        for (_, scale) in self.terms.iter_mut().flatten() {
            *scale = scale.saturating_mul(factor);
        }
        self
    }

    fn add_term(&mut self, term: Term, scale: i16) -> Option<()> {
        let index = self.terms.iter().position(|own| own.is_none_or(|(own, _)| own == term))?;
        let sum = self.terms[index].map_or(0, |(_, own)| own).saturating_add(scale);
        self.terms[index] = (sum != 0).then_some((term, sum));
        if sum == 0 {
            self.terms[index..].rotate_left(1);
        }
        Some(())
    }

    /// The constant, if there is nothing else to it.
    pub fn as_number(&self) -> Option<i64> {
        self.terms[0].is_none().then_some(self.constant)
    }

    pub fn as_register(&self) -> Option<RegisterName> {
        match self.terms {
            [Some((Term::Register(register), 1)), None, ..] if self.constant == 0 => Some(register),
            _ => None,
        }
    }

    /// What this is an offset from.
    pub fn anchor(&self) -> Option<Anchor> {
        self.terms().find_map(|term| match term {
            (Term::Offset(anchor), 1) => Some(anchor),
            _ => None,
        })
    }

    /// What this is the segment of.
    pub fn paragraph_anchor(&self) -> Option<Anchor> {
        match self.terms {
            [Some((Term::Paragraph(anchor), 1)), None, ..] => Some(anchor),
            _ => None,
        }
    }

    pub fn registers(&self) -> impl Iterator<Item = (RegisterName, i16)> + '_ {
        self.terms().filter_map(|(term, scale)| match term {
            Term::Register(register) => Some((register, scale)),
            _ => None,
        })
    }

    pub fn has_registers(&self) -> bool {
        self.registers().next().is_some()
    }

    pub fn without_registers(&self) -> Self {
        let mut kept = self.terms().filter(|(term, _)| !matches!(term, Term::Register(_)));
        Self { terms: std::array::from_fn(|_| kept.next()), ..*self }
    }

    /// The value of a segment register that reaches this address.
    pub fn segment(&self) -> Option<Self> {
        if self.is_unknown {
            return Some(Self::UNKNOWN);
        }
        Some(Self::of(Term::Paragraph(self.frame.or(self.anchor())?)))
    }
}
