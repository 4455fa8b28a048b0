//! What must hold of every decision. The seeded tests and the fuzzer try the same laws.

mod dice;
mod jobs;
mod policies;
mod shares;
mod spellings;
mod trial;
mod updates;

pub use dice::Dice;
use jobs::Vocabulary;
use policies::{CHECKING_VERBS, MODES, Placeholders, VERBS};
use tailor_core::{Mode, Policy, Rewrite, Verdict};
pub use trial::Trial;

/// Panics if the case that the dice spell breaks the law. Says whether the case put it to the test.
pub type Law = fn(&mut Dice<'_>) -> bool;

/// Hands the name of every law to the macro `$then`. A law left out of this list is dead code.
macro_rules! with_every_law {
    ($then:ident) => {
        $then! {
            equivalent_spellings_get_the_same_verdict,
            a_rejected_request_is_untouched,
            warn_and_audit_change_nothing,
            stated_values_survive_default,
            a_forced_value_is_forced_once,
            shipped_policies_correct_once,
            shares_never_exceed_the_node,
            an_accepted_update_breaks_no_new_rule,
            an_update_is_refused_only_for_a_broken_rule,
        }
    };
}
pub(crate) use with_every_law;

macro_rules! table {
    ($($law:ident,)+) => {
        /// Every law.
        #[cfg_attr(test, allow(dead_code, reason = "only the fuzzer draws a law"))]
        pub const ALL: &[Law] = &[$($law),+];
    };
}
self::with_every_law!(table);

pub use shares::shares_never_exceed_the_node;
pub use updates::{
    an_accepted_update_breaks_no_new_rule, an_update_is_refused_only_for_a_broken_rule,
};

/// Only rules that check are drawn: whether a correction can be made does depend on the spelling.
pub fn equivalent_spellings_get_the_same_verdict(dice: &mut Dice<'_>) -> bool {
    let text = policies::draw(dice, 4, &CHECKING_VERBS, &["enforce"], Placeholders::Without);
    let policy = policies::parse(&text);
    let [one, other] = spellings::two_of_one_job(dice);
    let judge = |trial: &Trial| {
        let (decision, _) = trial.judge(&policy);
        (decision.verdict, decision.findings)
    };
    assert_eq!(judge(&one), judge(&other), "{text}\n{one}\n{other}");
    one.fields != other.fields
}

pub fn a_rejected_request_is_untouched(dice: &mut Dice<'_>) -> bool {
    let text = policies::draw(dice, 6, &VERBS, &MODES, Placeholders::With);
    let Some(trial) = jobs::draw(dice, &Vocabulary::generated()) else { return false };
    let (decision, rewrite) = trial.judge_in_every_way(&policies::parse(&text));
    let is_rejected = decision.verdict == Verdict::Rejected;
    if is_rejected {
        assert_eq!((decision.changes, rewrite), (Vec::new(), None), "{text}\n{trial}");
    }
    is_rejected
}

pub fn warn_and_audit_change_nothing(dice: &mut Dice<'_>) -> bool {
    let text = policies::draw(dice, 6, &VERBS, &MODES, Placeholders::With);
    let Some(trial) = jobs::draw(dice, &Vocabulary::generated()) else { return false };
    let policy = policies::parse(&text);
    let without = |modes: &[Mode]| {
        let mut policy = policy.clone();
        policy.rules.retain(|rule| !modes.contains(&rule.mode));
        trial.judge(&policy)
    };
    let ((decision, rewrite), (enforced, enforced_rewrite)) =
        (without(&[]), without(&[Mode::Warn, Mode::Audit]));
    assert_eq!(
        (decision.verdict, &decision.changes, rewrite),
        (enforced.verdict, &enforced.changes, enforced_rewrite),
        "{text}\n{trial}"
    );
    assert_eq!(decision.messages, without(&[Mode::Audit]).0.messages, "{text}\n{trial}");
    decision.findings.iter().any(|finding| finding.mode != Mode::Enforce)
}

pub fn stated_values_survive_default(dice: &mut Dice<'_>) -> bool {
    let text = policies::draw(dice, 6, &["default"], &["enforce"], Placeholders::With);
    let Some(trial) = jobs::draw(dice, &Vocabulary::generated()) else { return false };
    let (decision, rewrite) = trial.judge(&policies::parse(&text));
    // The one refusal is of a partition, QoS or account made from text that is no single value.
    let mut refusals = decision.messages.iter().filter(|line| line.text.contains("refused: "));
    assert!(refusals.all(|line| line.text.contains("Slurm would not take")), "{text}\n{trial}");
    let Some(Rewrite { fields, .. }) = rewrite else { return false };

    macro_rules! assert_kept {
        ($($field:ident),+) => {$(
            let (stated, written) = (&trial.fields.$field, &fields.$field);
            assert!(stated.is_none() || stated == written, "{stated:?}, {written:?}\n{text}\n{trial}");
        )+};
    }
    assert_kept!(partition, qos, account, features, prefer, licenses, reservation, req_nodes);
    assert_kept!(exc_nodes, name, comment, wckey, work_dir, std_out, std_err, mail_type);
    assert_kept!(mem_per_node, mem_per_cpu, mem_per_tres, cpus_per_task, cpus_per_tres);
    assert_kept!(num_tasks, ntasks_per_node, ntasks_per_tres, min_nodes, max_nodes);
    assert_kept!(time_limit, shared, threads_per_core, requeue, nice);
    // An array may be given a throttle.
    if !decision.changes.iter().any(|change| change.option.word() == "array") {
        assert_kept!(array_inx);
    }
    // An untyped GPU may be given a type, and GPUs may join other resources.
    if !decision.changes.iter().any(|change| change.option.word().starts_with('g')) {
        assert_kept!(tres_per_job, tres_per_node, tres_per_socket);
    }
    decision.verdict == Verdict::Changed
}

/// What is written back, in each release's spelling, is what the rule wanted.
pub fn a_forced_value_is_forced_once(dice: &mut Dice<'_>) -> bool {
    let text = policies::single_correction(dice);
    let trial = jobs::draw(dice, &Vocabulary::generated());
    trial.is_some_and(|trial| corrects_once(&policies::parse(&text), &text, &trial))
}

pub fn shipped_policies_correct_once(dice: &mut Dice<'_>) -> bool {
    let shipped = policies::shipped();
    let (name, policy) = &shipped[dice.below(shipped.len())];
    jobs::draw(dice, &Vocabulary::of(policy)).is_some_and(|job| corrects_once(policy, name, &job))
}

fn corrects_once(policy: &Policy, name: &str, trial: &Trial) -> bool {
    let (decision, Some(rewrite)) = trial.judge(policy) else { return false };
    let corrected = trial.rewritten(&rewrite);
    let (again, _) = corrected.judge(policy);
    // No request can state this mark, so it is put on every time.
    let is_stable = again.changes.iter().all(|change| change.option.word() == "mps-daemon");
    assert!(
        is_stable && again.verdict != Verdict::Rejected,
        "{name}\n{trial}\nfirst: {:?}\nthen: {:?} {:?}",
        decision.changes,
        again.changes,
        again.messages
    );
    decision.verdict == Verdict::Changed
}
