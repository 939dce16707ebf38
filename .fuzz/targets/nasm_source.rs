#![no_main]

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| assembler::fuzz::nasm_source(bytes));
