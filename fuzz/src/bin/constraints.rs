//! `--constraint` and `--prefer`, a line each.
#![no_main]

libfuzzer_sys::fuzz_target!(|text: &str| {
    tailor_fuzz::judge_lines(text, |job| [&mut job.features, &mut job.prefer]);
});
