//! `PROC` to `ENDP`: arguments, local variables, and the code that opens and closes a stack frame.

use std::rc::Rc;

use super::hex;
use super::signature::{Heading, StackVariable, saved_registers};
use crate::masm::expression::{Nature, Reading, Role};
use crate::masm::program::Export;
use crate::masm::text::{Language, Passage, Scanner};
use crate::masm::translator::{Attempt, Setback, Translator, expect_name, refusal};
use crate::quantity::{Quantity, Term};
use crate::x86::RegisterName;
use crate::{SourceRange, SymbolId, SymbolKind};

const MAX_OPEN_PROCEDURES: usize = 16;

pub(crate) struct OpenProcedure {
    pub scope: u32,
    name: Passage,
    range: SourceRange,
    symbol: Option<SymbolId>,
    heading: Heading,
    /// The bytes of arguments that `RETURNS` leaves on the stack.
    returned_bytes: u32,
    local_bytes: u32,
    /// Whether its first instruction, label or data has come.
    is_entered: bool,
    open_flows: usize,
}

impl OpenProcedure {
    fn argument_bytes(&self) -> u32 {
        self.heading.arguments.iter().fold(0, |bytes: u32, own| bytes.saturating_add(own.size()))
    }

    fn has_frame(&self) -> bool {
        self.local_bytes > 0 || !self.heading.arguments.is_empty()
    }
}

impl Translator<'_, '_> {
    pub(crate) fn begin_procedure(&mut self, name: Scanner, line: &mut Scanner) -> Attempt {
        self.begin_code()?;
        if self.is_emu8086() {
            // It has no inner procedures, and does not need `ENDP`.
            self.close_procedures();
            line.eat(b':');
        }
        // Inner procedures are rare, so this many means that none has been closed.
        if self.procedures.len() >= MAX_OPEN_PROCEDURES {
            self.close_procedures();
        }
        let mut heading = Heading::default();
        let outcome = self.heading(line, &mut heading);
        let symbol =
            self.define(&name, SymbolKind::Procedure, self.code_address(heading.signature.is_far));
        if self.is_masm()
            && heading.signature.language == Language::None
            && !heading.arguments.is_empty()
        {
            let fix = "name one after `proc`, or for all: `.model small, c`";
            self.recover(Err(refusal(
                self.at,
                "a procedure with parameters needs a language",
                fix,
            )))?;
        }
        let export = match heading.is_public {
            Some(true) => Export::Stated,
            None if self.is_masm() && !self.modes.keeps_procedures_private => Export::Implied,
            _ => Export::Never,
        };
        self.declare(&name, heading.signature.language, None, export)?;
        self.procedures.push(OpenProcedure {
            scope: self.scopes.open(),
            name: name.passage.slice(name.span()),
            range: self.at,
            symbol: symbol.as_ref().ok().copied(),
            heading,
            returned_bytes: 0,
            local_bytes: 0,
            is_entered: false,
            open_flows: self.flows.len(),
        });
        outcome.and_then(|()| self.argument_total(line)).and(symbol.map(drop))
    }

    /// The procedure that a directive which must come before its code belongs to.
    fn unentered_procedure(&mut self, word: &str) -> Attempt<&mut OpenProcedure> {
        let (at, is_tasm) = (self.at, self.is_tasm());
        let fix =
            "put it on the lines right after `proc`, or after `macro` for a macro's own names";
        let misplaced = || refusal(at, format!("`{word}` cannot come here"), fix);
        self.procedures.last_mut().filter(|open| !open.is_entered || is_tasm).ok_or_else(misplaced)
    }

    /// TASM's `ARG`.
    pub(crate) fn arguments_directive(&mut self, line: &mut Scanner) -> Attempt {
        let mut heading = std::mem::take(&mut self.unentered_procedure("arg")?.heading);
        let known = heading.arguments.len();
        self.asm.spend(known)?;
        let outcome =
            if line.is_word("returns") { Ok(()) } else { self.parameters(line, &mut heading) };
        let open = self.unentered_procedure("arg")?;
        open.heading = heading;
        let is_entered = open.is_entered;
        outcome?;
        self.argument_total(line)?;
        if is_entered { self.define_arguments(known) } else { Ok(()) }
    }

