//! A selector as what a job does, to follow "any job that" or "unless it".

use super::markdown::{code, filled, stand_in};
use crate::base::language::Language;
use crate::base::units::Minutes;
use crate::policy::{
    Case, Comparison, Condition, Figure, Pattern, Patterns, Quantity, Selector, Test,
};
use crate::vocabulary::{Amount, Field, Flag, Kind, Name, Stance, Subject, Unit, Word};
use crate::wording::describe;
use crate::wording::topics::{
    conditions::Having, effects::Effect, joints::Joint, page::Page, predicates::Predicate,
    quantities::Measure, values::Depending,
};

const PARTITION: Name = Name::Field(Field::Partition);

/// Where a selector stands, which decides how it reads a job that leaves something open.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Place {
    When,
    /// Also `exempt`.
    Unless,
    Require,
}

/// The end of a sentence, or a list where "and" and "or" would be hard to tell apart in one.
pub fn predicates(selector: &Selector, place: Place, language: Language) -> String {
    let worded = |table: Vec<Clause<'_>>| table.iter().map(|c| c.predicate(language)).collect();
    let tables: Vec<Vec<String>> = Clause::tables(selector, place).map(worded).collect();
    let joints = [Joint::Comma, Joint::Or].map(|joint| language.say(joint));
    let has_list = |all: &[String]| all.iter().any(|one| joints.iter().any(|j| one.contains(j)));
    let joined = |all: &Vec<String>| match has_list(all) {
        true => Joint::CommaAnd.between(all.clone(), language),
        false => Joint::And.before_last(all.clone(), language),
    };
    let items = match &tables[..] {
        [all] if all.len() > 1 && has_list(all) => Joint::AndItem.between(all.clone(), language),
        [all] => return format!(" {}.", joined(all)),
        _ => Joint::OrItem.between(tables.iter().map(joined), language),
    };
    language.say(Effect::Listed { items })
}

/// The notes of the page's key without which its predicates could be misread.
pub fn notes(selector: &Selector, place: Place) -> impl Iterator<Item = Page> {
    Clause::tables(selector, place).flatten().filter_map(|clause| clause.note())
}

/// A test, with what stands around it.
struct Clause<'a> {
    test: &'a Test,
    table: &'a [Test],
    place: Place,
}

impl<'a> Clause<'a> {
    fn tables(selector: &'a Selector, place: Place) -> impl Iterator<Item = Vec<Self>> {
        let tables = selector.tables.iter();
        tables.map(move |table| table.iter().map(|test| Self { test, table, place }).collect())
    }

    fn stance(&self) -> Stance {
        let usual = if self.place == Place::When { Stance::May } else { Stance::Must };
        self.test.stance.unwrap_or(usual)
    }

    /// For a job that names no partition, "could run in" would read as a contradiction.
    fn is_about_default(&self, name: Name) -> bool {
        name == PARTITION && self.stands_with(Condition::NameGiven(name, false))
    }

    fn note(&self) -> Option<Page> {
        let Condition::Matches(name, _) = self.test.condition else { return None };
        let is_place = [PARTITION, Name::Pool].contains(&name) && !self.is_about_default(name);
        let of_places = (is_place && self.stance() == Stance::Must).then_some(Page::KeyToPlaces);
        of_places.or((name == Name::Constraint).then_some(Page::KeyToFeatures))
    }

    fn stands_with(&self, condition: Condition) -> bool {
        self.table.iter().any(|test| test.condition == condition)
    }

