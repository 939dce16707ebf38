//! The lab bench: a run's result, the devices, and findings that need a whole session.

#[path = "../common/mod.rs"]
mod common;
mod devices;
mod findings;
mod state;
