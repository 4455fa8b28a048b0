//! `choose`: the values of an option that suit a job.

use std::collections::HashSet;

use super::assign::with_name;
use super::name_filter::folded;
use super::placeholders::{fill, placeholder};
use super::values::holds;
use crate::base::glob::Glob;
use crate::base::hosts::items;
use crate::base::truth::Truth;
use crate::placement::{Hindrance, Job, Named, Prospect};
use crate::policy::{Case, Choice, Template};
use crate::request::Options;
use crate::vocabulary::{Field, Name, Subject};

/// What `choose` makes of a job.
pub(crate) enum Chosen {
    /// The job's own values suit it, or are not listed.
    AsItIs,
    Filled(Options),
    /// It cannot be told whether any value suits.
    Unknown,
    Unsuited(Unsuited, Option<Options>),
}

/// The ground for a refusal by `choose`.
#[derive(Debug, Clone)]
pub(crate) struct Unsuited {
    /// The listed value that the job gave, if it gave one.
    pub given: Option<String>,
    pub suitable: Vec<String>,
}

pub(crate) fn choose(job: &Job<'_>, choice: &Choice) -> Chosen {
    let name = choice.name;
    let given: Vec<&str> = match name.field() {
        Some(field) => {
            let reserved = || job.reserved_partition().filter(|_| field == Field::Partition);
            job.options.text(field).or_else(reserved).into_iter().flat_map(items).collect()
        }
        None if job.options.has_gpus() => job.options.gpu_kinds().into_iter().flatten().collect(),
        None => return Chosen::AsItIs,
    };
    let is_unsuited = |value: &&&str| {
        let listing = choice.entries.iter().filter(|entry| {
            glob(job, name, entry).is_some_and(|glob| glob.matches(&folded(name, value)))
        });
        listing.map(|entry| suits(job, name, entry, value, given.len() > 1)).max()
            == Some(Truth::No)
    };
    let unsuited = given.iter().find(is_unsuited);
    if unsuited.is_none() && !given.is_empty() {
        return Chosen::AsItIs;
    }

    let (suitable, is_certain) = suitable(job, choice, !choice.takes_all && given.is_empty());
    let taken = if choice.takes_all { Some(suitable.join(",")) } else { suitable.first().cloned() };
    let options =
        taken.filter(|value| !value.is_empty()).and_then(|value| with_name(job, name, value).ok());
    match (unsuited, options) {
        (None, Some(options)) => Chosen::Filled(options),
        (None, None) if !is_certain => Chosen::Unknown,
        (given, options) => Chosen::Unsuited(
            Unsuited { given: given.map(|&value| value.to_owned()), suitable },
            options,
        ),
    }
}

/// The values that suit, in the order of the entries, and whether no other might.
fn suitable(job: &Job<'_>, choice: &Choice, stops_at_first: bool) -> (Vec<String>, bool) {
    let (mut suitable, mut is_certain) = (Vec::new(), true);
    for entry in &choice.entries {
        let values = values(job, choice.name, entry);
        is_certain &= values.is_some();
        for value in values.into_iter().flatten() {
            match suits(job, choice.name, entry, &value, false) {
                Truth::Yes if stops_at_first => return (vec![value], true),
                Truth::Yes if !suitable.contains(&value) => suitable.push(value),
                Truth::Yes | Truth::No => {}
                Truth::Unknown => is_certain = false,
            }
        }
    }
    (suitable, is_certain)
}

/// `is_one_of_several` spares a job that names several values from having to run with each alone.
fn suits(
    job: &Job<'_>,
    name: Name,
    entry: &Case<Template>,
    value: &str,
    is_one_of_several: bool,
) -> Truth {
    if name == Name::GpuType && is_one_of_several {
        return holds(job, entry);
    }
    match tried(job, name, entry, value) {
        Some((tried, truth))
            if !is_stuck(if is_one_of_several { job } else { &tried }, name, value) =>
        {
            truth
        }
        _ => Truth::No,
    }
}

