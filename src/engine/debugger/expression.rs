//! Expressions, for conditions, edits and questions: NASM's numbers, labels and `[...]`, the
//! registers and flags, and C's operators.

use std::cell::RefCell;

use anyhow::{Context, Result, bail, ensure};

use super::place::{self, Block, Place, Register};
use crate::check::Symbols;
use machine::cpu::{Cpu, Reg};
use machine::devices::vga::Vga;
use machine::memory::{Far, Linear, VIDEO_WINDOW};
use text::cp437;

/// The longest expression, in bytes, which also bounds its depth.
const MAX_LENGTH: usize = 500;

type Operation = fn(i64, i64) -> Option<i64>;

/// Each with its precedence, and before any that it starts with. As in NASM, comparisons bind less
/// tightly than `&`.
const OPERATORS: [(&str, u8, Operation); 19] = [
    ("||", 1, |a, b| Some((a != 0 || b != 0).into())),
    ("&&", 2, |a, b| Some((a != 0 && b != 0).into())),
    ("<<", 7, |a, b| a.checked_shl(b.try_into().ok()?)),
    (">>", 7, |a, b| a.checked_shr(b.try_into().ok()?)),
    ("==", 3, |a, b| Some((a == b).into())),
    ("!=", 3, |a, b| Some((a != b).into())),
    ("<=", 3, |a, b| Some((a <= b).into())),
    (">=", 3, |a, b| Some((a >= b).into())),
    ("=", 3, |a, b| Some((a == b).into())),
    ("<", 3, |a, b| Some((a < b).into())),
    (">", 3, |a, b| Some((a > b).into())),
    ("|", 4, |a, b| Some(a | b)),
    ("^", 5, |a, b| Some(a ^ b)),
    ("&", 6, |a, b| Some(a & b)),
    ("+", 8, i64::checked_add),
    ("-", 8, i64::checked_sub),
    ("*", 9, i64::checked_mul),
    ("/", 9, i64::checked_div),
    ("%", 9, i64::checked_rem),
];

/// The machine as an expression sees it.
pub struct Scope<'a> {
    pub cpu: &'a Cpu,
    vga: Option<&'a Vga>,
    /// Reading video memory loads the latches, so a copy is read.
    vga_copy: RefCell<Option<Vga>>,
}

impl<'a> Scope<'a> {
    pub fn new(cpu: &'a Cpu, vga: Option<&'a Vga>) -> Self {
        Self { cpu, vga, vga_copy: RefCell::default() }
    }

    pub fn byte(&self, address: Linear) -> u8 {
        match self.vga.filter(|_| VIDEO_WINDOW.contains(&address)) {
            Some(vga) => {
                self.vga_copy.borrow_mut().get_or_insert_with(|| vga.clone()).read(address)
            }
            None => self.cpu.memory.peek(address),
        }
    }

    /// The block's first element.
    pub fn element(&self, block: Block) -> u64 {
        let bytes = (0..block.element.min(8)).map(|i| self.byte(block.at.plus(i.into()).linear()));
        bytes.rev().fold(0, |value, byte| value << 8 | u64::from(byte))
    }
}

#[derive(Clone, Debug)]
pub enum Expression {
    Number(i64),
    Register(Register),
    /// Its value is its offset, as in NASM.
    Label(Block),
    /// `segment:offset`, whose value is the physical address.
    Far(Box<[Self; 2]>),
    /// `[address]`, with its size if one was named.
    Memory(Option<u8>, Box<Self>),
    Binary(Operation, Box<[Self; 2]>),
}

impl Expression {
    pub fn parse(text: &str, symbols: &Symbols) -> Result<Self> {
        let mut parser = ExpressionParser::new(text, symbols)?;
        let expression = parser.address()?;
        parser.finish()?;
        Ok(expression)
    }

    pub fn value(&self, scope: &Scope) -> Result<i64> {
        Ok(match self {
            Self::Number(number) => *number,
            Self::Register(register) => register.read(scope.cpu).into(),
            Self::Label(block) => block.at.offset.into(),
            Self::Far(_) => self.address(scope)?.linear().into(),
            Self::Memory(..) => {
                let block = self.block(scope)?;
                let is_readable = scope.vga.is_some() || !VIDEO_WINDOW.contains(&block.at.linear());
                ensure!(is_readable, "a condition cannot read video memory");
                scope.element(block) as i64
            }
            Self::Binary(operation, pair) => {
                operation(pair[0].value(scope)?, pair[1].value(scope)?)
                    .context("that divides by zero or overflows")?
            }
        })
    }

