//! Names that modules share: `PUBLIC`, `EXTRN`, `EXTERNDEF`, `GLOBAL` and `COMM`, and `INCLUDELIB`.
//!
//! What a declaration means depends on whether the module defines the name too, so they are
//! settled at the end of a pass, and the next pass knows them from its start.

use crate::SymbolKind;
use crate::atoms::Atom;
use crate::masm::expression::{MasmType, Nature, Reading, Role};
use crate::masm::text::{Keyword, Language, Passage, Scanner, file_name, literal};
use crate::masm::translator::{Attempt, Translator, expect_name, expect_sign, expected};
use crate::omf::Common;
use crate::quantity::{Anchor, Quantity};

pub(crate) struct Declaration {
    name: Passage,
    language: Language,
    /// What the name is if another module defines it. `PUBLIC` allows no such thing.
    import: Option<Nature>,
    export: Export,
    common: Option<Common>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Export {
    Never,
    /// MASM 6 makes every procedure public, and MASM 5 none; so it is offered, but yields to others.
    Implied,
    Stated,
}

impl Translator<'_, '_> {
    pub(crate) fn declare(
        &mut self,
        name: &Scanner,
        language: Language,
        import: Option<Nature>,
        export: Export,
    ) -> Attempt {
        self.asm.hold(size_of::<Declaration>() + name.bytes().len())?;
        let key = self.key(name);
        if import.is_some() {
            self.imported.insert(key);
        }
        let name = name.passage.slice(name.span());
        self.declarations.push(Declaration { name, language, import, export, common: None });
        Ok(())
    }

    pub(crate) fn is_declared(&self, key: Atom) -> bool {
        self.imported.contains(&key)
    }

    /// Takes a language's name, if another name follows it.
    pub(crate) fn language_before_name(&self, line: &mut Scanner) -> Language {
        let language = line.look_up(Language::named).filter(|_| line.peek().is_name());
        language.inspect(|_| line.advance()).unwrap_or(self.modes.language)
    }

    pub(crate) fn public(&mut self, line: &mut Scanner) -> Attempt {
        self.each_item(line, |this, line| {
            let language = this.language_before_name(line);
            this.declare(&expect_name(line, "a name")?, language, None, Export::Stated)
        })
    }

    pub(crate) fn external(&mut self, is_global: bool, line: &mut Scanner) -> Attempt {
        self.each_item(line, |this, line| {
            let language = this.language_before_name(line);
            let name = expect_name(line, "a name")?;
            let nature = this.external_nature(&name, line).inspect_err(|_| this.doubt(&name))?;
            let export = if is_global { Export::Stated } else { Export::Never };
            this.declare(&name, language, Some(nature), export)
        })
    }

    fn external_nature(&mut self, name: &Scanner, line: &mut Scanner) -> Attempt<Nature> {
        if !line.eat(b':') {
            let fix = format!("say what it is: `{0}:proc`, `{0}:byte` or `{0}:word`", name.text());
            return Err(expected(line, "a colon and a type", fix));
        }
        if line.eat_word("abs") {
            return Ok(Nature::CONSTANT);
        }
        let kind = if line.keyword() == Some(Keyword::Proto) {
            line.advance();
            MasmType::code(self.declare_signature(name, line)?.is_far)
        } else {
            self.type_expression(line)?
        };
        let count = if line.eat(b':') { self.constant(line)? as u32 } else { 1 };
        let home = self.asm.current_section();
        Ok(Nature { home, first_count: count, count, ..Nature::of(Role::Address, kind) })
    }

    pub(crate) fn communal(&mut self, line: &mut Scanner) -> Attempt {
        self.each_item(line, |this, line| {
            let mut language = this.language_before_name(line);
            let is_near = match line.keyword() {
                Some(Keyword::Near | Keyword::Far) => line.take().keyword() == Some(Keyword::Near),
                _ => !this.modes.model.unwrap_or_default().has_far_data(),
            };
            if line.peek().is_name() {
                language = this.language_before_name(line);
            }
            let name = expect_name(line, "a name")?;
            let nature = Nature { home: None, ..this.external_nature(&name, line)? };
            this.declare(&name, language, Some(nature), Export::Never)?;
            let size = nature.kind.map_or(0, |kind| kind.size).saturating_mul(nature.count);
            if let Some(declaration) = this.declarations.last_mut() {
                declaration.common = Some(Common { size, is_near });
            }
            Ok(())
        })
    }

    pub(crate) fn include_library(&mut self, line: &mut Scanner) -> Attempt {
        let (name, _) = file_name(line)?;
        self.asm.hold(name.len())?;
        self.asm.linkage.libraries.push(name);
        Ok(())
    }

    /// `ALIAS <name> = <other>`.
    pub(crate) fn alias(&mut self, line: &mut Scanner) -> Attempt {
        let name = |line: &mut Scanner| {
            let text = literal(line)
                .ok_or_else(|| expected(line, "`<`", "the form is `alias <new> = <old>`"));
            text.map(|text| ::text::decode(text.bytes()))
        };
        let alias = name(line)?;
        expect_sign(line, b'=')?;
        self.asm.hold(line.passage.len())?;
        self.asm.linkage.aliases.push((alias, name(line)?));
        Ok(())
    }

    pub(super) fn settle_declarations(&mut self) -> Attempt {
        let mut declarations = std::mem::take(&mut self.declarations);
        // A stated export counts before an implied one, and any after the imports.
        declarations.sort_by_key(|own| (own.import.is_none(), own.export != Export::Stated));
        for declaration in declarations {
            let outcome = self.settle(&declaration);
            self.recover(outcome)?;
        }
        Ok(())
    }

    fn settle(&mut self, declaration: &Declaration) -> Attempt {
        let name = Scanner::new(&declaration.name);
        let prefix = match declaration.language {
            Language::C | Language::Stdcall => b"_".as_slice(),
            _ => b"",
        };
        let linker_name = self.asm.atoms.intern(&[prefix, name.bytes()].concat());
        match (self.defined_value(&name), declaration.import) {
            (Some((_, SymbolKind::External)), _) => {}
            (Some((symbol, _)), _) => match declaration.export {
                Export::Never => {}
                Export::Implied => self.asm.export_weakly(symbol, linker_name),
                Export::Stated => self.asm.export(symbol, linker_name, name.range()),
            },
            (None, Some(nature)) => {
                let anchor = Anchor::Extern(self.asm.external(linker_name, declaration.common));
                self.define(
                    &name,
                    SymbolKind::External,
                    Reading { quantity: Quantity::at(anchor, 0), nature },
                )?;
            }
            (None, None) => _ = self.read_unknown(&name)?,
        }
        Ok(())
    }
}
