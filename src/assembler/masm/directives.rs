//! The table of directives, and those that only change a setting.

use super::program::Assumptions;
use super::text::{Keyword, Language, Scanner};
use super::translator::{Attempt, Setback, Translator, expect_name, expected, refusal};
use crate::x86::Processor;

/// What `PUSHCONTEXT` keeps.
pub(crate) struct SavedContext {
    assumptions: Assumptions,
    radix: u32,
    processor: Processor,
}

impl Translator<'_, '_> {
    /// A directive at the start of a statement.
    pub(crate) fn directive(
        &mut self,
        keyword: Keyword,
        word: Scanner,
        line: &mut Scanner,
    ) -> Attempt {
        match keyword {
            Keyword::Define(_) | Keyword::Size(_) => self.data(None, word, line),
            Keyword::Assume => self.assume(line),
            Keyword::Org => self.origin(line),
            Keyword::Even => self.align(2),
            Keyword::Align => self.align_directive(line),
            Keyword::Model => self.memory_model(line),
            Keyword::Simplified(which) => self.simplified_segment(which, word, line),
            Keyword::Startup => self.startup(),
            Keyword::Exit => self.exit(line),
            Keyword::End => self.end(line),
            Keyword::Invoke => self.invoke(line),
            Keyword::Arg => self.arguments_directive(line),
            Keyword::Local => self.local_variables(line),
            Keyword::Uses => self.uses_directive(line),
            Keyword::Public => self.public(line),
            Keyword::Extern | Keyword::Global => self.external(keyword == Keyword::Global, line),
            Keyword::Alias => self.alias(line),
            Keyword::TablePointer => self.table_pointer(),
            Keyword::TableInstance => self.table_instance(),
            Keyword::TableInit => self.initialise_table(line),
            Keyword::Comm => self.communal(line),
            Keyword::DotIf => self.begin_if(line),
            Keyword::DotElseIf => self.else_if(Some(line)),
            Keyword::DotElse => self.else_if(None),
            Keyword::DotEndIf => self.end_if(),
            Keyword::DotWhile => self.begin_while(line),
            Keyword::DotEndW => self.end_while(),
            Keyword::DotRepeat => self.begin_repeat(),
            Keyword::DotUntil => self.until(line),
            Keyword::DotUntilCxz => self.until_cx_is_zero(line),
            Keyword::DotBreak => self.leave_round(true, line),
            Keyword::DotContinue => self.leave_round(false, line),
            Keyword::Endm if self.is_emu8086() => {
                let outcome = Err(self.outside_macro());
                line.skip_rest();
                self.tolerate(outcome)
            }
            Keyword::Endm => Err(self.outside_macro()),
            Keyword::Radix => self.radix(line),
            Keyword::PushContext => self.push_context(line),
            Keyword::PopContext => self.pop_context(line),
            Keyword::Option => self.each_item(line, Self::option),
            Keyword::Locals(is_on) => self.locals(is_on, line),
            _ if self.switch(keyword) => Ok(()),
            _ => self.keyword_first(keyword, word, line),
        }
    }

    /// A directive that has a name before it, or in TASM's and emu8086's order, after it.
    pub(crate) fn named_directive(
        &mut self,
        keyword: Keyword,
        name: Option<Scanner>,
        word: Scanner,
        line: &mut Scanner,
    ) -> Attempt {
        match (keyword, name) {
            (Keyword::Define(_) | Keyword::Size(_), _) => self.data(name, word, line),
            (Keyword::Endp, _) => self.end_procedure(name),
            (Keyword::Ends, _) if self.structures.is_empty() => self.end_segment(name),
            (Keyword::Ends, _) => self.end_structure(),
            (Keyword::Struc | Keyword::Union, _) => {
                self.begin_structure(name, keyword == Keyword::Union, line)
            }
            (Keyword::Endm, _) => Err(self.outside_macro()),
            (Keyword::Equ, Some(name)) => self.assign(name, line),
            (Keyword::Label, Some(name)) => self.typed_label(name, line),
            (Keyword::Record, Some(name)) => self.record(name, line),
            (Keyword::Enum, Some(name)) => self.enumeration(name, line),
            (Keyword::Typedef, Some(name)) => self.type_definition(name, line),
            (Keyword::Segment, Some(name)) => self.begin_segment(name, line),
            (Keyword::Group, Some(name)) => self.group(name, line),
            (Keyword::Proc, Some(name)) => self.begin_procedure(name, line),
            (Keyword::Proto, Some(name)) => self.prototype(name, line),
            _ => Err(needs_name(&word)),
        }
    }

