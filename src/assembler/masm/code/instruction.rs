//! One instruction, and the spellings for which the dialects make other or several instructions.

use super::operands::WrittenOperand;
use crate::Content;
use crate::masm::expression::is_segment_register;
use crate::masm::text::{Language, Scanner};
use crate::masm::translator::{Attempt, Translator, expected, refusal};
use crate::mistake::Mistake;
use crate::x86::{
    Instruction, Mnemonic, OperandKind, Prefixes, Problem, RegisterName, TypedOperand,
};

/// Each with the index of the operand whose segment can be overridden.
const STRING_INSTRUCTIONS: [(&str, Option<usize>); 8] = [
    ("movs", Some(1)),
    ("cmps", Some(0)),
    ("lods", Some(0)),
    ("outs", Some(1)),
    ("xlat", Some(0)),
    ("stos", None),
    ("scas", None),
    ("ins", None),
];

impl Translator<'_, '_> {
    pub(crate) fn is_instruction(&self, word: &Scanner) -> bool {
        self.operation(word).is_some()
            || self.flag_instruction(word).is_some()
            || self.take_prefix(&mut { *word }, &mut Prefixes::default())
    }

    /// The mnemonic, or for a string instruction that takes its size from its operands, the byte form.
    fn operation(&self, word: &Scanner) -> Option<Mnemonic> {
        let stem = STRING_INSTRUCTIONS.iter().find(|(stem, _)| word.is_word(stem));
        match stem {
            Some((stem, _)) => Mnemonic::named(format!("{stem}b").as_bytes()),
            None if word.is_word("pushw") || word.is_word("pushd") => Mnemonic::named(b"push"),
            None => word.mnemonic().or_else(|| Some(sized_loop(word)?.0)),
        }
    }

