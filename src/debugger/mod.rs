//! The two faces of [`engine::debugger`]: a terminal, and the Debug Adapter Protocol for editors.

pub mod dap;
#[cfg(test)]
mod tests;
pub mod tui;
mod viewer;
