//! The variables that a source declares.

use assembler::{DataType, Label, SymbolKind};
use machine::memory::Linear;

use super::block::{Block, Radix, Style, signed};
use crate::check::Symbols;

/// A structure's fields past this many are not shown.
const MAX_FIELDS: usize = 256;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Variable {
    pub name: String,
    pub block: Block,
    /// Of a structure, or an array of them: `.x`, `[1].top.y`.
    pub fields: Vec<(String, Block)>,
}

impl Variable {
    /// In the order of their addresses, less the stack and those that macros make for themselves.
    /// `loaded` gives each byte as it was before the program ran.
    pub fn all(symbols: &Symbols, loaded: &dyn Fn(Linear) -> u8) -> Vec<Self> {
        let map = &symbols.map;
        let is_stack =
            |label: &Label| map.segment_at(label.offset).is_some_and(|segment| segment.is_stack);
        let labels = map
            .labels()
            .iter()
            .filter(|label| label.length > 0 && !label.name.starts_with("..@") && !is_stack(label));
        labels.map(|label| Self::at(label, symbols, loaded)).collect()
    }

    /// One byte, if the label is on code.
    pub fn at(label: &Label, symbols: &Symbols, loaded: &dyn Fn(Linear) -> u8) -> Self {
        let element = label.element_size.max(1);
        let plain = Block {
            length: label.length.max(element.into()),
            ..Block::single(symbols.far(symbols.base + label.offset), element)
        };
        let declared = symbols.map.symbol_of(label).and_then(|symbol| symbol.data_type.as_deref());
        Self::typed(&label.name, plain, declared, &|block| style_of_values(symbols, block, loaded))
    }

    /// `otherwise` gives the style of a part whose type does not.
    pub fn typed(
        name: &str,
        plain: Block,
        declared: Option<&DataType>,
        otherwise: &dyn Fn(Block) -> Style,
    ) -> Self {
        let styled = |block: Block, declared: Option<&DataType>| {
            let style = match declared {
                Some(DataType { is_float: true, .. }) => Style::Float,
                Some(DataType { is_signed: true, .. }) => Style::Signed,
                _ => otherwise(block),
            };
            Block { style, ..block }
        };
        let Some(structure) = declared.filter(|it| !it.fields.is_empty() && it.element_size > 0)
        else {
            return Self { name: name.into(), block: styled(plain, declared), fields: Vec::new() };
        };
        let mut fields = Vec::new();
        let whole =
            DataType { count: (plain.length / structure.element_size).max(1), ..structure.clone() };
        add_fields(&mut fields, "", 0, &whole);
        let placed = |(name, offset, leaf): (String, u32, &DataType)| {
            let element = u8::try_from(leaf.element_size).unwrap_or(1).max(1);
            let block = Block {
                length: leaf.size().max(1),
                ..Block::single(plain.at.plus(offset as u16), element)
            };
            (name, styled(block, Some(leaf)))
        };
        let block = Block { element: 1, length: plain.length.max(whole.size()), ..plain };
        Self { name: name.into(), block, fields: fields.into_iter().map(placed).collect() }
    }

    /// Its fields, or else itself, each with its full name.
    pub fn parts(&self) -> Vec<(String, Block)> {
        match self.fields.is_empty() {
            true => vec![(self.name.clone(), self.block)],
            false => self
                .fields
                .iter()
                .map(|(field, block)| (format!("{}{field}", self.name), *block))
                .collect(),
        }
    }

    /// On one line, with up to `limit` values.
    pub fn summary(&self, byte: &dyn Fn(Linear) -> u8, radix: Radix, limit: u32) -> String {
        if self.fields.is_empty() {
            return self.block.list(byte, radix, limit);
        }
        let field = |(name, block): &(String, Block)| {
            format!("{}: {}", name.trim_start_matches('.'), block.list(byte, radix, limit))
        };
        let more = (self.fields.len() > limit as usize).then(|| "…".to_owned());
        format!(
            "{{{}}}",
            self.fields
                .iter()
                .take(limit as usize)
                .map(field)
                .chain(more)
                .collect::<Vec<_>>()
                .join("; ")
        )
    }
}

fn add_fields<'a>(
    fields: &mut Vec<(String, u32, &'a DataType)>,
    name: &str,
    offset: u32,
    of: &'a DataType,
) {
    if of.fields.is_empty() {
        return fields.push((name.into(), offset, of));
    }
    let members =
        (0..of.count).flat_map(|index| of.fields.iter().map(move |member| (index, member)));
    for (index, member) in members.take(MAX_FIELDS) {
        if fields.len() < MAX_FIELDS {
            let subscript = if of.count > 1 { format!("[{index}]") } else { String::new() };
            let own = member.name.rsplit('.').next().unwrap_or_default();
            let offset = offset
                .wrapping_add(index.wrapping_mul(of.element_size))
                .wrapping_add(member.offset);
            add_fields(fields, &format!("{name}{subscript}.{own}"), offset, &member.data_type);
        }
    }
}

/// Text if it was written in quotes, signed if one of its values was written with a minus, and a list
/// in hex if one was not in decimal.
fn style_of_values(symbols: &Symbols, block: Block, loaded: &dyn Fn(Linear) -> u8) -> Style {
    let (range, bits) = (block.range(), u32::from(block.element.min(16)) * 8);
    let spans = symbols
        .spans_around(range.start)
        .1
        .iter()
        .take_while(|span| symbols.base + span.start < range.end);
    let (mut has_string, mut has_float, mut written) =
        (false, false, std::collections::BTreeSet::new());
    let mut has_hex = false;
    for operand in spans.flat_map(|span| symbols.operands(symbols.base + span.start)) {
        has_string |= operand.has_string();
        has_hex |= operand.numbers().any(|(value, is_decimal)| !is_decimal && value != 0);
        has_float |= operand.has_float();
        let constants = operand
            .symbols()
            .filter(|it| matches!(it.kind, SymbolKind::Constant | SymbolKind::Assignable));
        written.extend(
            operand
                .numbers()
                .map(|(value, _)| value)
                .chain(constants.filter_map(|it| it.value))
                .map(i128::from),
        );
    }
    let mut values = (0..block.count()).map(|index| block.nth(index).value(loaded));
    let was_negated = |value: u128| {
        let negative = signed(value, bits);
        negative < 0
            && !written.contains(&(value as i128))
            && (written.contains(&negative) || written.contains(&negative.wrapping_neg()))
    };
    match () {
        _ if has_float => Style::Float,
        _ if has_string && block.element == 1 && values.clone().any(|value| value >= 0x20) => {
            Style::Text
        }
        _ if values.any(was_negated) => Style::Signed,
        _ if has_hex && block.count() > 1 => Style::Hex,
        _ => Style::Unsigned,
    }
}
