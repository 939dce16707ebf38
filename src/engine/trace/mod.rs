//! Traces: each instruction and service call of a run, as a stream of [`TraceRecord`]s.
//!
//! A [`Tracer`] monitors the machine and hands each record to a [`Sink`] at once, so a trace of any
//! length takes the same memory. Tracing never changes the run.

mod diff;
mod record;
pub(crate) mod services;
mod table;
mod tracer;
mod writer;

pub use diff::first_difference;
pub use record::TraceRecord;
pub use tracer::{Filter, Sink, Tracer};
pub use writer::{TraceFormat, Writer};