    /// What one of TASM's flag instructions stands for. TASM narrows it to a byte where it can.
    fn flag_instruction(&self, word: &Scanner) -> Option<&'static str> {
        const FLAG_INSTRUCTIONS: [(&str, &str); 4] =
            [("setflag", "or"), ("maskflag", "and"), ("testflag", "test"), ("flipflag", "xor")];
        FLAG_INSTRUCTIONS
            .iter()
            .find(|(name, _)| self.is_tasm() && word.is_word(name))
            .map(|own| own.1)
    }

    fn take_prefix(&self, line: &mut Scanner, prefixes: &mut Prefixes) -> bool {
        let named = line.look_up(|word| RegisterName::named(word.strip_prefix(b"seg")?));
        if let Some(register) =
            line.register().filter(|&own| is_segment_register(own) && line.peek().is(b':'))
        {
            prefixes.segment = Some(register);
            line.advance();
        } else if let Some(register) =
            named.filter(|&own| is_segment_register(own) && self.is_tasm())
        {
            prefixes.segment = Some(register);
        } else if line
            .look_up(|word| (word.len() > 3 || word == b"rep").then(|| prefixes.add(word)))
            != Some(true)
        {
            return false;
        }
        line.advance();
        true
    }

    pub(crate) fn instruction(&mut self, line: &mut Scanner) -> Attempt {
        let outcome = self.check_own_frame(line);
        self.recover(outcome)?;
        self.begin_code()?;
        self.note_instruction();
        let (first, mut prefixes) = (*line, Prefixes::default());
        while self.take_prefix(line, &mut prefixes) {}
        if line.is_at_end() {
            self.begin_instruction(first.bytes());
            self.asm.emit(&prefixes.bytes(2));
            return Ok(());
        }
        let word = line.take();
        if let Some(plain) = self.flag_instruction(&word) {
            return self.generate(&format!("{plain} {{}}"), &[&line.take_rest()]);
        }
        let fix = "a prefix goes before an instruction: `rep movsb`";
        let mnemonic =
            self.operation(&word).ok_or_else(|| expected(&word, "an instruction", fix))?;
        prefixes.address_size = sized_loop(&word).map(|(_, size)| size).or(prefixes.address_size);
        match mnemonic.name() {
            "ret" | "iret" if !self.procedures.is_empty() => {
                return self.return_from_procedure(word, line);
            }
            "push" | "pop" | "inc" | "dec" if self.is_tasm() => {
                return self.each_operand(word, mnemonic, line);
            }
            "call" | "jmp" if self.is_tasm() && self.extended_call(mnemonic, line)? => {
                return Ok(());
            }
            _ => {}
        }
        self.begin_instruction(word.bytes());
        let mut operands = Vec::new();
        if !line.is_at_end() {
            self.each_item(line, |this, line| {
                operands.push(this.operand(mnemonic, line)?);
                Ok(())
            })?;
        }
        self.expect_end(line)?;
        self.encode_written(word, mnemonic, prefixes, &operands)
    }

    pub(super) fn begin_instruction(&mut self, name: &[u8]) {
        let operation = self.asm.atoms.intern(name);
        self.asm.begin_statement(self.at, operation, Content::Instruction, 0);
    }

    /// TASM's `push ax bx`.
    fn each_operand(&mut self, word: Scanner, mnemonic: Mnemonic, line: &mut Scanner) -> Attempt {
        loop {
            self.begin_instruction(word.bytes());
            self.modes.has_spaced_operands =
                matches!(mnemonic.name(), "push" | "pop") && self.modes.is_ideal;
            let operand = self.operand(mnemonic, line);
            self.modes.has_spaced_operands = false;
            self.encode_written(word, mnemonic, Prefixes::default(), &[operand?])?;
            if line.is_at_end() || line.is(b',') {
                return Ok(());
            }
        }
    }

    /// TASM's `call name language, arguments`. Returns whether it was one.
    fn extended_call(&mut self, mnemonic: Mnemonic, line: &mut Scanner) -> Attempt<bool> {
        let is_language = |word: &Scanner| {
            word.look_up(Language::named).is_some()
                && (word.peek().is(b',') || word.peek().is_at_end())
        };
        let ends_target =
            |word: &Scanner| word.is(b',') || word.is_word("method") || is_language(word);
        let Some(rest) = line.tokens().skip(1).find(ends_target) else { return Ok(false) };
        let mut target = rest.passage_since(line);
        *line = rest;
        let method = line.eat_word("method").then_some(*line);
        if method.is_some() {
            let mut after = line.tokens().find(|word| word.is(b',') || is_language(word));
            line.skip_rest();
            *line = *after.get_or_insert(*line);
        }
        let language = line.look_up(Language::named).inspect(|_| line.advance());
        line.eat(b',');
        let (signature, pushed) = self.push_extended(&target, language, line)?;
        if let Some(mut method) = method {
            target = self.method_target(&target, &mut method)?;
        }
        self.generate(&format!("{} {{}}", mnemonic.name()), &[&target])?;
        self.clean_stack(&signature, pushed).map(|()| true)
    }

    fn encode_written(
        &mut self,
        word: Scanner,
        mnemonic: Mnemonic,
        mut prefixes: Prefixes,
        written: &[WrittenOperand],
    ) -> Attempt {
        // With an unknown name the sizes are unknown too, and any error would be a guess.
        let is_doubtful = written.iter().any(|operand| operand.value.quantity.is_unknown);
        let (mnemonic, written) = match self.string_form(&word, mnemonic, &mut prefixes, written)? {
            Some(mnemonic) => (mnemonic, [].as_slice()),
            None => (mnemonic, written),
        };
        let mut operands = self.typed_operands(mnemonic, written)?;
        if word.is_word("pushd") {
            operands.iter_mut().for_each(|operand| operand.size = Some(4));
        }
        if self.rewrite(mnemonic, &mut operands)? {
            return Ok(());
        }
        let instruction = Instruction { mnemonic, prefixes, operands: &operands, range: self.at };
        match self.asm.try_instruction(&instruction) {
            Err(problem) if !is_doubtful => self.retry(problem, &instruction, written),
            // It takes room all the same, so that the next pass starts from likely addresses.
            Err(_) => {
                self.asm.reserve(4);
                Ok(())
            }
            Ok(()) => Ok(()),
        }
    }

    fn retry(
        &mut self,
        problem: Problem,
        instruction: &Instruction,
        written: &[WrittenOperand],
    ) -> Attempt {
        let mut mistake = problem.explain(instruction, &self.asm.sources, self.dialect);
        let mut operands = instruction.operands.to_vec();
        let is_memory = |operand: &TypedOperand| matches!(operand.kind, OperandKind::Memory(_));
        let is_stack = matches!(instruction.mnemonic.name(), "push" | "pop");
        let deserves_warning = match operands.iter().position(is_memory) {
            Some(index) if is_stack && matches!(problem, Problem::NoSize(_)) => {
                operands[index].size = Some(2);
                false
            }
            Some(index)
                if let Some((size, warns)) =
                    self.lenient_size(problem, &written[index], &operands) =>
            {
                operands[index].size = Some(size);
                let used = if size == 1 { "byte" } else { "word" };
                mistake.fix = mistake
                    .fix
                    .map(|fix| format!("{fix}; {} takes a {used}", self.dialect.title()));
                warns
            }
            _ => return Err(self.in_dialect(problem, mistake).into()),
        };
        match self.asm.try_instruction(&Instruction { operands: &operands, ..*instruction }) {
            Ok(()) if deserves_warning => self.tolerate(Err(mistake.into()))?,
            Ok(()) => {}
            Err(_) => {
                let mistake = problem.explain(instruction, &self.asm.sources, self.dialect);
                return Err(self.in_dialect(problem, mistake).into());
            }
        }
        Ok(())
    }

    /// IDEAL mode spells its directives otherwise.
    fn in_dialect(&self, problem: Problem, mut mistake: Mistake) -> Mistake {
        if self.modes.is_ideal && matches!(problem, Problem::NeedsProcessor(_)) {
            mistake.fix = mistake.fix.map(|fix| fix.replace("`.", "`p"));
        }
        mistake
    }

    /// `movs dest, source` and its kin name operands only to give a size and a segment.
    fn string_form(
        &mut self,
        word: &Scanner,
        mnemonic: Mnemonic,
        prefixes: &mut Prefixes,
        written: &[WrittenOperand],
    ) -> Attempt<Option<Mnemonic>> {
        let stem = mnemonic.name().strip_suffix(['b', 'w', 'd']);
        let Some(&(stem, source)) = STRING_INSTRUCTIONS.iter().find(|(own, _)| Some(*own) == stem)
        else {
            return Ok(None);
        };
        if let Some(operand) = source.and_then(|index| written.get(index)) {
            let memory = self.memory_operand(&operand.value, operand.range, true)?;
            prefixes.segment = memory.segment.or(prefixes.segment);
        }
        if !word.is_word(stem) || stem == "xlat" {
            return Ok(Some(mnemonic));
        }
        let suffix = match written.iter().find_map(WrittenOperand::size) {
            Some(1) => "b",
            Some(2) => "w",
            Some(4) => "d",
            _ if written.iter().any(|operand| operand.value.quantity.is_unknown) => "b",
            _ => {
                let fix = format!("write `{stem}b` or `{stem}w`");
                return Err(refusal(self.at, format!("`{stem}` has no size here"), fix));
            }
        };
        Ok(Mnemonic::named(format!("{stem}{suffix}").as_bytes()))
    }
}

/// `loopw` and `loopd` with their kin, and the size of the register that each counts in.
fn sized_loop(word: &Scanner) -> Option<(Mnemonic, u8)> {
    word.look_up(|name| {
        let condition = name.strip_prefix(b"loop")?;
        // TASM has the letter before the condition, and MASM after it.
        let ([letter @ (b'w' | b'd'), condition @ ..] | [condition @ .., letter @ (b'w' | b'd')]) =
            condition
        else {
            return None;
        };
        Some((
            Mnemonic::named(&[b"loop", condition].concat())?,
            if *letter == b'w' { 2 } else { 4 },
        ))
    })
}
