//! `#SBATCH`, `#PBS` and `#BSUB` lines, as `tailor check` reads them.
#![no_main]

use tailor_clients::{Invocation, Program, remarks};

libfuzzer_sys::fuzz_target!(|script: &[u8]| {
    let (script, release) = (Some(script), tailor_fuzz::release_for(script));
    let invocation = Invocation { script, release, ..Invocation::new(Program::Sbatch, &[]) };
    for remark in remarks(&invocation, tailor_core::Language::English)
        .into_iter()
        .chain(invocation.submit().err())
    {
        assert!(!remark.message.contains(char::is_control), "{remark:?}");
    }
    tailor_fuzz::judge_invocation(&invocation);
});
