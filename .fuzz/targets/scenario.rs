#![no_main]

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| lab86::fuzz::scenario(bytes));
