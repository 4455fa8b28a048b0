//! Memory, counts and shares, in a policy and on sbatch's command line.
#![no_main]

use tailor_core::Memory;

libfuzzer_sys::fuzz_target!(|text: &str| {
    if let Ok(memory) = text.parse::<Memory>() {
        assert_eq!(memory.to_string().parse(), Ok(memory));
    }
    for amount in ["mem-per-cpu", "cpus-per-task", "nodes"] {
        tailor_fuzz::judge_bound(amount, text);
        tailor_fuzz::judge_option(amount, text);
    }
});
