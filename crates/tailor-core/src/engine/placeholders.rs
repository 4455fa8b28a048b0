//! The values that `{placeholders}` stand for.

use super::job::Job;
use crate::policy::Extreme;
use crate::text::{Placeholder, Template, Text, printable};
use crate::vocabulary::{Amount, Name, Resource};
use crate::wording::figure;

impl Job<'_> {
    /// The value of a placeholder, if it is given and known.
    pub fn placeholder(&self, placeholder: Placeholder) -> Option<String> {
        match placeholder {
            Placeholder::Name(name) => self.name_value(name).filter(|value| !value.is_empty()),
            Placeholder::Amount(amount) => {
                Some(figure(amount, self.measure(amount, Extreme::Smallest)?.ceil()))
            }
            Placeholder::Share(resource) => {
                let unit = if resource == Resource::Memory { Amount::Mem } else { Amount::Cpus };
                Some(figure(unit, self.node_share(resource, Extreme::Smallest)?))
            }
        }
    }

    fn name_value(&self, name: Name) -> Option<String> {
        let (options, origin) = (&self.options, self.context.request.origin);
        Some(match name {
            Name::Partition => self.partitions()?.to_owned(),
            Name::Pool => {
                Vec::from_iter(self.pools.iter().map(|pool| pool.name.as_str())).join(",")
            }
            Name::User => origin.user()?.into_owned(),
            Name::Group => origin.groups()?.first()?.clone(),
            Name::Constraint => {
                options.constraint.as_ref().or(options.prefer.as_ref())?.to_string()
            }
            Name::GpuType => Vec::from_iter(options.gpu_kinds().into_iter().flatten()).join(","),
            Name::Gres => Vec::from_iter(options.gres.iter().map(ToString::to_string)).join(","),
            _ => options.name(name)?.to_owned(),
        })
    }

    /// An administrator's text, in the job's language and safe to show.
    pub fn say(&self, text: &Text) -> String {
        let language = self.context.language;
        let absent = language.pick("(none)", "(néant)");
        let shown = |p| Some(printable(self.placeholder(p).as_deref().unwrap_or(absent)));
        text.get(language).fill(shown).unwrap_or_default()
    }

    /// A value for an option. In free text, what is not known is left blank.
    pub fn fill(&self, template: &Template, is_free_text: bool) -> Option<String> {
        template.fill(|p| self.placeholder(p).or(is_free_text.then(String::new)))
    }
}