/// The job with `value`, and whether the entry's `when` holds, unless it does not.
fn tried<'a>(
    job: &Job<'a>,
    name: Name,
    entry: &Case<Template>,
    value: &str,
) -> Option<(Job<'a>, Truth)> {
    let tried = job.with(with_name(job, name, value.to_owned()).ok()?);
    // A partition's own default of memory or time must not be what draws a job to it.
    let mut conditions = entry.when.iter().flat_map(|when| when.conditions());
    let reads_a_default = conditions.any(|it| {
        matches!(it.fact().subject(), Some(subject @ (Subject::Memory | Subject::Time)) if !job.options.states(subject))
    });
    let truth = holds(if reads_a_default { job } else { &tried }, entry);
    (truth != Truth::No).then_some((tried, truth))
}

/// Another name that the cluster file lacks may be seconds old, and is no fault of `value`.
fn is_stuck(tried: &Job<'_>, name: Name, value: &str) -> bool {
    let is_account = name == Name::Field(Field::Account);
    let is_known = |qos: &str| tried.cluster.inventory().is_some_and(|it| it.qos.contains_key(qos));
    match tried.prospect() {
        // Each account has its own QoS.
        Prospect::Stuck(Hindrance::Missing(Named::Qos, qos)) if is_account => is_known(&qos),
        Prospect::Stuck(Hindrance::Missing(_, missing)) => missing.eq_ignore_ascii_case(value),
        Prospect::Stuck(hindrance) => !hindrance.may_be_outdated(),
        Prospect::Runs | Prospect::Unknown => false,
    }
}

/// The job with the last value that is meant for it, and with which it could not run.
pub(crate) fn last_resort<'a>(job: &Job<'a>, choice: &Choice) -> Option<Job<'a>> {
    let mut seen = HashSet::new();
    let mut listed = Vec::new();
    for entry in &choice.entries {
        let new = values(job, choice.name, entry).into_iter().flatten();
        listed.extend(new.filter(|value| seen.insert(value.clone())).map(|value| (entry, value)));
    }
    let mut tried =
        listed.iter().rev().filter_map(|(entry, value)| tried(job, choice.name, entry, value));
    let is_stuck =
        |job: &Job<'_>| matches!(job.prospect(), Prospect::Stuck(it) if !it.may_be_outdated());
    tried.find(|(job, _)| is_stuck(job)).map(|(job, _)| job)
}

fn glob(job: &Job<'_>, name: Name, entry: &Case<Template>) -> Option<Glob> {
    let pattern = entry.value.fill_escaped(|p| placeholder(job, p), Glob::escape)?;
    Some(Glob::new(&folded(name, &pattern)))
}

/// What an entry stands for, unless that cannot be known. A hidden partition has to be named.
fn values(job: &Job<'_>, name: Name, entry: &Case<Template>) -> Option<Vec<String>> {
    if !entry.value.literals().any(|text| text.contains(['*', '?'])) {
        return Some(vec![fill(job, &entry.value, Some(name)).ok()?]);
    }
    let (glob, inventory) = (glob(job, name, entry)?, job.cluster.inventory()?);
    let mut names: Vec<&str> = if name == Name::Field(Field::Partition) {
        inventory
            .partitions
            .iter()
            .filter(|(_, it)| !it.hidden)
            .map(|(name, _)| name.as_str())
            .collect()
    } else if name == Name::Field(Field::Qos) {
        inventory.qos.keys().map(String::as_str).collect()
    } else if name == Name::GpuType {
        inventory.nodes.iter().flat_map(|kind| kind.types("gpu")).map(|(name, _)| name).collect()
    } else {
        job.owner()?.associations.iter().map(|held| held.account.as_str()).collect()
    };
    names.retain(|name| !name.is_empty() && glob.matches(name));
    names.sort_unstable();
    names.dedup();
    Some(names.into_iter().map(str::to_owned).collect())
}