    fn predicate(&self, language: Language) -> String {
        let met = match self.test.condition {
            Condition::NameGiven(name, given) => language.say(Predicate::Gives(name, given)),
            Condition::Matches(name, ref patterns) => self.matches(name, patterns, language),
            Condition::AmountGiven(amount, given) => language.say(gives(amount, given)),
            Condition::Compare(amount, how, to) => {
                let compared = comparison(amount, how, to, language);
                // A share differs from one node to another, and a figure does not.
                match self.test.stance.filter(|_| to.is_share()) {
                    Some(stance) => language.say(Predicate::Wherever { stance, compared }),
                    None => compared,
                }
            }
            Condition::Computed(amount, how, ref to) => language
                .say(Predicate::AsksFor { degrees: figure_degree(amount, how, to, language) }),
            Condition::Count(name, how, count) => {
                let count = language.say(Depending::Count { how, count, option: name.key() });
                language.say(Depending::Has(count))
            }
            Condition::Flag(flag, on) => language.say(Predicate::Flagged(flag, on, self.stance())),
        };
        match self.unsaid(language).filter(|_| self.place == Place::Require) {
            Some(unsaid) => language.say(Predicate::OrElse { met, unsaid }),
            None => met,
        }
    }

    /// A requirement lets a job pass on what Slurm fills in after the plugin.
    fn unsaid(&self, language: Language) -> Option<String> {
        match self.test.condition {
            Condition::Matches(name @ Name::Field(field), _) => {
                let is_open = field.about().has_default && name != PARTITION;
                (is_open && !self.stands_with(Condition::NameGiven(name, true)))
                    .then(|| language.say(Predicate::Gives(name, false)))
            }
            Condition::Compare(amount, ..) => {
                let is_open = matches!(amount.subject(), Subject::Time | Subject::Memory);
                (is_open && !self.stands_with(Condition::AmountGiven(amount, true)))
                    .then(|| language.say(gives(amount, false)))
            }
            Condition::Flag(Flag::Field(field), _) => {
                field.about().has_default.then(|| field.names(language).unsaid.into())
            }
            _ => None,
        }
    }

    fn matches(&self, name: Name, patterns: &Patterns, language: Language) -> String {
        let shown = |pattern: &Pattern| match pattern {
            Pattern::Template(template) => code(&filled(template, language)),
            fixed => describe::pattern(fixed, code(&fixed.to_string()), language),
        };
        let names = Joint::Or.before_last(patterns.include.iter().map(shown), language);
        let unwanted = Joint::And.before_last(describe::exceptions(patterns).map(shown), language);
        // Other names keep their own verb, which also tells "may" from "must".
        let is_one_text = name == Name::User
            || name.field().is_some_and(|it| matches!(it.about().kind, Kind::Text | Kind::Label));
        let has = |is_wanted, names| match self.is_about_default(name) {
            _ if is_wanted && is_one_text && describe::are_described(patterns) => {
                language.say(Depending::Has(language.say(Having::Described(name, names))))
            }
            true => language.say(Predicate::DefaultPartition(is_wanted, names)),
            false => language.say(Predicate::Matches(name, self.stance(), is_wanted, names)),
        };
        match (names.is_empty(), unwanted.is_empty()) {
            (_, true) => has(true, names),
            (true, _) => has(false, unwanted),
            _ => language.say(Having::Except { wanted: has(true, names), unwanted }),
        }
    }
}

fn gives(amount: Amount, given: bool) -> Predicate<'static> {
    match amount {
        Amount::Gpus | Amount::GpusPerNode => Predicate::GivesGpus(given),
        Amount::Cpus | Amount::CpusPerTask | Amount::CpusPerGpu | Amount::CpusPerNode => {
            Predicate::GivesCpus(given)
        }
        Amount::Mem | Amount::MemPerCpu | Amount::MemPerGpu => Predicate::GivesMemory(given),
        Amount::Ntasks | Amount::NtasksPerNode => Predicate::GivesTasks(given),
        Amount::Nodes | Amount::Time => Predicate::Uses(amount.key(), given),
        Amount::Field(_) | Amount::ThreadsPerCore => Predicate::Uses(amount.key(), given),
        Amount::ArrayThrottle | Amount::Shards | Amount::LicenseCount(_) => {
            Predicate::States(amount, given)
        }
        Amount::ArraySize => Predicate::Uses("array", given),
    }
}

