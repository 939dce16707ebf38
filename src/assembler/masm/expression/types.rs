//! Types, and the places where one is written: `PTR`, `LABEL`, `TYPEDEF`, arguments and externals.

use super::{Reading, Role};
use crate::masm::text::{DataSize, Keyword, Scanner};
use crate::masm::translator::{Attempt, Translator, expected};
use crate::{SymbolId, SymbolKind};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct MasmType {
    /// Of one element, in bytes. A label's is that of a pointer to it.
    pub size: u32,
    pub class: TypeClass,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum TypeClass {
    Unsigned,
    Signed,
    Real,
    Near,
    Far,
    /// With the structure or the prototype that it points at, if it names one.
    Pointer(Option<SymbolId>),
    Structure(SymbolId),
    Record(SymbolId),
    /// A record's field, or as `WIDTH` and `MASK` see it, a whole record.
    Bits {
        shift: u8,
        width: u8,
    },
}

impl MasmType {
    pub const BYTE: Self = Self::unsigned(1);
    pub const WORD: Self = Self::unsigned(2);
    pub const NEAR: Self = Self { size: 2, class: TypeClass::Near };
    pub const FAR: Self = Self { size: 4, class: TypeClass::Far };

    pub const fn unsigned(size: u32) -> Self {
        Self { size, class: TypeClass::Unsigned }
    }

    pub fn code(is_far: bool) -> Self {
        if is_far { Self::FAR } else { Self::NEAR }
    }

    pub fn is_code(self) -> bool {
        matches!(self.class, TypeClass::Near | TypeClass::Far)
    }

    pub fn structure(self) -> Option<SymbolId> {
        match self.class {
            TypeClass::Structure(symbol) => Some(symbol),
            _ => None,
        }
    }
}

impl From<DataSize> for MasmType {
    fn from(size: DataSize) -> Self {
        match size {
            DataSize::Unsigned(size) => Self::unsigned(size.into()),
            DataSize::Signed(size) => Self { size: size.into(), class: TypeClass::Signed },
            DataSize::Real(size) => Self { size: size.into(), class: TypeClass::Real },
        }
    }
}

impl Translator<'_, '_> {
    /// The type that a structure's, record's or `TYPEDEF`'s name stands for.
    pub(crate) fn named_type(&mut self, name: &Scanner) -> Option<MasmType> {
        self.nature_of(name).filter(|nature| nature.role == Role::Type)?.kind
    }

    pub(crate) fn built_in_type(&self, word: &Scanner) -> Option<MasmType> {
        let model = self.modes.model.unwrap_or_default();
        let pointer =
            |is_far| MasmType { class: TypeClass::Pointer(None), ..MasmType::code(is_far) };
        match word.keyword() {
            Some(Keyword::Size(size)) => Some(size.into()),
            _ if self.is_tasm() && word.is_word("unknown") => Some(MasmType::unsigned(0)),
            Some(Keyword::Near) => Some(MasmType::NEAR),
            Some(Keyword::Far) => Some(MasmType::FAR),
            Some(Keyword::Proc) => Some(MasmType::code(model.has_far_code())),
            _ if self.is_tasm() && word.is_word("codeptr") => Some(pointer(model.has_far_code())),
            _ if self.is_tasm() && word.is_word("dataptr") => Some(pointer(model.has_far_data())),
            _ => None,
        }
    }

    /// A type's name, or `[distance] PTR [type]`.
    pub(crate) fn type_expression(&mut self, line: &mut Scanner) -> Attempt<MasmType> {
        let is_pointer = |word: &Scanner| word.keyword() == Some(Keyword::Ptr);
        let is_far = match line.keyword() {
            Some(Keyword::Ptr) => self.modes.model.unwrap_or_default().has_far_data(),
            Some(Keyword::Near | Keyword::Far) if is_pointer(&line.peek()) => {
                line.take().keyword() == Some(Keyword::Far)
            }
            _ => return self.plain_type(line),
        };
        line.advance();
        let (mut target, mut is_far) = (None, is_far);
        if line.is_name() {
            let name = self.key(line);
            let kind = self.deeper(self.at, |this| this.type_expression(line))?;
            target = kind.structure().or(kind.is_code().then(|| self.asm.symbol(name)));
            is_far |= kind == MasmType::FAR;
        }
        Ok(MasmType { class: TypeClass::Pointer(target), ..MasmType::code(is_far) })
    }

    fn plain_type(&mut self, line: &mut Scanner) -> Attempt<MasmType> {
        let name = line.take();
        if let Some(kind) = self.built_in_type(&name).filter(|_| self.named_type(&name).is_none()) {
            return Ok(kind);
        }
        match self.read_name(&name) {
            Some(Reading { nature, .. }) if nature.role == Role::Type => nature.kind,
            None if name.is_name() && name.keyword().is_none() => {
                self.read_unknown(&name).map(|_| Some(MasmType::WORD))?
            }
            _ => None,
        }
        .ok_or_else(|| expected(&name, "a type", "name one such as `byte`, `word` or `near`"))
    }

    pub(crate) fn type_definition(&mut self, name: Scanner, line: &mut Scanner) -> Attempt {
        let kind = if line.keyword() == Some(Keyword::Proto) {
            line.advance();
            MasmType::code(self.declare_signature(&name, line)?.is_far)
        } else {
            self.type_expression(line)?
        };
        if self.defined_value(&name).is_some() && self.named_type(&name) == Some(kind) {
            return Ok(());
        }
        self.define(&name, SymbolKind::Type, Reading::of_type(kind)).map(drop)
    }
}
