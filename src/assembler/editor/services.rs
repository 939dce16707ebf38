//! Which service an `int` asks for, from what the lines before it load into AX.

use super::Analysis;
use super::blocks::is_any;
use super::index::text_of;
use crate::reference::{self, Article, Selector};
use crate::{Content, FileId, Spelling, StatementView};

/// How many statements may lie between a load and its `int`.
const REACH: usize = 40;
const INT: u8 = 0xCD;

/// After these, AH is not what it was, or control does not come from above.
const BARRIERS: [&str; 20] = [
    "jmp", "ret", "retn", "retf", "iret", "call", "mul", "imul", "div", "idiv", "cbw", "lodsw",
    "lodsd", "lahf", "aaa", "aas", "aam", "aad", "popa", "popad",
];
const ONLY_READERS: [&str; 4] = ["cmp", "test", "push", "out"];

/// A constant that a statement puts in AH, and in AL if it loads all of AX.
fn loaded(statement: &StatementView) -> Option<(u8, Option<u8>)> {
    const SUB_OR_XOR: [u8; 2] = [0x28, 0x30];
    match *statement.bytes() {
        _ if statement.holds_address() => None,
        [0xB4, ah] => Some((ah, None)),
        [0xB8, al, ah] => Some((ah, Some(al))),
        [opcode, 0xE4] if SUB_OR_XOR.contains(&(opcode & !2)) => Some((0, None)),
        [opcode, 0xC0] if SUB_OR_XOR.contains(&(opcode & !2).wrapping_sub(1)) => Some((0, Some(0))),
        _ => None,
    }
}

fn vector(statement: &StatementView) -> Option<u8> {
    match *statement.bytes() {
        [INT, vector] if statement.content() == Content::Instruction => Some(vector),
        _ => None,
    }
}

impl Analysis {
    /// The first statement that was written at a byte, and its index.
    pub(super) fn statement_at(
        &self,
        file: FileId,
        offset: u32,
    ) -> Option<(usize, StatementView<'_>)> {
        self.model.statements().enumerate().find(|(_, statement)| {
            let range = statement.range();
            range.file == file && (range.start..=range.end).contains(&offset)
        })
    }

    /// For an `int`, its service, or else all that its vector offers.
    pub(super) fn service_called(&self, index: usize) -> Option<Article> {
        let vector = vector(&self.model.statement(index))?;
        let chosen = self.load_before(index).and_then(|load| self.service_chosen(vector, load));
        chosen.map(|service| service.article()).or_else(|| reference::interrupt(vector))
    }

    /// For a load of AH or AX, the service that the next `int` then gives.
    pub(super) fn service_prepared(&self, load: usize) -> Option<Article> {
        loaded(&self.model.statement(load))?;
        let mut later = self.model.statements().enumerate().skip(load).take(REACH);
        let (index, vector) = later.find_map(|(index, it)| Some((index, vector(&it)?)))?;
        let load = self.load_before(index).filter(|&own| own == load)?;
        Some(self.service_chosen(vector, load)?.article())
    }

    /// The vector of the first `int` that is written after a byte.
    pub(super) fn vector_after(&self, file: FileId, offset: u32) -> Option<u8> {
        let later = self
            .model
            .statements()
            .skip_while(|it| it.written_at().file != file || it.written_at().start < offset);
        later.take(REACH / 4).find_map(|it| vector(&it))
    }

    fn service_chosen(&self, vector: u8, load: usize) -> Option<&'static reference::Service> {
        let (ah, al) = loaded(&self.model.statement(load))?;
        match reference::selector(vector)? {
            Selector::Ah => reference::service(vector, ah),
            Selector::Ax => reference::service(vector, al.filter(|_| ah == 0)?),
        }
    }

    /// The statement whose constant is still in AH when control falls through to this one.
    fn load_before(&self, index: usize) -> Option<usize> {
        let mut vectors = Vec::new();
        for earlier in (index.saturating_sub(REACH)..index).rev() {
            let statement = self.model.statement(earlier);
            if statement.content() != Content::Instruction || self.spoils_ah(&statement) {
                let keeps_ah = |&vector: &u8| {
                    self.service_chosen(vector, earlier).is_some_and(|it| it.keeps_ah())
                };
                return (loaded(&statement).is_some() && vectors.iter().all(keeps_ah))
                    .then_some(earlier);
            }
            vectors.extend(vector(&statement));
        }
        None
    }

    fn spoils_ah(&self, statement: &StatementView) -> bool {
        let operation = statement.operation();
        let written =
            if operation == "xchg" { 2 } else { usize::from(!ONLY_READERS.contains(&&*operation)) };
        let mut registers =
            statement.operands().take(written).filter(|it| it.spelling == Spelling::Register);
        loaded(statement).is_some()
            || BARRIERS.contains(&&*operation)
            || registers.any(|it| is_any(text_of(&self.model, it.range), &["ah", "ax", "eax"]))
    }
}
