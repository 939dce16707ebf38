//! `mov ax, total` loads an address in NASM and a value in emu8086. In a source that both build,
//! what the program then does with the register tells which was meant.

use crate::masm::{Passage, Scanner};
use crate::x86::{Mnemonic, RegisterName};
use crate::{Content, SymbolKind};
use crate::{Diagnostic, OperandView, SourceModel, SourceRange, Spelling, StatementView, Symbol};

const WHICH_DIALECT: &str =
    "say which with `--dialect emu8086` or `--dialect nasm`, or a first line `; dialect: emu8086`";

pub(super) enum LikelyReading {
    /// Also where the two readings are the same.
    Nasm,
    Emu8086,
    /// With the warning that says so.
    Either(Diagnostic),
}

#[derive(Default)]
struct Evidence {
    first_bare_name: Option<SourceRange>,
    /// A name went into a byte register, or was added to or multiplied by another.
    as_values: usize,
    /// A register that had a name loaded was used as a pointer, or a byte's name filled a word.
    as_addresses: usize,
    fills_word_with_byte: bool,
    bracketed_reads: usize,
    bracketed_writes: usize,
    /// By register number: whether it was last loaded with a bare name.
    holds_name: [bool; 8],
}

/// `has_other_mark` is for a directive of emu8086's that NASM has taken for a label.
pub(super) fn weigh(model: &SourceModel, has_other_mark: bool) -> LikelyReading {
    let evidence = Evidence::of(model);
    let Evidence { as_values, as_addresses, bracketed_reads, bracketed_writes, .. } = evidence;
    match evidence.first_bare_name {
        _ if as_addresses > as_values => LikelyReading::Nasm,
        _ if has_other_mark && as_addresses == 0 && bracketed_reads == 0 => LikelyReading::Emu8086,
        None => halt_before_label(model).map_or(LikelyReading::Nasm, LikelyReading::Either),
        _ if as_values > as_addresses + bracketed_reads => LikelyReading::Emu8086,
        _ if as_addresses + bracketed_reads + bracketed_writes > 0 => LikelyReading::Nasm,
        Some(range) => LikelyReading::Either(two_readings(model, range)),
    }
}

/// Whether it has a line like `mov dx, message`, which makes sense only in NASM.
pub(super) fn loads_an_address(model: &SourceModel) -> bool {
    let evidence = Evidence::of(model);
    evidence.fills_word_with_byte && evidence.as_values == 0
}

/// A warning for a `hlt` that has a labelled line after it, in a source with no sign of interrupts:
/// in NASM it only waits, and in emu8086 it is the end.
fn halt_before_label(model: &SourceModel) -> Option<Diagnostic> {
    let code: Vec<_> =
        model.statements().filter(|it| it.content() == Content::Instruction).collect();
    let labels: Vec<_> = model
        .symbols()
        .filter(|(_, it)| it.kind == SymbolKind::Label)
        .map(|(_, it)| it.definition.start)
        .collect();
    let is_parted = |pair: &&[StatementView]| {
        pair[0].operation() == "hlt"
            && labels.iter().any(|start| (pair[0].range().end..pair[1].range().end).contains(start))
    };
    let range = code.windows(2).find(is_parted)?[0].range();
    let has_interrupts =
        code.iter().any(|it| matches!(&*it.operation(), "int" | "sti" | "cli" | "iret"));
    let file = &model.files()[range.file.index()];
    let warning = Diagnostic::warning(
        "in NASM's dialect this `hlt` only waits for the timer, and the program runs on; in emu8086 it is the end",
    );
    (!has_interrupts).then(|| warning.at(file, file.line_at(range.start)).with_fix(WHICH_DIALECT))
}

fn two_readings(model: &SourceModel, range: SourceRange) -> Diagnostic {
    let name = text::decode(written(model, range).bytes());
    let message = format!(
        "`{name}` is an address in NASM and a value in emu8086, and this source could be for either: \
         it is read as NASM's"
    );
    let file = &model.files()[range.file.index()];
    Diagnostic::warning(message)
        .at(file, file.line_at(range.start))
        .with_columns(file.column_at(range.start)..file.column_at(range.end))
        .with_fix(WHICH_DIALECT)
}

fn written(model: &SourceModel, range: SourceRange) -> Passage {
    let bytes = &model.files()[range.file.index()].bytes;
    Passage::new(bytes.get(range.start as usize..range.end as usize).unwrap_or_default(), range)
}

/// The lines that define data, in order, each with its file and the size of its elements.
struct Variables<'a> {
    model: &'a SourceModel,
    lines: Vec<((usize, u32), u8)>,
}

impl<'a> Variables<'a> {
    fn of(model: &'a SourceModel) -> Self {
        let data =
            model.statements().filter(|statement| statement.content() != Content::Instruction);
        let mut lines: Vec<_> =
            data.map(|own| (place(model, own.range()), own.element_size())).collect();
        lines.sort_unstable();
        Self { model, lines }
    }

