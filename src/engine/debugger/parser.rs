//! Reads what is typed to the debugger as an [`Expression`].

use anyhow::{Context, Result, bail, ensure};
use assembler::{Dialect, SymbolKind};
use text::cp437;

use super::expression::{Expression, Operation, Scope};
use super::place;
use crate::check::Symbols;
use crate::register::Register;
use crate::state::Block;
use crate::state::Variable;
use machine::memory::Linear;

/// The longest expression, in bytes, which also bounds its depth.
const MAX_LENGTH: usize = 500;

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

/// What names mean where the program stands.
pub struct Meanings<'a> {
    pub symbols: &'a Symbols,
    pub variables: Vec<Variable>,
    pub here: Linear,
}

impl Meanings<'_> {
    /// The memory at a name, and whether that is a variable. A name of another letter case will do.
    fn find(&self, name: &str) -> Option<(Block, bool)> {
        let whole = self.variables.iter().map(|it| (it.name.clone(), it.block));
        let variables = whole
            .chain(self.variables.iter().flat_map(Variable::parts))
            .map(|(name, block)| (name, block, true, 0));
        // Procedures may each have a label of one name.
        let labels = self
            .symbols
            .map
            .labels()
            .iter()
            .filter(|label| label.name.eq_ignore_ascii_case(name))
            .map(|label| {
                let address = self.symbols.base + label.offset;
                (
                    label.name.clone(),
                    Variable::at(label, self.symbols, &|_| 0).block,
                    label.length > 0,
                    address.abs_diff(self.here),
                )
            });
        let namesakes = variables.chain(labels).filter(|(own, ..)| own.eq_ignore_ascii_case(name));
        namesakes
            .min_by_key(|(own, .., distance)| (own != name, *distance))
            .map(|(_, block, is_variable, _)| (block, is_variable))
    }
}

pub fn parse(text: &str, names: &Meanings) -> Result<Expression> {
    let mut parser = ExpressionParser::new(text, names)?;
    let expression = parser.address()?;
    parser.finish()?;
    Ok(expression)
}

/// The bytes of a list such as `'Hi', 13, 10`, in which each number takes `element` bytes.
pub fn encode(text: &str, element: u8, names: &Meanings, scope: &Scope) -> Result<Vec<u8>> {
    let (mut parser, mut bytes) = (ExpressionParser::new(text, names)?, Vec::new());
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

fn sum(left: Expression, right: Expression) -> Expression {
    Expression::Binary(i64::checked_add, Box::new([left, right]))
}

struct ExpressionParser<'a> {
    rest: &'a str,
    names: &'a Meanings<'a>,
    /// Whether a variable's name is its address here: always in NASM, and else in brackets or after `offset`.
    names_are_addresses: bool,
}

impl<'a> ExpressionParser<'a> {
    fn new(text: &'a str, names: &'a Meanings<'a>) -> Result<Self> {
        ensure!(text.len() <= MAX_LENGTH, "an expression may take {MAX_LENGTH} characters");
        Ok(Self {
            rest: text.trim(),
            names,
            names_are_addresses: names.symbols.dialect() == Dialect::Nasm,
        })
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

    /// Takes `word` if it is next, in any letter case.
    fn eat_word(&mut self, word: &str) -> bool {
        self.next_word().eq_ignore_ascii_case(word) && !self.take(word.len()).is_empty()
    }

    fn next_word(&self) -> &'a str {
        let ends_word = |c: char| !c.is_alphanumeric() && !"_.$@?#".contains(c);
        &self.rest[..self.rest.find(ends_word).unwrap_or(self.rest.len())]
    }

    /// Reads a part in which names are addresses.
    fn addressing(&mut self, read: fn(&mut Self) -> Result<Expression>) -> Result<Expression> {
        let outside = std::mem::replace(&mut self.names_are_addresses, true);
        let expression = read(self);
        self.names_are_addresses = outside;
        expression
    }

    /// `197:0102` or `ds:01A0`, in hexadecimal as the panes print it.
    fn printed_address(&mut self) -> Option<Expression> {
        let (segment, rest) = self.rest.split_once(':')?;
        let offset =
            &rest[..rest.find(|it: char| !it.is_alphanumeric() && it != '_').unwrap_or(rest.len())];
        let hex = |word: &str| {
            u16::from_str_radix(word, 16)
                .ok()
                .filter(|_| !word.starts_with('+') && self.names.find(word).is_none())
        };
        let is_padded =
            offset.len() == 4 && (offset.starts_with('0') || offset.parse::<u16>().is_err());
        let register = Register::named(segment)
            .filter(|it| it.is_segment() && is_padded)
            .map(Expression::Register);
        let pair = [
            register.or(hex(segment).map(|it| Expression::Number(it.into())))?,
            Expression::Number(hex(offset)?.into()),
        ];
        self.take(segment.len() + 1 + offset.len());
        Some(Expression::Far(Box::new(pair)))
    }

