//! Records each statement, and what its operands name, for the source model.

use super::Assembly;
use super::budget::WORK_PER_STATEMENT;
use crate::Content;
use crate::atoms::Atom;
use crate::model::{Mention, OperandRecord, Spelling, StatementRecord};
use crate::source::SourceRange;

impl Assembly<'_> {
    /// It owns the bytes up to the next statement, or the next change of place.
    pub fn begin_statement(
        &mut self,
        range: SourceRange,
        operation: Atom,
        content: Content,
        element_size: u8,
    ) {
        self.end_statement();
        self.budget.place = range;
        self.budget.work += WORK_PER_STATEMENT;
        self.budget.held_bytes += size_of::<StatementRecord>() as u64;
        let (section, start) = (self.current_section(), self.here().constant as u32);
        let records = &mut self.records;
        records.statements.push(StatementRecord {
            range,
            operation: self.atoms.folded(operation),
            content,
            element_size,
            section,
            start,
            length: 0,
            holds_address: false,
            first_operand: records.operands.len() as u32,
        });
        records.claimed_mentions = records.mentions.len() as u32;
        records.is_open = true;
    }

    pub(super) fn end_statement(&mut self) {
        let end = self.here().constant as u32;
        if let Some(statement) = self.records.open_statement() {
            statement.length = end.saturating_sub(statement.start);
        }
        self.records.is_open = false;
    }

    /// Corrects what the open statement holds, once its operands have shown it.
    pub fn set_content(&mut self, content: Content) {
        if let Some(statement) = self.records.open_statement() {
            statement.content = content;
        }
    }

    /// The operand is made of all that was read or noted since the last one.
    pub fn end_operand(&mut self, range: SourceRange, spelling: Spelling) {
        let records = &mut self.records;
        let mentions = records.claimed_mentions..records.mentions.len() as u32;
        records.claimed_mentions = mentions.end;
        records.operands.push(OperandRecord { range, spelling, mentions });
        self.budget.held_bytes += size_of::<OperandRecord>() as u64;
    }

    /// `is_decimal` is for plain digits, with no prefix or suffix.
    pub fn note_number(&mut self, value: i64, is_decimal: bool) {
        self.note(Mention::Number { value, is_decimal });
    }

    pub fn note_string(&mut self) {
        self.note(Mention::String);
    }

    pub(super) fn note(&mut self, mention: Mention) {
        self.records.mentions.push(mention);
        self.budget.held_bytes += size_of::<Mention>() as u64;
    }
}
