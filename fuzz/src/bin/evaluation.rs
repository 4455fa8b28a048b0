//! Policies against requests, both spelled by the input, under the laws of the property tests.
#![no_main]

use tailor_fuzz::laws::{ALL, Dice};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let mut dice = Dice::new(bytes);
    dice.pick(ALL)(&mut dice);
});