    /// What TASM allows after arguments: `= name` for their size, and `RETURNS` with more of them.
    fn argument_total(&mut self, line: &mut Scanner) -> Attempt {
        let bytes = self.procedures.last().map_or(0, OpenProcedure::argument_bytes);
        self.name_total(bytes, line)?;
        if !line.eat_word("returns") {
            return Ok(());
        }
        self.each_item(line, |this, line| {
            let variable = this.stack_variable(line)?;
            let open = this.unentered_procedure("returns")?;
            open.returned_bytes = open.returned_bytes.saturating_add(variable.size());
            let is_last = open.heading.signature.language.pushes_last_first();
            let index = if is_last { open.heading.arguments.len() } else { 0 };
            open.heading.arguments.insert(index, variable);
            Ok(())
        })
    }

    fn name_total(&mut self, bytes: u32, line: &mut Scanner) -> Attempt {
        if line.is(b'=') && !self.is_tasm() {
            return Err(refusal(
                line.range(),
                "only TASM can name this size",
                "build with `--dialect tasm`",
            ));
        }
        if line.eat(b'=') {
            let name = expect_name(line, "a name for the size")?;
            self.define_private(&name, SymbolKind::Assignable, Reading::number(bytes.into()));
        }
        Ok(())
    }

    pub(crate) fn local_variables(&mut self, line: &mut Scanner) -> Attempt {
        self.each_item(line, |this, line| {
            let variable = this.stack_variable(line)?;
            let open = this.unentered_procedure("local")?;
            open.local_bytes = open.local_bytes.saturating_add(variable.size());
            let offset = -i64::from(open.local_bytes);
            this.define_stack_variable(variable.name.as_ref(), &variable, offset);
            Ok(())
        })?;
        let bytes = self.unentered_procedure("local")?.local_bytes;
        self.name_total(bytes, line)
    }

    pub(crate) fn uses_directive(&mut self, line: &mut Scanner) -> Attempt {
        self.unentered_procedure("uses")?.heading.saved_registers.extend(saved_registers(line));
        Ok(())
    }

    fn define_stack_variable(
        &mut self,
        name: Option<&Passage>,
        variable: &StackVariable,
        offset: i64,
    ) {
        let mut quantity = Quantity::of(Term::Register(RegisterName::BP));
        quantity.constant = offset;
        let count = variable.count;
        let nature = Nature {
            first_count: count,
            count,
            is_on_stack: true,
            ..Nature::of(Role::Address, variable.kind)
        };
        if let Some(name) = name {
            self.define_private(
                &Scanner::new(name),
                SymbolKind::Local,
                Reading { quantity, nature },
            );
        }
    }

    /// Gives the arguments from the one at `first` their places above the return address.
    fn define_arguments(&mut self, first: usize) -> Attempt {
        let Some(open) = self.procedures.last_mut() else { return Ok(()) };
        let arguments = std::mem::take(&mut open.heading.arguments);
        let signature = open.heading.signature.clone();
        let mut order: Vec<_> = arguments.iter().enumerate().collect();
        if !signature.language.pushes_last_first() {
            order.reverse();
        }
        let mut offset = if signature.is_far { 6 } else { 4 };
        for (index, argument) in order {
            let name = argument.name.as_ref().filter(|_| index >= first);
            self.define_stack_variable(name, argument, offset);
            offset += i64::from(argument.size());
        }
        self.asm.spend(arguments.len())?;
        let Some(open) = self.procedures.last_mut() else { return Ok(()) };
        open.heading.arguments = arguments;
        let name = open.name.clone();
        let key = self.key(&Scanner::new(&name));
        let earlier =
            self.glossary.signatures.insert(self.asm.symbol(key), Rc::new(signature.clone()));
        if earlier.is_some_and(|earlier| *earlier != signature) && self.asm.pass() == 0 {
            self.asm.request_pass();
        }
        Ok(())
    }

    /// TASM leaves the frame to the programmer unless the procedure has a language.
    fn manages_frame(&self, open: &OpenProcedure) -> bool {
        !self.is_tasm() || open.heading.signature.language != Language::None
    }

    /// TASM gives a procedure without a language no prologue, so one that has variables and starts
    /// by making its own frame is written for TASM. Under MASM it would get two.
    pub(super) fn check_own_frame(&self, first: &Scanner) -> Attempt {
        let is_doubled = |open: &OpenProcedure| {
            let has_prologue = open.has_frame() || !open.heading.saved_registers.is_empty();
            !open.is_entered && has_prologue && open.heading.signature.language == Language::None
        };
        let makes_frame =
            first.is_word("enter") || first.is_word("push") && first.peek().is_word("bp");
        let is_doubtful = self.is_masm() && self.plan.is_guessed && !self.modes.omits_prologue;
        if is_doubtful && makes_frame && self.procedures.last().is_some_and(is_doubled) {
            return Err(refusal(
                self.at,
                "MASM makes this procedure's frame by itself",
                "remove this line",
            ));
        }
        Ok(())
    }