/// "asks for more than 4 GPUs per node"
fn comparison(amount: Amount, how: Comparison, to: Quantity, language: Language) -> String {
    let is_whole_memory = amount.subject() == Subject::Memory && to == Quantity::Absolute(0);
    language.say(match how {
        Comparison::Equals if is_whole_memory => Predicate::Uses("mem=0", true),
        Comparison::Differs if is_whole_memory => Predicate::AvoidsWholeMemory,
        _ => Predicate::AsksFor { degrees: degree(amount, how, to, language) },
    })
}

/// "more than 1 day and 12 hours of run time"
pub fn degree(amount: Amount, how: Comparison, to: Quantity, language: Language) -> String {
    let leading = |measure| match how {
        Comparison::Below | Comparison::Above => language.say(Measure::Than(&measure)),
        _ => language.say(measure),
    };
    let measure = match (amount, to) {
        (Amount::Time, Quantity::Absolute(all)) if all >= Minutes::UNLIMITED.0.into() => {
            leading(Measure::UnlimitedRunTime)
        }
        (Amount::Time, Quantity::Absolute(all)) => {
            let units = [Measure::Days, Measure::Hours, Measure::Minutes].into_iter();
            let counts = units.zip([all / (24 * 60), all / 60 % 24, all % 60]);
            let mut parts = counts.filter(|&(_, count)| count > 0).map(|(unit, count)| unit(count));
            let first = parts.next().map(leading).into_iter();
            let span =
                Joint::And.before_last(first.chain(parts.map(|p| language.say(p))), language);
            language.say(Measure::RunTime { span: &span })
        }
        _ => leading(Measure::new(amount, to)),
    };
    let is_count = amount.unit() == Unit::Count && !to.is_share();
    language.say(Predicate::Degree { how, measure, is_count })
}

/// The same for a figure that may depend on the job.
pub fn figure_degree(amount: Amount, how: Comparison, to: &Figure, language: Language) -> String {
    if let Figure::Fixed(to) = to {
        return degree(amount, how, *to, language);
    }
    let words = &figure(amount, to, language);
    let worded = Measure::Worded(words);
    let measure = match how {
        Comparison::Below | Comparison::Above => Measure::Than(&worded),
        _ => Measure::Worded(words),
    };
    let is_count = amount.unit() == Unit::Count;
    language.say(Predicate::Degree { how, measure: language.say(measure), is_count })
}

/// "2 × ‹gpus› (`cpus-per-node`)"
pub fn figure(amount: Amount, figure: &Figure, language: Language) -> String {
    match figure {
        Figure::Fixed(quantity) => language.say(Measure::new(amount, *quantity)),
        Figure::First(all) => language.say(Depending::Cases {
            cases: cases(all, |one| self::figure(amount, one, language), language),
        }),
        Figure::Scaled(factor, placeholder) => {
            let value = format!("{} (`{}`)", stand_in(placeholder, language), amount.key());
            let factor = match placeholder.amount().is_some_and(|of| of.unit() != amount.unit()) {
                true => amount.figure(factor.floor()),
                false if *factor == 1.into() => return value,
                false => (factor.times(1000).floor() as f64 / 1000.0).to_string(),
            };
            language.say(Depending::Times { factor, value })
        }
    }
}

/// "`long` if it asks for a GPU; else `short`"
pub fn cases<T>(cases: &[Case<T>], value: impl Fn(&T) -> String, language: Language) -> String {
    let is_conditional = |case: &Case<T>| case.when.is_some();
    let worded = cases.iter().enumerate().map(|(index, case)| {
        let value = value(&case.value);
        let Some(when) = &case.when else {
            let is_fallback =
                index + 1 == cases.len() && index > 0 && cases[..index].iter().all(is_conditional);
            return if is_fallback { language.say(Depending::Otherwise { value }) } else { value };
        };
        let all = |table: Vec<Clause<'_>>| {
            Joint::And.before_last(table.iter().map(|it| it.predicate(language)), language)
        };
        let when = Joint::CommaOr.between(Clause::tables(when, Place::When).map(all), language);
        language.say(Depending::Case { value, when })
    });
    Joint::Semicolon.between(worded, language)
}
