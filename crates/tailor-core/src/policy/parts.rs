//! A walk over everything that a rule is made of, for those who must not miss a piece.

use super::{
    Assignment, Case, Condition, Figure, Pattern, Placeholder, Rule, Selector, Template, Verb,
};
use crate::vocabulary::Name;

/// A piece of a rule.
pub(super) enum Part<'a> {
    Selector(&'a Selector),
    Placeholder(&'a Placeholder),
    /// A value that it may give an option.
    Value(Name, &'a Template),
}

#[derive(Default)]
pub(super) struct Parts<'a>(pub Vec<Part<'a>>);

impl<'a> Parts<'a> {
    pub fn rule(&mut self, rule: &'a Rule) {
        rule.when.iter().chain(&rule.unless).for_each(|selector| self.selector(selector));
        match &rule.verb {
            Verb::Default(all) | Verb::Set(all) => all.iter().for_each(|one| self.assignment(one)),
            Verb::Add(lists) => lists
                .iter()
                .for_each(|(name, cases)| self.cases(cases, |parts, it| parts.value(*name, it))),
            Verb::Choose(choices) => choices
                .iter()
                .for_each(|one| self.cases(&one.entries, |parts, it| parts.value(one.name, it))),
            Verb::Limit { bounds, .. } => {
                let ends = bounds.iter().flat_map(|one| [&one.min, &one.max, &one.multiple_of]);
                ends.flatten().for_each(|figure| self.figure(figure));
            }
            Verb::Require(selector) => self.selector(selector),
            Verb::Advise(_) => {}
            Verb::Reject(text) | Verb::Hint(text) => {
                text.templates().for_each(|one| self.template(one))
            }
        }
        rule.message.iter().flat_map(|text| text.templates()).for_each(|one| self.template(one));
    }

    pub fn selector(&mut self, selector: &'a Selector) {
        self.0.push(Part::Selector(selector));
        for condition in selector.conditions() {
            if let Condition::Computed(_, _, figure) = condition {
                self.figure(figure);
            }
            for pattern in condition.patterns() {
                if let Pattern::Template(template) = pattern {
                    self.template(template);
                }
            }
        }
    }

    fn assignment(&mut self, assignment: &'a Assignment) {
        match assignment {
            Assignment::First(_, cases) => self.cases(cases, Self::assignment),
            Assignment::Name(name, Some(template)) => self.value(*name, template),
            Assignment::Computed(_, figure) => self.figure(figure),
            plain => plain.template().into_iter().for_each(|template| self.template(template)),
        }
    }

    fn figure(&mut self, figure: &'a Figure) {
        match figure {
            Figure::Fixed(_) => {}
            Figure::Scaled(_, placeholder) => self.0.push(Part::Placeholder(placeholder)),
            Figure::First(cases) => self.cases(cases, Self::figure),
        }
    }

    fn value(&mut self, name: Name, template: &'a Template) {
        self.0.push(Part::Value(name, template));
        self.template(template);
    }

    fn template(&mut self, template: &'a Template) {
        self.0.extend(template.placeholders().map(Part::Placeholder));
    }

    fn cases<T>(&mut self, cases: &'a [Case<T>], value: impl Fn(&mut Self, &'a T)) {
        for case in cases {
            case.when.iter().for_each(|when| self.selector(when));
            value(self, &case.value);
        }
    }

    pub fn selectors(self) -> impl Iterator<Item = &'a Selector> {
        self.0
            .into_iter()
            .filter_map(|part| if let Part::Selector(it) = part { Some(it) } else { None })
    }

    pub fn values(self, name: Name) -> impl Iterator<Item = &'a Template> {
        self.0.into_iter().filter_map(move |part| match part {
            Part::Value(option, template) if option == name => Some(template),
            _ => None,
        })
    }

    pub fn placeholders(self) -> impl Iterator<Item = &'a Placeholder> {
        self.0
            .into_iter()
            .filter_map(|part| if let Part::Placeholder(it) = part { Some(it) } else { None })
    }
}
