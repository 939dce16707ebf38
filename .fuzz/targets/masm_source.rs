#![no_main]

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| assembler::fuzz::masm_source(bytes));
