//! Records and the kinds of field in them.

use super::Malformed;
use text::decode;

const CUT_SHORT: Malformed = "a record is cut short";

/// The unread part of one record.
pub struct Record<'a> {
    /// The type without its low bit.
    pub kind: u8,
    /// An odd type has 32-bit offsets.
    pub is_wide: bool,
    pub rest: &'a [u8],
}

impl<'a> Record<'a> {
    /// Takes a record off the front of `file`. Tools may leave the checksum 0, so it is not checked.
    pub fn split_off(file: &mut &'a [u8]) -> Result<Self, Malformed> {
        let [kind, low, high, rest @ ..] = *file else {
            return Err("it ends before its last record");
        };
        let (body, after) = rest
            .split_at_checked(usize::from(u16::from_le_bytes([*low, *high])))
            .ok_or(CUT_SHORT)?;
        let (_checksum, rest) = body.split_last().ok_or(CUT_SHORT)?;
        *file = after;
        Ok(Self { kind: kind & !1, is_wide: kind & 1 != 0, rest })
    }

    pub fn has_more(&self) -> bool {
        !self.rest.is_empty()
    }

    pub fn bytes(&mut self, count: usize) -> Result<&'a [u8], Malformed> {
        self.rest.split_off(..count).ok_or(CUT_SHORT)
    }

    fn number(&mut self, width: usize) -> Result<u32, Malformed> {
        Ok(self.bytes(width)?.iter().rfold(0, |value, &byte| value << 8 | u32::from(byte)))
    }

    pub fn byte(&mut self) -> Result<u8, Malformed> {
        Ok(self.number(1)? as u8)
    }

    pub fn word(&mut self) -> Result<u16, Malformed> {
        Ok(self.number(2)? as u16)
    }

    pub fn offset(&mut self) -> Result<u32, Malformed> {
        self.number(if self.is_wide { 4 } else { 2 })
    }

    pub fn name(&mut self) -> Result<String, Malformed> {
        let length = self.byte()?;
        Ok(decode(self.bytes(length.into())?))
    }

    /// An index as written: from 1, with 0 for none.
    pub fn raw_index(&mut self) -> Result<usize, Malformed> {
        let first = usize::from(self.byte()?);
        Ok(if first < 0x80 { first } else { (first & 0x7F) << 8 | usize::from(self.byte()?) })
    }

    pub fn optional_index<T>(&mut self, list: &[T]) -> Result<Option<usize>, Malformed> {
        match self.raw_index()? {
            index if index > list.len() => Err("a record refers to something that was not defined"),
            index => Ok(index.checked_sub(1)),
        }
    }

    pub fn index<T>(&mut self, list: &[T]) -> Result<usize, Malformed> {
        self.optional_index(list)?.ok_or("a record lacks an index that it needs")
    }

    /// A length in a COMDEF record.
    pub fn communal_length(&mut self) -> Result<u32, Malformed> {
        match self.byte()? {
            length @ ..=0x80 => Ok(length.into()),
            0x81 => self.number(2),
            0x84 => self.number(3),
            0x88 => self.number(4),
            _ => Err("a common variable has a bad length"),
        }
    }
}
