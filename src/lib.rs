//! A DOS machine for people who write 16-bit assembly.
mod toolchain;
