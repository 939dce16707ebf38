//! Uses the engine as a page would, and tells what it saw. `run.mjs` calls it in WebAssembly.

use std::collections::BTreeMap;
use std::ffi::{CString, c_char};
use std::path::PathBuf;

use anyhow::Result;
use engine::debugger::Debugger;
use engine::games::GAMES;
use engine::session::{Launch, Target};
use machine::{Config, KeySource, MAX_SPEED};

const X_WINS: &str = "keys cX11<Enter>C21<Enter>X12<Enter>C22<Enter>X13<Enter>";
/// A long loop with no interrupt in it, to show that chains of handlers fit a small stack.
const COUNTER: &str = "org 100h\n.data\nrounds dw 40\n.code\nagain: inc ax\nloop again\ndec rounds\njnz again\nint 20h";

/// The instruction count and the screen after each command.
pub fn account() -> Result<String> {
    let config = Config { keys: KeySource::Live, ..Config::default() };
    let game = Launch { config, ..Launch::new(Target::Game(&GAMES[0])) };
    let played =
        debug(&BTreeMap::new(), &game, &[X_WINS, "continue", "back instruction", "back continue"])?;

    let config = Config { speed: MAX_SPEED, ..Config::default() };
    let counter = Launch { config, ..Launch::new(Target::Files(vec!["count.asm".into()])) };
    let files = BTreeMap::from([("count.asm".into(), COUNTER.into())]);
    Ok(played + &debug(&files, &counter, &["continue", "back over"])?)
}

fn debug(files: &BTreeMap<PathBuf, Vec<u8>>, launch: &Launch, commands: &[&str]) -> Result<String> {
    let (mut debugger, mut account) = (Debugger::launch(files, launch)?, String::new());
    for command in commands {
        debugger.command(command)?;
        debugger.finish_motion();
        let (count, screen) = (debugger.machine().instructions(), debugger.machine().screen_text());
        account += &format!("> {command}\n{count} instructions\n{screen}");
    }
    Ok(account)
}

/// Never freed, as the module is used once.
#[unsafe(no_mangle)]
pub extern "C" fn account_as_c_string() -> *const c_char {
    let text = account().unwrap_or_else(|error| format!("{error:#}"));
    CString::new(text).unwrap_or_default().into_raw()
}
