//! The protocol's framing: a `Content-Length` header, a blank line, and that many bytes of JSON.

use std::io::{self, BufRead, Read, Write};

use anyhow::{Context, Result, ensure};
use serde::Deserialize;
use serde_json::{Value, json};

const MAX_MESSAGE_BYTES: usize = 16 << 20;
const MAX_HEADER_BYTES: u64 = 4096;

#[derive(Default, Deserialize)]
pub struct Request {
    pub seq: i64,
    pub command: String,
    #[serde(default)]
    pub arguments: Value,
}

/// The next message's body, or none at the end. After an error no later message can be found.
pub fn read(input: &mut impl BufRead) -> Result<Option<Vec<u8>>> {
    let (mut header, mut length) = (input.take(MAX_HEADER_BYTES), None);
    loop {
        let mut line = String::new();
        if header.read_line(&mut line).context("a header is not text")? == 0 {
            ensure!(header.limit() > 0, "a header is longer than {MAX_HEADER_BYTES} bytes");
            return Ok(None);
        }
        match line.split_once(':') {
            Some((name, value)) if name.eq_ignore_ascii_case("Content-Length") => {
                length = Some(value.trim().parse().context("Content-Length is not a number")?);
            }
            None if line.trim().is_empty() => break,
            _ => {}
        }
    }
    let length: usize = length.context("a message has no Content-Length header")?;
    ensure!(length <= MAX_MESSAGE_BYTES, "a message is over {} MiB", MAX_MESSAGE_BYTES >> 20);
    let mut body = vec![0; length];
    input.read_exact(&mut body).context("the input ends in the middle of a message")?;
    Ok(Some(body))
}

pub struct Sender<W> {
    output: W,
    seq: u64,
}

impl<W: Write> Sender<W> {
    pub fn new(output: W) -> Self {
        Self { output, seq: 0 }
    }

    pub fn event(&mut self, name: &str, body: Value) -> io::Result<()> {
        self.send(json!({"type": "event", "event": name, "body": body}))
    }

    pub fn respond(&mut self, request: &Request, result: Result<Value>) -> io::Result<()> {
        let mut response = json!({
            "type": "response",
            "request_seq": request.seq,
            "command": request.command,
            "success": result.is_ok(),
        });
        match result {
            Ok(body) => response["body"] = body,
            Err(error) => {
                response["message"] = format!("{error:#}").into();
                response["body"] = json!({});
            }
        }
        self.send(response)
    }

    fn send(&mut self, mut message: Value) -> io::Result<()> {
        self.seq += 1;
        message["seq"] = self.seq.into();
        let text = message.to_string();
        write!(self.output, "Content-Length: {}\r\n\r\n{text}", text.len())?;
        self.output.flush()
    }
}
