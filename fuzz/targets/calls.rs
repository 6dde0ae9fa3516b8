#![no_main]

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| turnlint::invariants::calls(bytes));
