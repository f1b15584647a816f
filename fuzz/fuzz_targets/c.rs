#![no_main]

libfuzzer_sys::fuzz_target!(|text: &str| hscheck_fuzz::checked(text, hscheck::Format::C, None));
