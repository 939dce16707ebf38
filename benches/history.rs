//! How long a step back takes after 100 million instructions, and how much memory the history takes.
//! It drives `lab86 dap`, so the times are those that an editor sees.

use std::io::{BufRead, BufReader, Read, Write};
use std::process::{Child, ChildStdout, Command, ExitCode, Stdio};
use std::time::{Duration, Instant};

use serde_json::{Value, json};

const TIME_LIMIT: Duration = Duration::from_millis(100);
const MEMORY_LIMIT_MIB: u64 = 256;

/// It fills all of conventional memory again and again, so that no snapshot is small.
const PROGRAM: &str = "\
        org 100h
        mov bp, 360
again:  call fill
        dec bp
        jnz again
done:   int 20h

fill:   mov dx, 2000h
.block: mov es, dx
        xor di, di
.word:  add ax, bp
        mov [es:di], ax
        add di, 8
        jnz .word
        mov ah, 0Eh
        int 10h
        add dh, 10h
        cmp dh, 0A0h
        jb .block
        mov cx, 20000
        loop $
        ret
";

struct Client {
    adapter: Child,
    output: BufReader<ChildStdout>,
}

impl Client {
    fn send(&mut self, command: &str, arguments: Value) {
        let text = json!({"seq": 1, "type": "request", "command": command, "arguments": arguments})
            .to_string();
        let message = format!("Content-Length: {}\r\n\r\n{text}", text.len());
        self.adapter.stdin.as_mut().unwrap().write_all(message.as_bytes()).unwrap();
    }

    /// Sends a request, and gives the time until the program stops.
    fn time(&mut self, command: &str, arguments: Value) -> Duration {
        let started = Instant::now();
        self.send(command, arguments);
        loop {
            let mut header = String::new();
            (0..2).for_each(|_| _ = self.output.read_line(&mut header).unwrap());
            let mut body = vec![0; header.trim().rsplit(' ').next().unwrap().parse().unwrap()];
            self.output.read_exact(&mut body).unwrap();
            let message: Value = serde_json::from_slice(&body).unwrap();
            assert!(message["success"] != false && message["event"] != "exited", "{message}");
            if message["event"] == "stopped" {
                return started.elapsed();
            }
        }
    }

    /// Only Linux tells.
    fn peak_mib(&self) -> Option<u64> {
        let status = std::fs::read_to_string(format!("/proc/{}/status", self.adapter.id())).ok()?;
        let line = status.lines().find(|line| line.starts_with("VmHWM"))?;
        Some(line.split_whitespace().nth(1)?.parse::<u64>().ok()? >> 10)
    }
}

fn main() -> ExitCode {
    let folder = tempfile::tempdir().unwrap();
    let program = folder.path().join("fill.asm");
    std::fs::write(&program, PROGRAM).unwrap();
    let mut command = Command::new(env!("CARGO_BIN_EXE_lab86"));
    let mut adapter =
        command.arg("dap").stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
    let mut client = Client { output: BufReader::new(adapter.stdout.take().unwrap()), adapter };

    client.send("initialize", json!({}));
    client.send("launch", json!({"program": program}));
    client.send("setFunctionBreakpoints", json!({"breakpoints": [{"name": "done"}]}));
    println!("101 million instructions: {:.2?}", client.time("configurationDone", json!({})));

    // Every third step is over a call, so these go back through most of the run.
    let mut times: Vec<_> = (0..1000).map(|_| client.time("stepBack", json!({}))).collect();
    println!("the first step back: {:.1?}", times[0]);
    times.sort();
    let (median, slowest) = (times[times.len() / 2], times[times.len() - 1]);
    println!("{} steps back: median {median:.1?}, slowest {slowest:.1?}", times.len());
    let peak = client.peak_mib();
    peak.inspect(|peak| println!("the whole process at its peak: {peak} MiB"));

    client.send("disconnect", json!({}));
    client.adapter.wait().unwrap();
    let is_within_limits = slowest <= TIME_LIMIT && peak.is_none_or(|peak| peak < MEMORY_LIMIT_MIB);
    if is_within_limits { ExitCode::SUCCESS } else { ExitCode::FAILURE }
}
