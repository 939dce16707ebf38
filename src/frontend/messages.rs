//! lab86's own words, which go to stderr and never carry a control character from a file or a guest.

use std::io::{self, Write};

use assembler::BuildError;

pub fn say(message: &str) {
    print(&own(message));
}

/// A message that names lab86 as its source.
pub fn own(message: &str) -> String {
    format!("lab86: {message}")
}

/// A build's errors keep the form that editors recognise, with the file first.
pub fn describe(error: &anyhow::Error) -> String {
    match error.downcast_ref::<BuildError>() {
        Some(errors) => errors.to_string(),
        None => own(&format!("{error:#}").replace('\n', " ")),
    }
}

pub fn print(text: &str) {
    // With stderr closed there is no one to tell.
    _ = io::stderr().write_all((text::safe_lines(text) + "\n").as_bytes());
}
