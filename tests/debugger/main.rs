//! The debugger as its users meet it: in a real terminal, and through an editor's client library.

#[path = "../common/mod.rs"]
mod common;
mod dap;
#[cfg(unix)]
mod terminal;
