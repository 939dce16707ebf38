//! What every later version must keep: the command line, the public API, the layers and the manual.

mod api;
mod command_line;
#[path = "../common/mod.rs"]
mod common;
mod layers;
mod manual;
mod tools;
