//! `.IF`, `.WHILE` and `.REPEAT`, with `.BREAK` and `.CONTINUE`.

use crate::SourceRange;
use crate::masm::text::{Keyword, Passage, Scanner};
use crate::masm::translator::{Attempt, Translator, expected, refusal};
use crate::mistake::Mistake;

/// A block that is open, with the names of its labels.
pub(crate) struct OpenFlow {
    kind: FlowKind,
    range: SourceRange,
    /// Of a loop's body.
    top: String,
    /// Where a failed test of `.IF` goes, or where a loop's test is.
    next: String,
    exit: String,
}

enum FlowKind {
    If { has_else: bool },
    While(Passage),
    Repeat,
}

impl FlowKind {
    /// The directives that open and close it.
    fn words(&self) -> (&'static str, &'static str) {
        match self {
            Self::If { .. } => (".if", ".endif"),
            Self::While(_) => (".while", ".endw"),
            Self::Repeat => (".repeat", ".until"),
        }
    }
}

impl Translator<'_, '_> {
    fn open_flow(&mut self, kind: FlowKind) -> Attempt<(String, String)> {
        self.begin_code()?;
        self.asm.check_nesting(self.flows.len(), self.at)?;
        let [top, next, exit] = [(); 3].map(|()| self.scopes.make_label());
        self.flows.push(OpenFlow {
            kind,
            range: self.at,
            top: top.clone(),
            next: next.clone(),
            exit,
        });
        Ok((top, next))
    }

    /// Takes the innermost block that `opening` opened off the stack.
    fn take_flow(&mut self, opening: &str) -> Attempt<OpenFlow> {
        let index = self.flows.iter().rposition(|open| open.kind.words().0 == opening);
        let index = index.ok_or_else(|| {
            refusal(self.at, format!("no `{opening}` is open here"), "remove this line")
        })?;
        self.close_flows(index + 1);
        Ok(self.flows.remove(index))
    }

    pub(super) fn place_label(&mut self, name: &str) -> Attempt {
        self.define_label(&Scanner::new(&self.made(name)), true)
    }

    pub(crate) fn begin_if(&mut self, line: &mut Scanner) -> Attempt {
        let (_, next) = self.open_flow(FlowKind::If { has_else: false })?;
        self.jump_when(false, &line.take_rest(), &next)
    }

    /// `.ELSEIF`, or without a condition, `.ELSE`.
    pub(crate) fn else_if(&mut self, condition: Option<&mut Scanner>) -> Attempt {
        let open = self.take_flow(".if")?;
        let (exit, next) = (open.exit.clone(), self.scopes.make_label());
        let follows_else = matches!(open.kind, FlowKind::If { has_else: true });
        let kind = FlowKind::If { has_else: condition.is_none() };
        let failed = open.next.clone();
        self.flows.push(OpenFlow { kind, next: next.clone(), ..open });
        self.generate(&format!("jmp {exit}"), &[])?;
        self.place_label(&failed)?;
        match condition {
            _ if follows_else => Err(refusal(self.at, "this follows `.else`", "put `.else` last")),
            Some(line) => self.jump_when(false, &line.take_rest(), &next),
            None => Ok(()),
        }
    }

    pub(crate) fn end_if(&mut self) -> Attempt {
        let open = self.take_flow(".if")?;
        self.place_label(&open.next)?;
        self.place_label(&open.exit)
    }

    pub(crate) fn begin_while(&mut self, line: &mut Scanner) -> Attempt {
        let (top, next) = self.open_flow(FlowKind::While(line.take_rest()))?;
        self.generate(&format!("jmp {next}"), &[])?;
        self.place_label(&top)
    }

    pub(crate) fn end_while(&mut self) -> Attempt {
        let open = self.take_flow(".while")?;
        self.end_loop(&open, |this| match &open.kind {
            FlowKind::While(condition) => this.jump_when(true, condition, &open.top),
            _ => Ok(()),
        })
    }

    pub(crate) fn begin_repeat(&mut self) -> Attempt {
        let (top, _) = self.open_flow(FlowKind::Repeat)?;
        self.place_label(&top)
    }

    pub(crate) fn until(&mut self, line: &mut Scanner) -> Attempt {
        let open = self.take_flow(".repeat")?;
        self.end_loop(&open, |this| this.jump_when(false, &line.take_rest(), &open.top))
    }

    pub(crate) fn until_cx_is_zero(&mut self, line: &mut Scanner) -> Attempt {
        let open = self.take_flow(".repeat")?;
        self.end_loop(&open, |this| this.loop_until(&line.take_rest(), &open.top))
    }

    fn end_loop(&mut self, open: &OpenFlow, test: impl FnOnce(&mut Self) -> Attempt) -> Attempt {
        self.place_label(&open.next)?;
        let outcome = test(self);
        self.place_label(&open.exit).and(outcome)
    }

    /// `.BREAK` or `.CONTINUE`, perhaps with `.IF` and a condition.
    pub(crate) fn leave_round(&mut self, is_break: bool, line: &mut Scanner) -> Attempt {
        let open = self.flows.iter().rfind(|open| !matches!(open.kind, FlowKind::If { .. }));
        let fix = "use it between `.while` and `.endw`, or `.repeat` and `.until`";
        let open = open.ok_or_else(|| refusal(self.at, "no loop is open here", fix))?;
        let target = if is_break { open.exit.clone() } else { open.next.clone() };
        if line.is_at_end() {
            return self.generate(&format!("jmp {target}"), &[]);
        }
        if line.keyword() != Some(Keyword::DotIf) {
            return Err(expected(line, "`.if`", "the form is `.break .if condition`"));
        }
        line.advance();
        self.jump_when(true, &line.take_rest(), &target)
    }

    /// Reports the blocks after the first `kept` as never closed.
    pub(crate) fn close_flows(&mut self, kept: usize) {
        for open in self.flows.split_off(kept.min(self.flows.len())) {
            let (opening, closing) = open.kind.words();
            let mistake = Mistake::error(open.range, format!("this `{opening}` is never closed"));
            self.asm.report(mistake.with_fix(format!("end it with `{closing}`")));
            for label in [open.next, open.exit] {
                self.doubt(&Scanner::new(&self.made(&label)));
            }
        }
    }
}