    fn keyword_first(&mut self, keyword: Keyword, word: Scanner, line: &mut Scanner) -> Attempt {
        if keyword == Keyword::Equ {
            return Err(needs_name(&word));
        }
        // Older TASM has `proc c name`.
        let outer_language = self.modes.language;
        if keyword == Keyword::Proc
            && line.peek().keyword().is_none()
            && line.peek().look_up(Language::named).is_none()
        {
            self.modes.language = self.language_before_name(line);
        }
        let name = line.is_name().then(|| line.take());
        let is_nested = !self.structures.is_empty();
        let outcome = self.named_directive(keyword, name, word, line);
        self.modes.language = outer_language;
        match name {
            Some(name) if !is_nested => self.check_keyword_first(&word, &name).and(outcome),
            None if self.is_masm() && !is_nested => outcome.and(Err(needs_name(&word))),
            _ => outcome,
        }
    }

    pub(crate) fn check_keyword_first(&self, word: &Scanner, name: &Scanner) -> Attempt {
        if !self.is_masm() {
            return Ok(());
        }
        let fix = format!("write `{} {}`", name.text(), word.text());
        Err(refusal(self.at, format!("in MASM the name comes before `{}`", word.text()), fix))
    }

    /// Refuses a directive that belongs to another of the three dialects.
    pub(crate) fn check_dialect(&self, word: &Scanner) -> Attempt {
        let is_tasm_only = word.is_tasm_only();
        let is_beyond_emu8086 = word.keyword().is_some_and(|keyword| {
            keyword.is_masm_6() || matches!(keyword, Keyword::Processor(_) | Keyword::Struc)
        });
        let owner = match () {
            () if is_tasm_only && !self.is_tasm() => "TASM",
            () if is_beyond_emu8086 && self.is_emu8086() && self.plan.is_guessed => "MASM",
            () => return Ok(()),
        };
        let message =
            format!("`{}` is {owner}'s, and {} lacks it", word.text(), self.dialect.title());
        Err(refusal(
            word.range(),
            message,
            format!("build with `--dialect {}`", owner.to_lowercase()),
        ))
    }

    /// The directives without operands. Returns whether it was one.
    fn switch(&mut self, keyword: Keyword) -> bool {
        match keyword {
            Keyword::Processor(processor) => self.select_processor(processor),
            Keyword::Ideal | Keyword::Masm => {
                self.modes.is_ideal = keyword == Keyword::Ideal;
                self.scopes.local_prefix = self.modes.is_ideal.then(|| b"@@".to_vec());
            }
            Keyword::Jumps(is_on) => self.asm.encoding.rebuilds_far_branches = is_on,
            Keyword::Dosseg => self.asm.linkage.wants_dos_order = !self.is_emu8086(),
            Keyword::Alpha => self.asm.linkage.sorts_sections = true,
            _ => return false,
        }
        true
    }

    pub(crate) fn select_processor(&mut self, processor: Processor) {
        self.asm.encoding.processor = processor;
        self.asm.encoding.waits_before_x87 = processor < Processor::I286;
    }

    fn locals(&mut self, is_on: bool, line: &mut Scanner) -> Attempt {
        let prefix = if line.is_name() { line.take().bytes() } else { b"@@" };
        self.scopes.local_prefix = is_on.then(|| prefix.to_ascii_lowercase());
        Ok(())
    }