    fn address(&mut self) -> Result<Expression> {
        match self.printed_address() {
            Some(Expression::Far(pair)) if self.eat("+") => {
                let [segment, offset] = *pair;
                return Ok(Expression::Far(Box::new([segment, sum(offset, self.binary(0)?)])));
            }
            Some(address) => return Ok(address),
            None => {}
        }
        let first = self.binary(0)?;
        if !self.eat(":") {
            return Ok(first);
        }
        Ok(match self.addressing(|parser| parser.binary(0))? {
            // `es:[di]`
            Expression::Memory(size, offset) if self.names.symbols.dialect() != Dialect::Nasm => {
                Expression::Memory(size, Box::new(Expression::Far(Box::new([first, *offset]))))
            }
            offset => Expression::Far(Box::new([first, offset])),
        })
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
            return self.bracketed().map(|address| Expression::Memory(None, Box::new(address)));
        }
        if let Some(string) = self.string()? {
            ensure!((1..=4).contains(&string.len()), "a character constant has 1 to 4 characters");
            let value = string.iter().rev().fold(0, |value, &byte| value << 8 | i64::from(byte));
            return Ok(Expression::Number(value));
        }
        self.word()
    }

    fn word(&mut self) -> Result<Expression> {
        let word = self.take(self.next_word().len());
        let named = self.names.find(word);
        match &word.to_ascii_lowercase()[..] {
            "" if self.rest.is_empty() => bail!("a value is missing"),
            "" => bail!("expected a value before `{}`", self.rest),
            "byte" => return self.sized(1),
            "word" => return self.sized(2),
            "dword" => return self.sized(4),
            "offset" if named.is_none() => {
                return self.addressing(Self::term).map(|it| sum(it, Expression::Number(0)));
            }
            _ => {}
        }
        if word.starts_with(|first: char| first.is_ascii_digit()) {
            let hint = || format!("`{word}` is not a number; hexadecimal is 0FFh or 0xFF");
            return crate::number::parse(word).map(Expression::Number).with_context(hint);
        }
        // A flag's name is no reserved word, so a program may have it for a label.
        let Some((block, is_variable)) = named else {
            let other =
                Register::named(word).map(Expression::Register).or_else(|| self.constant(word));
            return other.with_context(|| format!("`{word}` is not a register, a flag or a label"));
        };
        Ok(match () {
            // `table[si]`
            _ if self.rest.starts_with('[') => {
                Expression::Memory(None, Box::new(sum(Expression::Label(block), self.bracketed()?)))
            }
            _ if self.names_are_addresses || !is_variable => Expression::Label(block),
            _ => Expression::Variable(block),
        })
    }

    fn constant(&self, name: &str) -> Option<Expression> {
        let symbols = self
            .names
            .symbols
            .map
            .models()
            .iter()
            .flat_map(|model| model.symbols())
            .map(|(_, symbol)| symbol);
        let constants = symbols.filter(|it| {
            matches!(it.kind, SymbolKind::Constant | SymbolKind::Assignable | SymbolKind::Field)
        });
        let named = constants
            .filter(|it| it.name.eq_ignore_ascii_case(name))
            .min_by_key(|it| it.name != name);
        named?.value.map(Expression::Number)
    }

    /// After `byte` or the like: `[si]`, `ptr es:[di]` or `ptr total`.
    fn sized(&mut self, size: u8) -> Result<Expression> {
        self.eat_word("ptr");
        let segment = Register::named(self.next_word())
            .filter(|it| it.is_segment() && self.rest[2..].starts_with(':'));
        segment.inspect(|_| _ = self.take("es:".len()));
        let offset = match self.term()? {
            Expression::Memory(_, address) => *address,
            Expression::Variable(block) => Expression::Label(block),
            _ => bail!("a `[` is missing"),
        };
        let address = match segment {
            Some(segment) => Expression::Far(Box::new([Expression::Register(segment), offset])),
            None => offset,
        };
        Ok(Expression::Memory(Some(size), Box::new(address)))
    }

    fn bracketed(&mut self) -> Result<Expression> {
        self.expect("[")?;
        let address = self.addressing(Self::address)?;
        self.expect("]").map(|()| address)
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
