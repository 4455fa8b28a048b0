//! The policy file: its errors, its warnings, and what it makes of a few requests.
#![no_main]

use std::sync::LazyLock;

use tailor_clients::Program;
use tailor_core::{Language, Policy, explain};
use tailor_fuzz::laws::Trial;

static TRIALS: LazyLock<[Trial; 3]> = LazyLock::new(|| {
    let script = "#!/bin/bash\nmodule purge\nmodule load cuda\nmpirun ./solver\n";
    [
        (Program::Sbatch, "-p gpu --gres=gpu:3g.20gb:1 --comment=why"),
        (Program::Sbatch, "-C a100&mps -G 4 -n 8 -c 2 --mem=4G -t 0 -A lab"),
        (Program::Srun, "-N 2 --mem-per-cpu=1G true"),
    ]
    .map(|(program, options)| {
        Trial::typed(program, options, script, Trial::RELEASES[3]).expect("valid options")
    })
});

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let diagnostics = match Policy::parse(bytes) {
        Ok(policy) => {
            for trial in &*TRIALS {
                trial.judge_in_every_way(&policy);
            }
            for language in Language::ALL {
                let (page, hidden) = explain(&policy, &policy.site(None), language);
                assert!(
                    policy
                        .rules
                        .iter()
                        .all(|rule| page.contains(&rule.id) || hidden.contains(&&*rule.id))
                );
            }
            policy.warnings()
        }
        Err(errors) => {
            assert!(!errors.is_empty(), "refused without a reason");
            errors
        }
    };
    for diagnostic in diagnostics {
        assert!(!diagnostic.to_string().contains(char::is_control), "{diagnostic:?}");
        // `tailor validate` underlines the span.
        let text = String::from_utf8_lossy(bytes);
        assert!(text.get(diagnostic.span.clone()).is_some(), "{diagnostic:?}");
    }
});
