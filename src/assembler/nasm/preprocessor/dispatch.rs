//! The preprocessor's directives, by name.

use super::conditions::Conditional;
use super::definitions::Defining;
use crate::advice;
use crate::atoms::Atoms;
use crate::mistake::Mistake;
use crate::nasm::cursor::TokenCursor;
use crate::nasm::token::{Lexeme, NasmToken, range_of};
use crate::nasm::{Nasm, Parsed, literal};

/// For suggestions.
const USUAL: [&str; 14] = [
    "%define",
    "%assign",
    "%include",
    "%macro",
    "%endmacro",
    "%rep",
    "%endrep",
    "%if",
    "%ifdef",
    "%ifndef",
    "%elif",
    "%else",
    "%endif",
    "%undef",
];
const MAX_MESSAGE_BYTES: usize = 1000;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Instructing {
    Conditional(Conditional),
    Define {
        kind: Defining,
        ignores_case: bool,
    },
    Undefine {
        follows_alias: bool,
    },
    Aliases,
    Clear,
    Macro {
        ignores_case: bool,
        is_recursive: bool,
    },
    EndMacro,
    ExitMacro,
    Unmacro {
        ignores_case: bool,
    },
    Rotate,
    Rep,
    EndRep,
    ExitRep,
    Include,
    Use,
    Push,
    Pop,
    Repl,
    StackSize,
    Arg,
    Local,
    Warning,
    Error,
    Fatal,
    /// `%line`, `%pragma` and the others that change nothing in the program.
    Ignored,
    Unknown,
}

/// The directive that a line is, if it starts with this token.
pub fn instructing(atoms: &Atoms, first: &NasmToken) -> Option<Instructing> {
    use Instructing::*;
    let name = match (first.lexeme, atoms.bytes(atoms.folded(first.atom))) {
        (Lexeme::Percent, [_, name @ ..]) => name,
        (Lexeme::Stray, b"#") => return Some(Unknown),
        _ => return None,
    };
    let (ignores_case, stem) = name.strip_prefix(b"i").map_or((false, name), |stem| (true, stem));
    Some(match (name, stem) {
        (_, b"macro" | b"rmacro") => Macro { ignores_case, is_recursive: stem == b"rmacro" },
        (b"endmacro" | b"endm", _) => EndMacro,
        (b"exitmacro", _) => ExitMacro,
        (b"unmacro" | b"unimacro", _) => Unmacro { ignores_case: name == b"unimacro" },
        (b"undef" | b"undefalias", _) => Undefine { follows_alias: name == b"undef" },
        (b"aliases", _) => Aliases,
        (b"clear", _) => Clear,
        (b"rotate", _) => Rotate,
        (b"rep", _) => Rep,
        (b"endrep", _) => EndRep,
        (b"exitrep", _) => ExitRep,
        (b"include" | b"require", _) => Include,
        (b"use", _) => Use,
        (b"push", _) => Push,
        (b"pop", _) => Pop,
        (b"repl", _) => Repl,
        (b"stacksize", _) => StackSize,
        (b"arg", _) => Arg,
        (b"local", _) => Local,
        (b"warning", _) => Warning,
        (b"error", _) => Error,
        (b"fatal", _) => Fatal,
        (b"line" | b"pragma" | b"depend" | b"note", _) => Ignored,
        _ => (Defining::named(stem).map(|kind| Define { kind, ignores_case }))
            .or_else(|| super::conditions::Conditional::named(name).map(Conditional))
            .unwrap_or(Unknown),
    })
}

impl Nasm<'_, '_> {
    pub(super) fn obey(&mut self, directive: Instructing, line: &mut Vec<NasmToken>) -> Parsed {
        use Instructing::*;
        if matches!(directive, Rotate | Include | Use | Warning | Error | Fatal) {
            let first = line.remove(0);
            self.expand(line)?;
            line.insert(0, first);
        }
        let cursor = &mut TokenCursor::new(&line[1..], line[0].range);
        match directive {
            Conditional(conditional) => self.conditional_directive(conditional, line),
            Define { kind, ignores_case } => self.define_directive(kind, ignores_case, cursor),
            Undefine { follows_alias } => self.undefine(follows_alias, cursor),
            Aliases => self.switch_aliases(cursor),
            Clear => self.clear(cursor),
            Macro { ignores_case, is_recursive } => {
                self.define_macro(ignores_case, is_recursive, cursor)
            }
            EndMacro => Err(unopened(&line[0], "%endmacro", "%macro")),
            ExitMacro => self.exit_macro(cursor.last),
            Unmacro { ignores_case } => self.remove_macro(ignores_case, cursor),
            Rotate => self.rotate(cursor),
            Rep => self.rep(cursor),
            EndRep => Err(unopened(&line[0], "%endrep", "%rep")),
            ExitRep => self.exit_rep(cursor.last),
            Include => self.include(cursor),
            Use => self.use_package(cursor),
            Push => self.push_context(cursor),
            Pop => self.pop_context(cursor),
            Repl => self.rename_context(cursor),
            StackSize => self.stack_size(cursor),
            Arg => self.stack_names(false, cursor),
            Local => self.stack_names(true, cursor),
            Warning | Error | Fatal => self.user_message(directive, line),
            Ignored => Ok(()),
            Unknown => self.unknown_directive(line),
        }
    }

    fn user_message(&mut self, directive: Instructing, line: &[NasmToken]) -> Parsed {
        let mut bytes = self.text_of(&line[1..])?;
        if let [_, NasmToken { lexeme: Lexeme::String, .. }] = line {
            bytes = literal::unquoted(&bytes).into_owned();
        }
        bytes.truncate(MAX_MESSAGE_BYTES);
        let mistake = Mistake::error(range_of(line, line[0].range), text::decode(&bytes));
        match directive {
            Instructing::Fatal => Err(self.asm.refuse(mistake).into()),
            _ => Err(Mistake { is_warning: directive == Instructing::Warning, ..mistake }),
        }
    }

    /// It may be the mark that a C preprocessor leaves: `# 1 "file"`.
    fn unknown_directive(&self, line: &[NasmToken]) -> Parsed {
        let first = line[0];
        if first.lexeme == Lexeme::Stray {
            let is_line_mark = line.get(1).is_some_and(|next| next.lexeme == Lexeme::Number);
            return if is_line_mark { Ok(()) } else { Err(advice::stray_text(b"#", first.range)) };
        }
        let shown = self.shown(&first);
        let mistake = Mistake::error(first.range, format!("`{shown}` is not a directive"));
        Err(mistake.with_guess(advice::closest(&shown, USUAL), "check its spelling"))
    }
}

pub fn unopened(token: &NasmToken, name: &str, opener: &str) -> Mistake {
    Mistake::error(token.range, format!("this `{name}` has no `{opener}` before it"))
        .with_fix(format!("remove it, or add the `{opener}`"))
}