    fn radix(&mut self, line: &mut Scanner) -> Attempt {
        let (start, before) = (*line, std::mem::replace(&mut self.modes.radix, 10));
        let radix = self.constant(line);
        self.modes.radix = before;
        self.modes.radix = u32::try_from(radix?)
            .ok()
            .filter(|radix| (2..=16).contains(radix))
            .ok_or_else(|| {
                refusal(line.range_since(&start), "there is no such radix", "give one from 2 to 16")
            })?;
        Ok(())
    }

    fn push_context(&mut self, line: &mut Scanner) -> Attempt {
        self.asm.check_nesting(self.contexts.len(), self.at)?;
        let (assumptions, processor) = (self.assumptions.clone(), self.asm.encoding.processor);
        self.contexts.push(SavedContext { assumptions, radix: self.modes.radix, processor });
        line.skip_rest();
        Ok(())
    }

    fn pop_context(&mut self, line: &mut Scanner) -> Attempt {
        let nothing = || refusal(self.at, "nothing has been saved", "put `pushcontext` before it");
        let saved = self.contexts.pop().ok_or_else(nothing)?;
        let restores = |part| {
            line.is_at_end() || line.tokens().any(|word| word.is_word(part) || word.is_word("all"))
        };
        if restores("assumes") {
            self.assumptions = saved.assumptions;
        }
        if restores("radix") {
            self.modes.radix = saved.radix;
        }
        if restores("cpu") {
            self.select_processor(saved.processor);
        }
        line.skip_rest();
        Ok(())
    }

    fn option(&mut self, line: &mut Scanner) -> Attempt {
        const WITHOUT_EFFECT: [&str; 22] = [
            "dotname",
            "nodotname",
            "emulator",
            "noemulator",
            "expr16",
            "expr32",
            "m510",
            "nom510",
            "nokeyword",
            "nosignextend",
            "oldmacros",
            "nooldmacros",
            "oldstructs",
            "nooldstructs",
            "readonly",
            "noreadonly",
            "scoped",
            "noscoped",
            "segment",
            "setif2",
            "fieldalign",
            "procalign",
        ];
        let name = expect_name(line, "an option's name")?;
        let mut value = *line;
        if line.eat(b':') {
            value = *line;
            if super::text::literal(line).is_none() {
                expect_name(line, "the option's value")?;
            }
        }
        match name.bytes().to_ascii_lowercase().as_slice() {
            b"language" => self.modes.language = value.look_up(Language::named).unwrap_or_default(),
            b"casemap" => self.modes.keeps_case = value.is_word("none"),
            b"offset" => self.modes.offsets_from_group = Some(!value.is_word("segment")),
            b"proc" => self.modes.keeps_procedures_private = value.is_word("private"),
            b"prologue" => self.modes.omits_prologue = is_none(&value, "prologuedef")?,
            b"epilogue" => self.modes.omits_epilogue = is_none(&value, "epiloguedef")?,
            b"ljmp" => self.asm.encoding.rebuilds_conditions = true,
            b"noljmp" => self.asm.encoding.rebuilds_conditions = false,
            _ if WITHOUT_EFFECT.iter().any(|known| name.is_word(known)) => {}
            _ => return Err(expected(&name, "an option's name", "one is `option casemap:none`")),
        }
        Ok(())
    }
}

fn is_none(value: &Scanner, default: &str) -> Attempt<bool> {
    if value.is_word("none") || value.is_word(default) {
        return Ok(value.is_word("none"));
    }
    let fix = "use `none`, and call the macro in each procedure";
    Err(refusal(value.range(), "lab86 cannot use a macro as a prologue or an epilogue", fix))
}

fn needs_name(word: &Scanner) -> Setback {
    let fix = format!("put the name first, with no colon: `name {}`", word.text());
    refusal(word.range(), format!("`{}` needs a name", word.text()), fix)
}
