//! Tells a source for another machine, which would otherwise get an error on every line.

use super::marks::statements;
use crate::Diagnostic;
use crate::masm::{Keyword, Scanner};

/// How many lines must look like another processor's.
const MIN_LINES: usize = 2;

/// Each processor, with mnemonics, directives and registers that no x86 assembler has.
#[rustfmt::skip]
const PROCESSORS: [(&str, &[&str]); 8] = [
    ("the 8085", &["mvi", "lxi", "lda", "sta", "lhld", "shld", "ldax", "stax", "inx", "dcx", "inr", "dcr", "dad", "cpi", "adi", "sui", "ana", "ora", "xra", "cma", "ral", "rar"]),
    ("the 8051", &["sjmp", "ljmp", "ajmp", "acall", "lcall", "djnz", "cjne", "setb", "movx", "movc", "addc", "subb", "anl", "orl", "xrl", "cpl", "dptr", "@r0", "@r1"]),
    ("MIPS", &["$t0", "$t1", "$t2", "$s0", "$s1", "$v0", "$a0", "$a1", "$ra", "$sp", "$zero", ".asciiz"]),
    ("RISC-V", &["ecall", "addi", "jalr", "auipc", "bnez", "beqz"]),
    ("ARM", &["ldr", "ldrb", "strb", "bx", "bl", "svc", "swi", "area", "stmfd", "ldmfd", "adds", "subs"]),
    ("a PIC", &["movlw", "movwf", "movf", "clrf", "btfss", "btfsc", "decfsz", "banksel"]),
    ("an AVR", &["ldi", "rjmp", "rcall", "brne", "breq", "sbi", "cbi"]),
    ("the 6502", &["ldx", "ldy", "stx", "sty", "jsr", "rts", "dex", "dey", "iny", "tax"]),
];
const WIDE_REGISTERS: [&str; 8] = ["rax", "rbx", "rcx", "rdx", "rsi", "rdi", "rbp", "rsp"];

/// One for 32-bit Windows or Linux may well assemble, so it is told even without `has_failed`.
pub(super) fn other_machine(source: &[u8], has_failed: bool) -> Option<Diagnostic> {
    let has = |text: &str| memchr::memmem::find(source, text.as_bytes()).is_some();
    let may_be_for_linux =
        (has("80h") || has("80H") || has("0x80")) && (has("global") || has("GLOBAL"));
    if !has_failed && !may_be_for_linux {
        return None;
    }
    let mut signs = MachineSigns::default();
    statements(source).for_each(|(_, line)| signs.note(Scanner::new(&line)));
    let machine = signs.machine().filter(|_| has_failed || signs.calls_linux)?;
    Some(Diagnostic::error(format!(
        "this source is for {machine}: lab86 takes 16-bit x86 code for NASM, MASM, TASM and emu8086"
    )))
}

#[derive(Default)]
struct MachineSigns {
    by_processor: [usize; PROCESSORS.len()],
    /// Lines that name a 16-bit register, or an x86 one at least.
    of_x86: usize,
    of_64_bits: usize,
    of_gnu: usize,
    is_flat: bool,
    uses_irvine: bool,
    is_fasm: bool,
    calls_linux: bool,
    calls_pc: bool,
}

impl MachineSigns {
    fn note(&mut self, mut line: Scanner) {
        while line.peek().is(b':') {
            line = line.peek().peek();
        }
        let operand = line.peek();
        let has =
            |words: &[&str]| line.tokens().any(|own| words.iter().any(|word| own.is_word(word)));
        let is_gnu = line
            .tokens()
            .any(|own| own.is(b'%') && !own.peek().is_spaced() && own.peek().register().is_some());
        self.of_gnu += usize::from(is_gnu);
        self.of_64_bits += usize::from(has(&WIDE_REGISTERS));
        self.of_x86 += usize::from(operand.tokens().any(|own| own.register().is_some()));
        self.is_flat |= line.keyword() == Some(Keyword::Model) && has(&["flat"]);
        if line.keyword() == Some(Keyword::Include) {
            self.uses_irvine |= has(&["irvine32"]);
            self.is_flat |= has(&["masm32", "masm32rt", "kernel32"]);
        }
        let is_format =
            ["pe", "pe64", "elf", "elf64", "ms", "mz"].iter().any(|own| operand.is_word(own));
        self.is_fasm |=
            line.is_word("format") && is_format || line.is(b'#') && operand.is_word("fasm");
        if line.is_word("int") {
            let is_linux = operand.is_word("80h") || operand.is_word("0x80");
            *(if is_linux { &mut self.calls_linux } else { &mut self.calls_pc }) = true;
        }
        self.calls_pc |=
            line.keyword() == Some(Keyword::Org) || line.rest().starts_with(b"..start");
        for (count, (_, words)) in self.by_processor.iter_mut().zip(PROCESSORS) {
            // `bx` and `bl` are ARM's only as mnemonics.
            let is_own = |word: Scanner| words.iter().any(|own| word.is_word(own));
            let names_one = operand.tokens().any(|word| word.register().is_none() && is_own(word));
            *count += usize::from(is_own(line) && operand.keyword().is_none() || names_one);
        }
    }

    fn machine(&self) -> Option<&'static str> {
        let (count, (processor, _)) =
            self.by_processor.into_iter().zip(PROCESSORS).rev().max_by_key(|own| own.0)?;
        Some(match () {
            () if self.uses_irvine => "32-bit Windows, with Irvine's library",
            () if self.is_fasm => "FASM, another assembler",
            () if self.is_flat => "a 32-bit system (`.model flat`)",
            () if self.of_gnu >= MIN_LINES => "the GNU assembler, in AT&T syntax",
            () if self.of_64_bits >= MIN_LINES && !self.calls_pc => "a 64-bit system",
            () if self.calls_linux && !self.calls_pc => "32-bit Linux (`int 80h`)",
            () if count > self.of_x86 && (count >= MIN_LINES || self.of_x86 == 0) => processor,
            () => return None,
        })
    }
}
