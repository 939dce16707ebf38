//! `if`, `for` and `exit`.

use super::interpreter::{Done, Interpreter, MAX_LINE, fail};
use super::state::{ForLoop, Work};
use super::words::{first_word, is_separator, skip_separators, split_before, to_upper, words};
use crate::dos::drive::attribute;
use std::collections::VecDeque;

fn number(word: &[u8]) -> Option<u32> {
    str::from_utf8(word).ok()?.parse().ok()
}

impl Interpreter<'_, '_> {
    pub(super) fn condition(&mut self, text: &[u8]) -> Done {
        let (word, rest) = first_word(text);
        let is_negated = word.eq_ignore_ascii_case(b"not");
        let Some((holds, command)) = self.test(if is_negated { rest } else { text }) else {
            return fail(
                "Syntax error: use IF [NOT] ERRORLEVEL n, EXIST file or a==b, and a command",
            );
        };
        if holds != is_negated {
            self.shell.work.push(Work::Command(command.to_vec()));
        }
        Ok(())
    }

    /// Whether the test at the start of `text` holds, and the command after it.
    fn test<'t>(&mut self, text: &'t [u8]) -> Option<(bool, &'t [u8])> {
        let (word, rest) = first_word(text);
        let (operand, command) = first_word(rest);
        let (holds, command) =
            match (&to_upper(word)[..], rest.trim_ascii_start().strip_prefix(b"==")) {
                (b"ERRORLEVEL", _) => {
                    (u32::from(self.shell.errorlevel) >= number(operand)?, command)
                }
                (_, Some(rest)) => {
                    let (other, command) = split_before(rest.trim_ascii_start(), is_separator);
                    (word == other, command)
                }
                (b"EXIST", _) => (self.exists(operand), command),
                _ => return None,
            };
        (!skip_separators(command).is_empty()).then_some((holds, command))
    }

    /// Directories do not count, but `DIR\NUL` exists in every one.
    fn exists(&mut self, name: &[u8]) -> bool {
        let path = self.dos.typed_path(name);
        let found =
            path.and_then(|path| self.dos.matches(&path, attribute::HIDDEN | attribute::SYSTEM));
        found.is_ok_and(|found| !found.is_empty())
    }

    pub(super) fn start_loop(&mut self, text: &[u8]) -> Done {
        let Some((letter, set, body)) = parse_loop(text) else {
            return fail("Syntax error: use FOR %V IN (set) DO command, with %%V in a batch file");
        };
        let mut items = VecDeque::new();
        for item in words(set) {
            if !item.iter().any(|byte| matches!(byte, b'*' | b'?')) {
                items.push_back(item);
                continue;
            }
            let directory = &item
                [..item.iter().rposition(|byte| b"\\/:".contains(byte)).map_or(0, |at| at + 1)];
            let found = self.dos.typed_path(&item).and_then(|path| self.dos.matches(&path, 0));
            items.extend(
                found.iter().flatten().map(|entry| [directory, &entry.name.to_bytes()].concat()),
            );
        }
        self.shell.work.push(Work::For(ForLoop { letter, items, body: body.to_vec() }));
        Ok(())
    }

    pub(super) fn advance_loop(&mut self, mut repeat: ForLoop) -> Done {
        let Some(item) = repeat.items.pop_front() else { return Ok(()) };
        let (mut command, mut rest) = (Vec::new(), &repeat.body[..]);
        while let [first, after @ ..] = rest {
            let variable = rest.strip_prefix(&[b'%', repeat.letter]);
            command.extend(if variable.is_some() {
                &item[..]
            } else {
                std::slice::from_ref(first)
            });
            rest = variable.unwrap_or(after);
        }
        if command.len() > MAX_LINE {
            return fail(format!("Line too long: the limit is {MAX_LINE} characters"));
        }
        self.shell.work.extend([Work::For(repeat), Work::Command(command)]);
        Ok(())
    }

    /// `exit [/B] [CODE]` leaves the shell, or with `/B` the batch file.
    pub(super) fn exit(&mut self, text: &[u8]) -> Done {
        let words = words(text);
        if let Some(code) = words.last().and_then(|word| number(word)) {
            self.shell.errorlevel = code as u8;
        }
        if self.shell.has_batch()
            && words.first().is_some_and(|word| word.eq_ignore_ascii_case(b"/b"))
        {
            self.end_batch();
        } else {
            self.shell.work.retain(|work| matches!(work, Work::Restore(_)));
        }
        Ok(())
    }
}

/// The variable's letter, the set and the body of `%V IN (set) DO body`.
fn parse_loop(text: &[u8]) -> Option<(u8, &[u8], &[u8])> {
    let (&[b'%', letter], rest) = first_word(text) else { return None };
    let (keyword, rest) = split_before(rest, |byte| byte == b'(');
    let (set, rest) = split_before(rest.strip_prefix(b"(")?, |byte| byte == b')');
    let (second_keyword, body) = first_word(rest.strip_prefix(b")")?);
    let is_loop = keyword.trim_ascii().eq_ignore_ascii_case(b"in")
        && second_keyword.eq_ignore_ascii_case(b"do");
    is_loop.then_some((letter, set, body))
}
