#![no_main]

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| hscheck_fuzz::circuit(bytes));
