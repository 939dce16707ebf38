//! `lab86 dap`.

use std::io;

use anyhow::Result;

use crate::debugger::dap;

pub fn execute() -> Result<u8> {
    dap::serve(io::stdin(), io::stdout())?;
    Ok(0)
}
