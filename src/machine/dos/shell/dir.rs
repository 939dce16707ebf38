//! `dir [PATTERN] [/W] [/B] [/A] [/P]`

use super::interpreter::{Done, Interpreter};
use super::state::Task;
use super::words::CommandTail;
use crate::dos::console::ansi::ConsoleScreen;
use crate::dos::drive::Drive;
use crate::dos::drive::{DirEntry, VOLUME_LABEL, attribute};
use crate::dos::error::DosError;
use text::cp437::glyphs;

const WIDE_COLUMNS: usize = 5;

pub fn volume() -> String {
    format!(" Volume in drive C is {}", glyphs(VOLUME_LABEL.trim_ascii()))
}

fn long_line(entry: &DirEntry) -> String {
    let (stem, extension) = (glyphs(entry.name.stem()), glyphs(entry.name.extension()));
    let size = if entry.is_directory() { " <DIR>    ".to_owned() } else { entry.size.to_string() };
    let written =
        entry.stamp.to_date_time().map(|time| time.strftime("%m-%d-%y  %l:%M%P").to_string());
    // DOS writes only the `a` or `p`.
    let written = written.as_deref().unwrap_or_default().trim_end_matches('m');
    let long_name = entry.long_name.as_deref().unwrap_or_default().replace(char::is_control, "?");
    format!("{stem:8} {extension:3}{size:>10} {written}  {long_name}").trim_end().to_owned()
}

fn wide_line(entries: &[DirEntry]) -> String {
    let cell = |entry: &DirEntry| {
        if entry.is_directory() {
            format!("{:16}", format!("[{}]", entry.name))
        } else {
            format!("{:16}", entry.name)
        }
    };
    entries.iter().map(cell).collect::<String>().trim_end().to_owned()
}

impl Interpreter<'_, '_> {
    pub(super) fn dir(&mut self, text: &[u8]) -> Done {
        // Listings are sorted already, so /O has nothing to do.
        let arguments = CommandTail::parse(text, 1, b"ABOPW")?;
        let name = arguments.names.first().map_or(&b"."[..], Vec::as_slice);
        let mut pattern = self.pattern(name)?;
        let has_extension =
            name.iter().rev().take_while(|&&byte| byte != b'\\').any(|&byte| byte == b'.');
        if let Some(own) = pattern.name().filter(|_| !has_extension) {
            pattern = pattern.parent().join(own.with_extension(b"*"));
        }
        let hidden = if arguments.switch(b'A').is_some() {
            attribute::HIDDEN | attribute::SYSTEM
        } else {
            0
        };
        let mut entries = self.dos.matches(&pattern, attribute::DIRECTORY | hidden)?;
        match arguments.switch(b'A') {
            Some(b"D") => entries.retain(DirEntry::is_directory),
            Some(b"-D") => entries.retain(|entry| !entry.is_directory()),
            _ => {}
        }
        if entries.is_empty() {
            return Err(DosError::FileNotFound.into());
        }
        let mut lines = Vec::new();
        if arguments.switch(b'B').is_some() {
            lines.extend(
                entries
                    .iter()
                    .filter(|entry| entry.name.is_well_formed())
                    .map(|entry| entry.name.to_string()),
            );
        } else {
            lines.extend([
                String::new(),
                volume(),
                format!(" Directory of {}", pattern.parent()),
                String::new(),
            ]);
            match arguments.switch(b'W') {
                Some(_) => lines.extend(entries.chunks(WIDE_COLUMNS).map(wide_line)),
                None => lines.extend(entries.iter().map(long_line)),
            }
            let bytes: u64 = entries.iter().map(|entry| u64::from(entry.size)).sum();
            lines.push(format!("{:9} file(s) {bytes:10} bytes", entries.len()));
            lines.push(format!("{:28} bytes free", self.dos.drive.free_bytes()));
        }
        let page = usize::from(ConsoleScreen::read(&self.call.memory).last_row.max(1));
        for (number, page) in lines.chunks(page).enumerate() {
            if number > 0 && arguments.switch(b'P').is_some() {
                self.pause(&[])?;
            }
            self.shell.tasks.push_back(Task::say(&(page.join("\r\n") + "\r\n")));
        }
        Ok(())
    }
}
