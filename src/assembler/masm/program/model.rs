//! `.MODEL` and the simplified segments, with `.STARTUP` and `.EXIT`.

use crate::masm::text::{Language, Passage, Scanner, Simplified};
use crate::masm::translator::{Attempt, Translator, expected, refusal};
use crate::omf::Combine;
use crate::quantity::{Anchor, SectionId};
use crate::x86::{Processor, RegisterName};
use crate::{Content, advice};

const DEFAULT_STACK_BYTES: i64 = 1024;
const COM_ORIGIN: u32 = 0x100;

/// In the order of their `@Model` numbers.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) enum MemoryModel {
    Tiny,
    #[default]
    Small,
    Compact,
    Medium,
    Large,
    Huge,
}

impl MemoryModel {
    const NAMES: [(&str, Self); 8] = [
        ("tiny", Self::Tiny),
        ("small", Self::Small),
        ("compact", Self::Compact),
        ("medium", Self::Medium),
        ("large", Self::Large),
        ("huge", Self::Huge),
        ("tchuge", Self::Huge),
        ("tpascal", Self::Compact),
    ];

    pub fn has_far_code(self) -> bool {
        matches!(self, Self::Medium | Self::Large | Self::Huge)
    }

    pub fn has_far_data(self) -> bool {
        matches!(self, Self::Compact | Self::Large | Self::Huge)
    }
}

impl Translator<'_, '_> {
    pub(crate) fn memory_model(&mut self, line: &mut Scanner) -> Attempt {
        if self.is_emu8086() {
            line.skip_rest();
            return Ok(());
        }
        if self.asm.encoding.processor >= Processor::I386 && self.modes.model.is_none() {
            self.note_16_bit_default(line.passage);
        }
        let model = self.model_options(line);
        self.adopt_model(*model.as_ref().unwrap_or(&MemoryModel::Small))?;
        model.map(drop)
    }

    fn model_options(&mut self, line: &mut Scanner) -> Attempt<MemoryModel> {
        let (start, mut model) = (*line, None);
        while !line.is_at_end() {
            let word = line.take();
            if let Some((_, named)) = MemoryModel::NAMES.iter().find(|(name, _)| word.is_word(name))
            {
                model = Some(*named);
            } else if let Some(language) = word.look_up(Language::named) {
                self.modes.language = language;
            } else if word.is_word("farstack") {
                self.modes.has_far_stack = true;
            } else if word.look_up(Language::modifier).is_none()
                && ![",", ".", "nearstack", "os_dos", "dos", "use16"]
                    .iter()
                    .any(|own| word.is_word(own))
            {
                let meant = advice::closest(&word.text(), MemoryModel::NAMES.map(|(name, _)| name));
                let meant = meant.unwrap_or("small");
                let fix = format!("did you mean `{meant}`?");
                return Err(expected(&word, "a memory model", fix).mended_at(word.range(), meant));
            }
        }
        model.ok_or_else(|| expected(&start, "a memory model", "most programs are `small`"))
    }

    /// Declares the segments that every model has, and what the registers are taken to reach.
    fn adopt_model(&mut self, model: MemoryModel) -> Attempt {
        if self.modes.model.is_some() {
            return Ok(());
        }
        self.modes.model = Some(model);
        let code = self.standard_segment(Simplified::Code, None)?;
        let data = self.standard_segment(Simplified::Data, None)?;
        let group = self.asm.group_of(data).map(Anchor::Group);
        self.assumptions.set(RegisterName::DS, group);
        self.assumptions.set(RegisterName::SS, group.filter(|_| !self.modes.has_far_stack));
        self.assume_code(code);
        Ok(())
    }

    fn assume_code(&mut self, section: SectionId) {
        let frame = self.asm.group_of(section).map_or(Anchor::Section(section), Anchor::Group);
        self.assumptions.set(RegisterName::CS, Some(frame));
    }

    pub(crate) fn code_segment_name(&self) -> String {
        let is_far = self.modes.model.is_some_and(MemoryModel::has_far_code);
        format!("{}_TEXT", if is_far { self.module_name() } else { String::new() })
    }