    /// The size of the variable's elements, and whether emu8086 would take it for a variable too:
    /// with a colon it is a label there, and stands for its offset as in NASM.
    fn named_in(&self, operand: &OperandView) -> Option<(u8, bool)> {
        operand.symbols().find_map(|symbol: &Symbol| {
            let line = place(self.model, symbol.definition);
            let index = self.lines.binary_search_by_key(&line, |(own, _)| *own).ok()?;
            let after = SourceRange {
                start: symbol.definition.end,
                end: symbol.definition.end + 1,
                ..symbol.definition
            };
            let is_place = matches!(symbol.kind, SymbolKind::Label | SymbolKind::Variable);
            is_place.then(|| (self.lines[index].1, written(self.model, after).bytes() != b":"))
        })
    }
}

fn place(model: &SourceModel, range: SourceRange) -> (usize, u32) {
    (range.file.index(), model.files()[range.file.index()].line_at(range.start))
}

impl Evidence {
    fn of(model: &SourceModel) -> Self {
        let (variables, mut evidence) = (Variables::of(model), Self::default());
        model.statements().for_each(|statement| evidence.note(statement, &variables));
        evidence
    }

    fn note(&mut self, statement: StatementView, variables: &Variables) {
        let operation = statement.operation();
        if statement.content() != Content::Instruction
            || Mnemonic::named(operation.as_bytes()).is_some_and(Mnemonic::is_branch)
        {
            return;
        }
        let operands: Vec<_> = statement.operands().collect();
        let registers = |operand: &OperandView| {
            let text = written(variables.model, operand.range);
            Scanner::new(&text).tokens().filter_map(|word| word.register()).collect::<Vec<_>>()
        };
        for (index, operand) in
            operands.iter().enumerate().filter(|(_, own)| own.spelling == Spelling::Bracketed)
        {
            self.as_addresses +=
                registers(operand).into_iter().filter(|&own| self.holds(own)).count();
            let is_write = index == 0 && operation == "mov";
            let count =
                if is_write { &mut self.bracketed_writes } else { &mut self.bracketed_reads };
            *count +=
                usize::from(operand.symbols().any(|symbol| symbol.kind != SymbolKind::Constant));
        }
        self.note_implied_pointers(&operation);
        let register = |operand: Option<&OperandView>| {
            operand
                .filter(|own| own.spelling == Spelling::Register)
                .and_then(|own| registers(own).pop())
        };
        let (target, source) = (register(operands.first()), register(operands.get(1)));
        let bare =
            operands.last().filter(|own| own.spelling == Spelling::Bare && operation != "lea");
        let variable =
            bare.and_then(|own| variables.named_in(own)).filter(|(_, is_variable)| *is_variable);
        if let (Some(operand), Some((size, _))) = (bare, variable) {
            self.first_bare_name.get_or_insert(operand.range);
            match target.map(RegisterName::size) {
                Some(1) => self.as_values += 1,
                _ if size == 1 => {
                    self.as_addresses += 1;
                    self.fills_word_with_byte |= operation == "mov" && target.is_some();
                }
                _ => {}
            }
        }
        self.note_arithmetic(
            &operation,
            target,
            variable.is_some() || source.is_some_and(|own| self.holds(own)),
        );
    }

    fn holds(&self, register: RegisterName) -> bool {
        register.is_general()
            && register.size() == 2
            && self.holds_name[usize::from(register.number)]
    }

    fn note_implied_pointers(&mut self, operation: &str) {
        let pointers: &[RegisterName] = match operation.get(..4).unwrap_or(operation) {
            "lods" => &[RegisterName::SI],
            "stos" | "scas" => &[RegisterName::DI],
            "movs" | "cmps" => &[RegisterName::SI, RegisterName::DI],
            "xlat" => &[RegisterName::BX],
            _ => &[],
        };
        self.as_addresses += pointers.iter().filter(|&&own| self.holds(own)).count();
    }

    /// `from_name` is whether the second operand is a bare name, or a register that holds one.
    fn note_arithmetic(&mut self, operation: &str, target: Option<RegisterName>, from_name: bool) {
        let Some(target) = target.filter(|own| own.is_general() && own.size() == 2) else { return };
        let is_held = self.holds(target);
        match operation {
            "mov" | "pop" | "lea" => self.holds_name[usize::from(target.number)] = from_name,
            "add" | "adc" | "and" | "or" | "xor" => {
                self.as_values += usize::from(is_held && from_name)
            }
            "mul" | "imul" | "div" | "idiv" => {
                self.as_values += usize::from(is_held || self.holds(RegisterName::AX));
            }
            "neg" | "not" | "rol" | "ror" => self.as_values += usize::from(is_held),
            _ => {}
        }
    }
}
