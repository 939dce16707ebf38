//! Sources for MASM, TASM and emu8086, through every command.

#[path = "../common/mod.rs"]
mod common;
mod endings;
mod everywhere;
mod prompt;
mod screens;
