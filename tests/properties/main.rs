//! The laws of evaluation, each on seeded cases. `PROPTEST_CASES` asks for more of them.
#![allow(clippy::expect_used, clippy::panic, reason = "a test's helpers fail by panicking")]

mod laws;

use std::cell::Cell;

use laws::{Dice, Law};
use proptest::prelude::any;
use proptest::test_runner::{Config, RngSeed, TestRunner};

fn check(law: Law) {
    let config =
        Config { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() };
    let config = Config { cases: config.cases.max(1000), ..config };
    let (cases, tested) = (config.cases, Cell::new(0));
    let outcome = TestRunner::new(config).run(&any::<[u8; 200]>(), |bytes| {
        tested.set(tested.get() + u32::from(law(&mut Dice::new(&bytes))));
        Ok(())
    });
    if let Err(failure) = outcome {
        panic!("{failure}");
    }
    assert!(tested.get() > cases / 10, "only {} cases put the law to the test", tested.get());
}

macro_rules! tests {
    ($($law:ident,)+) => {
        const _: () = assert!([$(stringify!($law)),+].len() == laws::ALL.len());
        $(
            #[test]
            fn $law() {
                check(laws::$law);
            }
        )+
    };
}

tests! {
    equivalent_spellings_get_the_same_verdict,
    a_rejected_request_is_untouched,
    warn_and_audit_change_nothing,
    stated_values_survive_default,
    a_forced_value_is_forced_once,
    shipped_policies_correct_once,
    shares_never_exceed_the_node,
}
