//! The values that `{placeholders}` stand for.

use super::honour::Obstacle;
use crate::base::units::Minutes;
use crate::cluster::Pool;
use crate::placement::{Extreme, Job, Terms};
use crate::policy::{Placeholder, Template};
use crate::request::{Options, Threads};
use crate::vocabulary::{ClusterFigure, Fact, Kind, Name, Resource, Word};

/// The value of a placeholder, if it is given and known.
pub(crate) fn placeholder(job: &Job<'_>, placeholder: &Placeholder) -> Option<String> {
    let text = match placeholder {
        Placeholder::Name(name) => name_value(job, *name)?,
        Placeholder::Capture(group) => {
            job.captures.as_ref()?.iter().find(|(name, _)| name == group)?.1.clone()
        }
        figure => figure.amount()?.figure(number(job, figure, Extreme::Smallest)?),
    };
    Some(text).filter(|text| !text.is_empty())
}

/// The value of a placeholder that is an amount.
pub(super) fn number(job: &Job<'_>, placeholder: &Placeholder, extreme: Extreme) -> Option<u64> {
    let across_terms = |of: fn(&Terms<'_>) -> Option<u64>| extreme.of(job.terms()?.iter().map(of));
    // These are the cluster's figures in version 1 too, whose rules see only the stated pools.
    let across_nodes = |of: &dyn Fn(&Pool) -> Option<u64>| match job.cluster.site.follows_slurm {
        true => job.across_pools(extreme, of),
        false => extreme.of(job.candidates(true).into_iter().map(of)),
    };
    const UNLIMITED: u64 = Minutes::UNLIMITED.0 as u64;
    match placeholder {
        Placeholder::Name(_) | Placeholder::Capture(_) => None,
        Placeholder::Amount(amount) => Some(job.measure(*amount, Extreme::Smallest)?.ceil()),
        Placeholder::Share(resource) => job.node_share(*resource, extreme),
        Placeholder::Cluster(figure) => match figure {
            ClusterFigure::PartitionMaxTime => {
                across_terms(|terms| Some(terms.partition.max_time.unwrap_or(UNLIMITED)))
            }
            ClusterFigure::PartitionDefMemPerCpu => {
                across_terms(|terms| terms.partition.def_mem_per_cpu)
            }
            ClusterFigure::QosMaxTime => {
                across_terms(|terms| Some(terms.qos?.1.limits.max_wall.unwrap_or(UNLIMITED)))
            }
            ClusterFigure::NodeMem => across_nodes(&|pool| job.node_total(pool, Resource::Memory)),
            ClusterFigure::NodeMemPerCore => {
                across_nodes(&|pool| pool.total(Resource::Memory)?.checked_div(pool.cores?))
            }
            ClusterFigure::NodeCpus => across_nodes(&|pool| job.node_total(pool, Resource::Cpus)),
            ClusterFigure::ShareCores => {
                let options =
                    Options { threads: Some(Threads::PerCore(1)), ..Options::clone(&job.options) };
                job.with(options).node_share(Resource::Cpus, extreme)
            }
            ClusterFigure::NodeGpus => across_nodes(&|pool| {
                job.node_gpus(pool).or_else(|| {
                    pool.nodes.as_ref().map(|nodes| nodes.count("gpu", None)).or(pool.cards)
                })
            }),
        },
    }
}

fn name_value(job: &Job<'_>, name: Name) -> Option<String> {
    let (options, submitter) = (&job.options, job.submitter);
    Some(match name {
        _ if !job.request.tells(Fact::Name(name)) => return None,
        Name::Field(field) => job.resolved(field)?.into_owned(),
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
        Name::Runs | Name::Loads | Name::Changes | Name::Given => return None,
    })
}

/// A value for the option `name`, or for a variable. In a label, what is not known is left blank.
///
/// A placeholder is a user's text: it never makes a list, or anything else that Slurm takes apart.
pub(crate) fn fill(
    job: &Job<'_>,
    template: &Template,
    name: Option<Name>,
) -> Result<String, Obstacle> {
    let is_label =
        name.and_then(Name::field).is_some_and(|field| field.about().kind == Kind::Label);
    let mut is_one_value = true;
    let value = |p: &Placeholder| {
        let text = placeholder(job, p).or(is_label.then(String::new))?;
        let is_its_own = name.is_some_and(|name| *p == Placeholder::Name(name));
        is_one_value &= is_its_own || name.is_none_or(|name| name.is_one_value(&text));
        Some(text)
    };
    let filled = template.fill(value).ok_or(Obstacle::Unknown)?;
    if is_one_value { Ok(filled) } else { Err(Obstacle::BadValue(name.map_or("", Name::key))) }
}