    /// Before a procedure's first instruction, when all its variables are known, comes its prologue.
    pub(crate) fn enter_procedure(&mut self) -> Attempt {
        match self.procedures.last_mut() {
            Some(open) if !open.is_entered => open.is_entered = true,
            _ => return Ok(()),
        }
        self.define_arguments(0)?;
        let Some(open) = self.procedures.last().filter(|open| self.manages_frame(open)) else {
            return Ok(());
        };
        let mut code = String::new();
        if open.has_frame() {
            code += "push bp\nmov bp, sp\n";
        }
        if open.local_bytes > 0 {
            code += &format!("sub sp, {}\n", hex(open.local_bytes));
        }
        let (registers, range) = (open.heading.saved_registers.clone(), open.range);
        if self.modes.omits_prologue {
            return Ok(());
        }
        let statement = std::mem::replace(&mut self.at, range);
        let outcome = self.generate(&code, &[]).and_then(|()| {
            registers.iter().try_for_each(|register| self.generate("push {}", &[register]))
        });
        self.at = statement;
        Ok(self.recover(outcome)?)
    }

    /// `ret` and `iret`, with the epilogue before them.
    pub(super) fn return_from_procedure(&mut self, word: Scanner, line: &mut Scanner) -> Attempt {
        let Some(open) = self.procedures.last() else { return Err(Setback::Known) };
        self.asm.spend(open.heading.arguments.len())?;
        let is_managed = self.manages_frame(open) && !self.modes.omits_epilogue;
        let signature = &open.heading.signature;
        let pops_arguments =
            is_managed && signature.language != Language::None && !signature.caller_cleans();
        let popped = open.argument_bytes().saturating_sub(open.returned_bytes);
        let mut operand = line.take_rest();
        if operand.is_blank() && pops_arguments && popped > 0 && word.is_word("ret") {
            operand = self.made(&hex(popped));
        }
        let last = match (word.is_word("ret"), signature.is_far) {
            (false, _) => "iretw {}",
            (true, true) => "retf {}",
            (true, false) => "retn {}",
        };
        if is_managed {
            let frame = match (open.has_frame(), open.local_bytes) {
                (false, _) => "",
                (true, 0) => "pop bp",
                (true, _) => "mov sp, bp\npop bp",
            };
            for register in open.heading.saved_registers.clone().iter().rev() {
                self.generate("pop {}", &[register])?;
            }
            self.generate(frame, &[])?;
        }
        self.generate(last, &[&operand])
    }

    pub(crate) fn end_procedure(&mut self, name: Option<Scanner>) -> Attempt {
        if self.procedures.last().is_some_and(|open| !open.is_entered) {
            self.define_arguments(0)?;
        }
        let Some(open) = self.procedures.pop() else {
            let fix = "remove this line, or start the procedure with its name and `proc`";
            return if self.is_emu8086() {
                Ok(())
            } else {
                Err(refusal(self.at, "no procedure is open here", fix))
            };
        };
        self.close_flows(open.open_flows);
        open.symbol.into_iter().for_each(|symbol| self.asm.close_symbol(symbol));
        let own = Scanner::new(&open.name);
        match name.filter(|_| !self.is_emu8086()) {
            Some(name) if !name.bytes().eq_ignore_ascii_case(own.bytes()) => {
                // If it names an outer procedure, that one ends too.
                let is_named =
                    |outer: &OpenProcedure| outer.name.bytes().eq_ignore_ascii_case(name.bytes());
                let outer = self.procedures.iter().rposition(is_named);
                self.procedures.truncate(outer.unwrap_or(self.procedures.len()));
                let message = format!(
                    "the procedure that is open is `{}`, not `{}`",
                    own.text(),
                    name.text()
                );
                Err(refusal(
                    name.range(),
                    message,
                    format!("close it with `{}`", self.closing(&own)),
                ))
            }
            Some(name) => {
                open.symbol.into_iter().for_each(|symbol| self.asm.mention(symbol, name.range()));
                Ok(())
            }
            None => Ok(()),
        }
    }

    fn closing(&self, name: &Scanner) -> String {
        if self.modes.is_ideal {
            format!("endp {}", name.text())
        } else {
            format!("{} endp", name.text())
        }
    }

    pub(crate) fn close_procedures(&mut self) {
        for open in std::mem::take(&mut self.procedures) {
            let name = Scanner::new(&open.name);
            let message = format!("the procedure `{}` is never closed", name.text());
            self.untidy(open.range, message, format!("end it with `{}`", self.closing(&name)));
        }
    }
}
