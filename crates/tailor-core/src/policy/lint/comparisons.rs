//! Comparisons that no job can satisfy.

use crate::base::diagnostic::Problem;
use crate::base::units::Minutes;
use crate::policy::{Comparison, Condition, Limit, Quantity, Rule, Selector, Test, Verb};
use crate::vocabulary::{Amount, Subject, Word};

type Demand = (Comparison, u64);

pub(super) fn in_rule(rule: &Rule) -> Vec<Problem> {
    let place = format!("rule `{}`", rule.id);
    let mut problems = Vec::from_iter(rule.selectors().flat_map(|s| in_selector(&place, s)));
    if let Verb::Limit { bounds, .. } = &rule.verb {
        problems.extend(bounds.iter().map(Limit::fixed).filter_map(|bounds| {
            let Some(Quantity::Absolute(max)) = bounds.max else { return None };
            never_holds(&place, bounds.amount, &[(Comparison::AtMost, max)])
        }));
    }
    problems
}

pub(super) fn in_selector(place: &str, selector: &Selector) -> Vec<Problem> {
    let in_table = |table: &[Test], amount: Amount| {
        let demands = Vec::from_iter(table.iter().filter_map(|test| demand(test, amount)));
        let alone = demands.iter().find_map(|&demand| never_holds(place, amount, &[demand]));
        // A job's memory may differ between its pools, and each test may go by another.
        let is_single_valued = amount.subject() != Subject::Memory;
        alone.or_else(|| never_holds(place, amount, &demands).filter(|_| is_single_valued))
    };
    (selector.tables.iter())
        .flat_map(|table| Amount::all().filter_map(|amount| in_table(table, amount)))
        .collect()
}

fn demand(test: &Test, amount: Amount) -> Option<Demand> {
    match test.condition {
        // `mem = "0"` is how a policy spells `--mem=0`.
        Condition::Compare(_, Comparison::Equals, Quantity::Absolute(0))
            if amount.subject() == Subject::Memory =>
        {
            None
        }
        Condition::Compare(compared, how, Quantity::Absolute(value)) if compared == amount => {
            Some((how, value))
        }
        Condition::AmountGiven(given, false)
            if [given, amount]
                .iter()
                .all(|it| matches!(it, Amount::Gpus | Amount::GpusPerNode)) =>
        {
            Some((Comparison::Equals, 0))
        }
        _ => None,
    }
}

fn never_holds(place: &str, amount: Amount, demands: &[Demand]) -> Option<Problem> {
    // Counting in halves gives a quotient a value between any two whole numbers.
    let (least, step, range) = match amount {
        Amount::Gpus | Amount::GpusPerNode => (0, 2, "is 0 for a job without GPUs, and never less"),
        Amount::CpusPerGpu | Amount::MemPerCpu | Amount::MemPerGpu => (1, 1, "is always above 0"),
        Amount::Shards | Amount::LicenseCount(_) | Amount::Field(_) => (0, 2, "is never below 0"),
        Amount::Mem => (2, 2, "is always above 0"),
        Amount::Time => (2, 2, "is from one minute to \"UNLIMITED\""),
        Amount::CpusPerTask => (2, 1, "is at least 1"),
        Amount::Cpus
        | Amount::Nodes
        | Amount::Ntasks
        | Amount::NtasksPerNode
        | Amount::ArraySize
        | Amount::ArrayThrottle
        | Amount::CpusPerNode
        | Amount::ThreadsPerCore => (2, 2, "is at least 1"),
    };
    let halves = |value: u64| i128::from(value) * 2;
    let most = if amount == Amount::Time { halves(Minutes::UNLIMITED.0.into()) } else { i128::MAX };
    let holds = |value: i128| {
        (least..=most).contains(&value)
            && demands.iter().all(|&(how, to)| how.accepts(value.cmp(&halves(to))))
    };
    // If any value satisfies them all, so does the least one or one next to a figure.
    let near_figures = demands.iter().flat_map(|&(_, to)| [-step, 0, step].map(|d| halves(to) + d));
    if near_figures.chain([least]).any(holds) {
        return None;
    }
    let key = amount.key();
    let shown = |&(how, to): &Demand| format!("`{key} {} {}`", how.key(), amount.figure(to));
    let all = Vec::from_iter(demands.iter().map(shown)).join(" with ");
    let problem = Problem::new(format!("in {place}, {all} can never hold"));
    Some(problem.suggest(match demands {
        [_] => format!("`{key}` {range}"),
        _ => "all keys of a table must hold; for \"or\", write a list of tables".into(),
    }))
}
