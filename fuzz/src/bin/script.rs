//! The commands and modules of a batch script.
#![no_main]

use tailor_core::JobFields;

libfuzzer_sys::fuzz_target!(|script: &[u8]| {
    let fields = JobFields { features: Some("a100".into()), ..JobFields::default() };
    let release = tailor_fuzz::release_for(script);
    tailor_fuzz::judge(&tailor_fuzz::laws::Trial::new(fields, Some(script.into()), release));
});
