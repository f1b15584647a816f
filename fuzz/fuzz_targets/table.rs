#![no_main]

use hscheck::{LogFormat, LogOptions};

const PROPERTIES: &str = "max: len when all(x + 1 > 2); ltl: G (s = on -> O[0,1] x = 1);";

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let mut timed = LogOptions::default();
    (timed.time, timed.by, timed.hold) = (Some("t".into()), Some("s".into()), true);
    for format in [LogFormat::Csv, LogFormat::JsonLines] {
        hscheck_fuzz::log(bytes, format, &LogOptions::default(), PROPERTIES);
        hscheck_fuzz::log(bytes, format, &timed, PROPERTIES);
    }
});