    /// Declares a simplified segment as Microsoft's conventions name it.
    pub(crate) fn standard_segment(
        &mut self,
        which: Simplified,
        name: Option<Scanner>,
    ) -> Attempt<SectionId> {
        let code_name = self.code_segment_name();
        let is_tiny = self.modes.model == Some(MemoryModel::Tiny);
        let (standard, class, alignment, combine, is_near) = match which {
            Simplified::Code => (code_name.as_str(), "CODE", 2, Combine::Public, is_tiny),
            Simplified::Data => ("_DATA", "DATA", 2, Combine::Public, true),
            Simplified::BlankData => ("_BSS", "BSS", 2, Combine::Public, true),
            Simplified::Const => ("CONST", "CONST", 2, Combine::Public, true),
            Simplified::FarData => ("FAR_DATA", "FAR_DATA", 16, Combine::Private, false),
            Simplified::BlankFarData => ("FAR_BSS", "FAR_BSS", 16, Combine::Private, false),
            Simplified::Stack => ("STACK", "STACK", 16, Combine::Stack, !self.modes.has_far_stack),
        };
        // A variable may be called `stack` or `const`, so those two have no symbol.
        let has_symbol =
            !matches!(which, Simplified::Stack | Simplified::Const) || self.modes.has_far_stack;
        let shown = name.map_or(standard.into(), |name| name.text());
        let hidden = if has_symbol { shown.clone() } else { format!("??{shown}") };
        let hidden = Passage::new(hidden.as_bytes(), name.map_or(self.at, |name| name.range()));
        let (section, is_new) = self.declare_segment(&Scanner::new(&hidden))?;
        // emu8086 has no groups: each segment starts at a paragraph, at offset 0.
        let is_grouped = !self.is_emu8086();
        if is_new && !self.plan.is_flat() {
            let attributes = self.asm.attributes(section);
            (attributes.name, attributes.class, attributes.combine) =
                (shown, class.into(), combine);
            attributes.alignment = if is_grouped { alignment } else { 16 };
        }
        if is_near && is_grouped {
            let group = self.declare_group(&Scanner::new(&Passage::new(b"DGROUP", self.at)))?;
            self.asm.add_to_group(group, section);
        }
        Ok(section)
    }

    fn require_model(&mut self, word: &str) -> Attempt {
        if self.modes.model.is_some() || self.is_emu8086() {
            return Ok(());
        }
        let model = if self.modes.is_ideal { "model" } else { ".model" };
        let fix = format!("put `{model} small` before it");
        self.recover(Err(refusal(self.at, format!("`{word}` needs a memory model"), fix)))?;
        self.adopt_model(MemoryModel::Small)
    }

    pub(crate) fn simplified_segment(
        &mut self,
        which: Simplified,
        word: Scanner,
        line: &mut Scanner,
    ) -> Attempt {
        self.require_model(&word.text())?;
        self.plan.note_segment(self.at);
        if which == Simplified::Stack {
            return self.stack(line);
        }
        let can_be_named =
            matches!(which, Simplified::Code | Simplified::FarData | Simplified::BlankFarData);
        let name = (can_be_named && line.is_name()).then(|| line.take());
        let is_far = self.modes.model.is_some_and(MemoryModel::has_far_code);
        let section =
            self.standard_segment(which, name.filter(|_| is_far || which != Simplified::Code))?;
        self.switch_segment(section);
        if which == Simplified::Code {
            self.assume_code(section);
        }
        Ok(())
    }

    fn stack(&mut self, line: &mut Scanner) -> Attempt {
        let start = *line;
        let size = if line.is_at_end() { DEFAULT_STACK_BYTES } else { self.constant(line)? };
        let size = u64::try_from(size).ok().filter(|&size| size <= 0x1_0000).ok_or_else(|| {
            refusal(line.range_since(&start), "a stack has at most 64 KiB", "100h is usual")
        })?;
        if self.plan.is_flat() {
            return Ok(());
        }
        let (outer, section) =
            (self.asm.current_section(), self.standard_segment(Simplified::Stack, None)?);
        self.asm.enter(section);
        let operation = self.asm.atoms.intern(b".stack");
        self.asm.begin_statement(self.at, operation, Content::Reserved, 1);
        self.asm.reserve(size);
        self.return_to(outer);
        Ok(())
    }

    /// `.STARTUP`: the program starts here, with DS, and SS unless the stack is far, at its data.
    pub(crate) fn startup(&mut self) -> Attempt {
        self.require_model(".startup")?;
        let section = self.standard_segment(Simplified::Code, None)?;
        if self.procedures.is_empty() {
            self.switch_segment(section);
        }
        let is_tiny = self.modes.model == Some(MemoryModel::Tiny);
        if is_tiny {
            self.asm.seek(COM_ORIGIN);
        }
        self.define_label(&Scanner::new(&Passage::new(b"@Startup", self.at)), true)?;
        self.start_at(self.asm.here(), self.at);
        if self.is_emu8086() {
            self.plan.entry = Some(self.asm.here());
            return self.generate("mov dx, @data\nmov ds, dx", &[]);
        }
        if is_tiny {
            return Ok(());
        }
        self.generate("mov dx, DGROUP\nmov ds, dx", &[])?;
        if self.modes.has_far_stack {
            return Ok(());
        }
        self.generate("mov bx, ss\nsub bx, dx", &[])?;
        (0..4).try_for_each(|_| self.generate("shl bx, 1", &[]))?;
        self.generate("cli\nmov ss, dx\nadd sp, bx\nsti", &[])
    }

    /// `.EXIT`, with the exit code if there is one.
    pub(crate) fn exit(&mut self, line: &mut Scanner) -> Attempt {
        let code = line.take_rest();
        if code.is_blank() {
            return self.generate("mov ah, 4Ch\nint 21h", &[]);
        }
        let value = self.whole_expression(&code)?;
        match value.quantity.as_number() {
            Some(_) => self.generate("mov ax, 4C00h + low ({})\nint 21h", &[&code]),
            None if value.size() == Some(1) => {
                self.generate("mov al, {}\nmov ah, 4Ch\nint 21h", &[&code])
            }
            None => self.generate("mov ax, {}\nmov ah, 4Ch\nint 21h", &[&code]),
        }
    }
}
