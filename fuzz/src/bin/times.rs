//! Time limits, in a policy and on sbatch's command line.
#![no_main]

use tailor_core::Minutes;

libfuzzer_sys::fuzz_target!(|text: &str| {
    if let Ok(minutes) = text.parse::<Minutes>() {
        assert_eq!(minutes.to_string().parse(), Ok(minutes));
    }
    tailor_fuzz::judge_bound("time", text);
    tailor_fuzz::judge_option("time", text);
});