    /// As an address. Without a segment it is in its label's, or in SS with BP or SP, or else in DS.
    pub fn address(&self, scope: &Scope) -> Result<Far> {
        if let Self::Far(pair) = self {
            return Ok(Far::new(pair[0].value(scope)? as u16, pair[1].value(scope)? as u16));
        }
        let offset = self.value(scope)?;
        let offset =
            place::fit(offset, 16).context("an offset has 16 bits; write SEGMENT:OFFSET")?;
        let on_stack =
            |term: &Self| matches!(term, Self::Register(Register::Word(Reg::Bp | Reg::Sp)));
        let segment = match self.label() {
            Some(label) => label.at.segment,
            None if self.find_term(&on_stack).is_some() => scope.cpu.regs.ss(),
            None => scope.cpu.regs.ds(),
        };
        Ok(Far::new(segment, offset as u16))
    }

    /// The memory that this names: a variable, a `[...]`, or the byte at an address.
    pub fn block(&self, scope: &Scope) -> Result<Block> {
        let element = |address: &Self| address.label().map(|label| label.element);
        Ok(match self {
            Self::Label(block) => *block,
            Self::Memory(size, address) => {
                Block::single(address.address(scope)?, size.or(element(address)).unwrap_or(2))
            }
            _ => Block::single(self.address(scope)?, element(self).unwrap_or(1)),
        })
    }

    pub fn place(&self, scope: &Scope) -> Result<Place> {
        match self {
            Self::Register(register) => Ok(Place::Register(*register)),
            _ => self.block(scope).map(Place::Memory),
        }
    }

    fn label(&self) -> Option<Block> {
        match self.find_term(&|term| matches!(term, Self::Label(_))) {
            Some(Self::Label(block)) => Some(*block),
            _ => None,
        }
    }

    fn find_term(&self, is_sought: &dyn Fn(&Self) -> bool) -> Option<&Self> {
        match self {
            Self::Binary(_, pair) | Self::Far(pair) => {
                pair.iter().find_map(|side| side.find_term(is_sought))
            }
            _ => is_sought(self).then_some(self),
        }
    }
}

/// The bytes of a list such as `'Hi', 13, 10`, in which each number takes `element` bytes.
pub fn encode(text: &str, element: u8, symbols: &Symbols, scope: &Scope) -> Result<Vec<u8>> {
    let (mut parser, mut bytes) = (ExpressionParser::new(text, symbols)?, Vec::new());
    loop {
        let start = parser.rest;
        match parser.string()? {
            Some(string) if string.len() > 1 => bytes.extend(string),
            _ => {
                parser.rest = start;
                let value = parser.binary(0)?.value(scope)?;
                if element <= 4 {
                    place::fit(value, u32::from(element) * 8)?;
                }
                bytes.extend(i128::from(value).to_le_bytes().into_iter().take(element.into()));
            }
        }
        if !parser.eat(",") {
            return parser.finish().map(|()| bytes);
        }
    }
}

/// As NASM writes one: `10`, `0Ah`, `0xA`, `1010b`.
pub fn number(word: &str) -> Option<i64> {
    let word = word.to_ascii_lowercase().replace('_', "");
    let spellings = [
        (word.strip_prefix("0x"), 16),
        (word.strip_suffix('h'), 16),
        (word.strip_prefix("0b").or(word.strip_suffix('b')), 2),
        (Some(&word[..]), 10),
    ];
    let read = |(digits, radix): (Option<&str>, u32)| i64::from_str_radix(digits?, radix).ok();
    spellings.into_iter().find_map(read)
}

struct ExpressionParser<'a> {
    rest: &'a str,
    symbols: &'a Symbols,
}

impl<'a> ExpressionParser<'a> {
    fn new(text: &'a str, symbols: &'a Symbols) -> Result<Self> {
        ensure!(text.len() <= MAX_LENGTH, "an expression may take {MAX_LENGTH} characters");
        Ok(Self { rest: text.trim(), symbols })
    }

