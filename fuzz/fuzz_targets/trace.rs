#![no_main]

const PROPERTIES: &str =
    "for t in tasks { max wait expect <= 1: len when all(t.runnable); max moves: count(changed(t.cpu)); }";

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    hscheck_fuzz::log(bytes, hscheck::LogFormat::Ftrace, &Default::default(), PROPERTIES)
});
