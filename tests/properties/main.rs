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
        $(
            #[test]
            fn $law() {
                check(laws::$law);
            }
        )+
    };
}

laws::with_every_law!(tests);
