#![no_main]

// A net, and after a form feed the contest's properties.
libfuzzer_sys::fuzz_target!(|text: &str| {
    let mut files = text.splitn(2, '\u{c}');
    hscheck_fuzz::checked(files.next().unwrap_or_default(), hscheck::Format::Pnml, files.next());
});
