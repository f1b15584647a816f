#![no_main]

libfuzzer_sys::fuzz_target!(|text: &str| hscheck_fuzz::counters(text, hscheck::Format::Fast, None));
