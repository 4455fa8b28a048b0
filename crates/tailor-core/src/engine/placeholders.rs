//! The values that `{placeholders}` stand for.

use crate::placement::{Extreme, Job};
use crate::policy::{Placeholder, Template};
use crate::vocabulary::{Fact, Name};

/// The value of a placeholder, if it is given and known.
pub(crate) fn placeholder(job: &Job<'_>, placeholder: Placeholder) -> Option<String> {
    match placeholder {
        Placeholder::Name(name) => name_value(job, name).filter(|value| !value.is_empty()),
        Placeholder::Amount(amount) => {
            Some(amount.figure(job.measure(amount, Extreme::Smallest)?.ceil()))
        }
        Placeholder::Share(resource) => {
            Some(resource.total().figure(job.node_share(resource, Extreme::Smallest)?))
        }
    }
}

fn name_value(job: &Job<'_>, name: Name) -> Option<String> {
    let (options, submitter) = (&job.options, job.submitter);
    Some(match name {
        _ if !job.request.tells(Fact::Name(name)) => return None,
        Name::Field(field) => job.text(field)?.to_owned(),
        Name::Pool => {
            let mut names = Vec::new();
            for name in job.pools.iter().map(|pool| pool.name.as_str()) {
                names.extend((!name.is_empty() && !names.contains(&name)).then_some(name));
            }
            names.join(",")
        }
        Name::User => submitter.user()?.to_owned(),
        Name::Group => submitter.groups()?.first()?.clone(),
        Name::Constraint => options.constraint.as_ref().or(options.prefer.as_ref())?.to_string(),
        Name::GpuType => Vec::from_iter(options.gpu_kinds().into_iter().flatten()).join(","),
        Name::Gres => Vec::from_iter(options.gres.iter().map(ToString::to_string)).join(","),
        Name::Runs | Name::Loads | Name::Changes => return None,
    })
}

/// A value for an option. In free text, what is not known is left blank.
pub(crate) fn fill(job: &Job<'_>, template: &Template, is_free_text: bool) -> Option<String> {
    template.fill(|p| placeholder(job, p).or(is_free_text.then(String::new)))
}
