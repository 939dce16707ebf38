//! Batch files: reading them however an editor saved them, and running them line by line.

use super::interpreter::{Done, Interpreter, fail};
use super::state::{Batch, BatchFile, Work};
use super::variables;
use super::words::{first_word, to_upper, words};
use crate::dos::characters::CTRL_Z;
use crate::dos::drive::Drive;
use crate::dos::paths::DosPath;
use std::collections::BTreeMap;
use std::sync::Arc;
use text::cp437::glyphs;

const MAX_BATCH_SIZE: u32 = 1 << 20;
/// For each byte, in the units of [`crate::bios::Call::add_work`].
const PARSING_WORK: usize = 16;
/// How many batch files may be inside one another, by `call`.
const MAX_BATCH_DEPTH: usize = 64;

/// The file's text in code page 437.
fn dos_text(file: &[u8]) -> Vec<u8> {
    text::to_dos(&text::normalise(file)).into_iter().take_while(|&byte| byte != CTRL_Z).collect()
}

impl BatchFile {
    fn parse(file: &[u8]) -> Self {
        let (mut lines, mut labels) = (Vec::new(), BTreeMap::new());
        for line in dos_text(file).split(|byte| *byte == b'\n') {
            match line.trim_ascii_start() {
                [] => {}
                [b':', label @ ..] => {
                    labels.entry(to_upper(first_word(label).0)).or_insert(lines.len());
                }
                line => lines.push(line.to_vec()),
            }
        }
        Self { lines, labels }
    }
}

impl Interpreter<'_, '_> {
    /// Unless it is called, a batch file takes the place of the one that names it.
    pub(super) fn start_batch(
        &mut self,
        path: &DosPath,
        name: &[u8],
        tail: &[u8],
        is_call: bool,
    ) -> Done {
        let size = self.dos.drive.entry(path)?.size;
        if size > MAX_BATCH_SIZE {
            return fail(format!(
                "Batch file too large: {path} has {size} bytes, and the limit is {MAX_BATCH_SIZE}"
            ));
        }
        self.call.add_work(size as usize * PARSING_WORK);
        let script = Arc::new(BatchFile::parse(&self.dos.drive.read(path, 0, size as usize)?));
        let replaced = if is_call { None } else { self.take_batch() };
        // Redirections count too, as each batch file of an endless chain could leave one behind.
        let depth = self
            .shell
            .work
            .iter()
            .filter(|work| matches!(work, Work::Batch(_) | Work::Restore(_)))
            .count();
        if depth >= MAX_BATCH_DEPTH {
            self.end_batches();
            return fail(format!("Batch files nested too deeply: the limit is {MAX_BATCH_DEPTH}"));
        }
        let echo_before = replaced.map_or(self.shell.echo, |batch| batch.echo_before);
        let arguments = [vec![name.to_vec()], words(tail)].concat();
        self.shell.work.push(Work::Batch(Batch { script, next_line: 0, arguments, echo_before }));
        self.shell.could_not_run = false;
        Ok(())
    }

    pub(super) fn advance_batch(&mut self, mut batch: Batch) -> Done {
        let script = batch.script.clone();
        let Some(line) = script.lines.get(batch.next_line) else {
            self.note_end(&batch);
            return Ok(());
        };
        batch.next_line += 1;
        let line = variables::expand(line, &self.environment()?, Some(&batch.arguments));
        self.shell.work.push(Work::Batch(batch));
        let line = line?;
        if self.shell.echo && !line.starts_with(b"@") {
            self.print(b"\r\n");
            self.show_prompt();
            self.print_line(&line);
        }
        self.run_line(&line)
    }

    fn note_end(&mut self, batch: &Batch) {
        if !self.shell.has_batch() {
            self.shell.echo = batch.echo_before;
        }
    }

    /// Takes out the innermost batch file, and ends the loop that it is in.
    fn take_batch(&mut self) -> Option<Batch> {
        let work = &mut self.shell.work;
        let at = work.iter().rposition(|work| matches!(work, Work::Batch(_)))?;
        let above = work.split_off(at + 1);
        let Some(Work::Batch(batch)) = work.pop() else { return None };
        work.extend(above.into_iter().filter(|work| !matches!(work, Work::For(_))));
        Some(batch)
    }

    pub(super) fn end_batch(&mut self) {
        if let Some(batch) = self.take_batch() {
            self.note_end(&batch);
        }
    }

    pub(super) fn end_batches(&mut self) {
        while self.shell.has_batch() {
            self.end_batch();
        }
    }

    fn batch(&mut self) -> Option<&mut Batch> {
        self.shell
            .work
            .iter_mut()
            .rev()
            .find_map(|work| if let Work::Batch(batch) = work { Some(batch) } else { None })
    }

    pub(super) fn goto(&mut self, text: &[u8]) -> Done {
        let Some(batch) = self.batch() else { return Ok(()) };
        let word = to_upper(first_word(text).0);
        let label = word.strip_prefix(b":").unwrap_or(&word);
        // DOS compares only eight characters.
        let start = |label: &[u8]| label[..label.len().min(8)].to_vec();
        let labels = &batch.script.labels;
        let alike =
            || labels.range(start(label)..).next().filter(|(own, _)| start(own) == start(label));
        match labels.get_key_value(label).or_else(alike) {
            Some((_, &line)) => batch.next_line = line,
            None if label == b"EOF" => batch.next_line = usize::MAX,
            None => {
                self.end_batch();
                self.shell.could_not_run = true;
                return fail(format!("Label not found - {}", glyphs(label)));
            }
        }
        while matches!(self.shell.work.last(), Some(Work::For(_))) {
            self.shell.work.pop();
        }
        Ok(())
    }

    pub(super) fn shift(&mut self, _: &[u8]) -> Done {
        if let Some(batch) = self.batch().filter(|batch| !batch.arguments.is_empty()) {
            batch.arguments.remove(0);
        }
        Ok(())
    }
}