    fn finish(&self) -> Result<()> {
        ensure!(self.rest.is_empty(), "expected an operator before `{}`", self.rest);
        Ok(())
    }

    fn take(&mut self, length: usize) -> &'a str {
        let (taken, rest) = self.rest.split_at(length);
        self.rest = rest.trim_start();
        taken
    }

    fn eat(&mut self, token: &str) -> bool {
        self.rest.starts_with(token) && !self.take(token.len()).is_empty()
    }

    fn expect(&mut self, token: &str) -> Result<()> {
        ensure!(self.eat(token), "a `{token}` is missing");
        Ok(())
    }

    fn address(&mut self) -> Result<Expression> {
        let first = self.binary(0)?;
        Ok(if self.eat(":") { Expression::Far(Box::new([first, self.binary(0)?])) } else { first })
    }

    fn binary(&mut self, above: u8) -> Result<Expression> {
        let mut left = self.term()?;
        while let Some(&(token, precedence, operation)) = OPERATORS
            .iter()
            .find(|(token, ..)| self.rest.starts_with(token))
            .filter(|&&(_, precedence, _)| precedence > above)
        {
            self.take(token.len());
            left = Expression::Binary(operation, Box::new([left, self.binary(precedence)?]));
        }
        Ok(left)
    }

    fn term(&mut self) -> Result<Expression> {
        let unary: [(&str, Operation); 3] = [
            ("-", |a, _| a.checked_neg()),
            ("~", |a, _| Some(!a)),
            ("!", |a, _| Some((a == 0).into())),
        ];
        if let Some((_, operation)) = unary.into_iter().find(|(token, _)| self.eat(token)) {
            return Ok(Expression::Binary(
                operation,
                Box::new([self.term()?, Expression::Number(0)]),
            ));
        }
        if self.eat("(") {
            let inner = self.binary(0)?;
            return self.expect(")").map(|()| inner);
        }
        if self.rest.starts_with('[') {
            return self.memory(None);
        }
        if let Some(string) = self.string()? {
            ensure!((1..=4).contains(&string.len()), "a character constant has 1 to 4 characters");
            let value = string.iter().rev().fold(0, |value, &byte| value << 8 | i64::from(byte));
            return Ok(Expression::Number(value));
        }
        self.word()
    }

    fn word(&mut self) -> Result<Expression> {
        let ends_word = |c: char| !c.is_alphanumeric() && !"_.$@?#".contains(c);
        let word = self.take(self.rest.find(ends_word).unwrap_or(self.rest.len()));
        match &word.to_ascii_lowercase()[..] {
            "" if self.rest.is_empty() => bail!("a value is missing"),
            "" => bail!("expected a value before `{}`", self.rest),
            "byte" => return self.memory(Some(1)),
            "word" => return self.memory(Some(2)),
            "dword" => return self.memory(Some(4)),
            _ => {}
        }
        if word.starts_with(|first: char| first.is_ascii_digit()) {
            let hint = || format!("`{word}` is not a number; hexadecimal is 0FFh or 0xFF");
            return number(word).map(Expression::Number).with_context(hint);
        }
        // A flag's name is no reserved word in NASM, so a program may have it for a label.
        let label = self.symbols.map.label(word).map(|label| Block::of_label(label, self.symbols));
        label
            .map(Expression::Label)
            .or_else(|| Register::named(word).map(Expression::Register))
            .with_context(|| format!("`{word}` is not a register, a flag or a label"))
    }

    fn memory(&mut self, size: Option<u8>) -> Result<Expression> {
        self.expect("[")?;
        let address = self.address()?;
        self.expect("]").map(|()| Expression::Memory(size, Box::new(address)))
    }

    fn string(&mut self) -> Result<Option<Vec<u8>>> {
        let Some(quote) = self.rest.chars().next().filter(|first| "'\"".contains(*first)) else {
            return Ok(None);
        };
        let length = self.rest[1..].find(quote).context("a closing quote is missing")?;
        let byte = |c| cp437::from_char(c).with_context(|| format!("code page 437 lacks {c:?}"));
        self.take(length + 2)[1..=length].chars().map(byte).collect::<Result<_>>().map(Some)
    }
}
