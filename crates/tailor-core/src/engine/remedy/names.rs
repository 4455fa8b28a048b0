//! Other names to try in a stuck job: only such as its owner may use.

use std::collections::BTreeSet;
use std::sync::Arc;

use super::{Stuck, has_gpus};
use crate::base::hosts::items;
use crate::base::text::closest;
use crate::base::truth::Truth;
use crate::cluster::NodeKind;
use crate::placement::{Barred, Counted, Hindrance, Lack, Misfit, Named, Setter, Terms, owner};
use crate::request::{Constraint, Gres, Options};
use crate::vocabulary::Field;

/// The most names of one kind that are tried, so that other kinds get their turn.
const MAX_NAMES: usize = 16;

/// The same job in another partition, QoS or account.
pub(super) fn moves(stuck: &Stuck<'_>) -> Vec<Options> {
    let fields: &[Field] = match &stuck.hindrance {
        Hindrance::Missing(..) | Hindrance::NoAccount | Hindrance::Licences { .. } => &[],
        Hindrance::Barred(_, Barred::Account(_)) => &[Field::Account, Field::Partition],
        Hindrance::Barred(_, Barred::Qos(_)) | Hindrance::NeedsReservation(Setter::Qos(_)) => {
            &[Field::Qos, Field::Partition]
        }
        Hindrance::Barred(_, Barred::Owner)
        | Hindrance::NeedsReservation(_)
        | Hindrance::Outside(..)
        | Hindrance::Misfit(..) => &[Field::Partition],
        Hindrance::Limit(limit) => match limit.setter {
            Setter::Partition(_) | Setter::PartitionQos(_) => &[Field::Partition, Field::Qos],
            Setter::Qos(_) => &[Field::Qos],
            Setter::Account(_) => &[Field::Qos, Field::Account],
        },
    };
    let each = |&field| usable(stuck, field, MAX_NAMES).into_iter().map(move |name| (field, name));
    Vec::from_iter(
        fields.iter().flat_map(each).map(|(field, name)| naming(stuck, field, Some(name))),
    )
}

/// The name that was meant, or the job without the name that is at fault.
pub(super) fn mends(stuck: &Stuck<'_>) -> Vec<Options> {
    let without = |field| naming(stuck, field, None);
    match &stuck.hindrance {
        Hindrance::Missing(Named::Partition, name) => respelled(stuck, Field::Partition, name),
        Hindrance::Missing(Named::Account, name) => respelled(stuck, Field::Account, name),
        Hindrance::NoAccount => respelled(stuck, Field::Account, ""),
        Hindrance::Missing(Named::Qos, name) => respelled(stuck, Field::Qos, name),
        Hindrance::Missing(Named::Reservation, name) => {
            let meant = closest(name, usable(stuck, Field::Reservation, usize::MAX));
            let meant = meant.map(|name| naming(stuck, Field::Reservation, Some(name)));
            Vec::from_iter(meant.into_iter().chain([without(Field::Reservation)]))
        }
        Hindrance::Missing(Named::Licence, name) => {
            let known = stuck.job.cluster.inventory().into_iter().flat_map(|it| it.licenses.keys());
            let list = stuck.typed.text(Field::Licenses).unwrap_or_default();
            let list =
                closest(name, known.map(String::as_str)).map(|meant| replaced(list, name, meant));
            Vec::from_iter(list.map(|list| naming(stuck, Field::Licenses, Some(&list))))
        }
        Hindrance::Missing(Named::Node, _) | Hindrance::Outside(..) => {
            vec![without(Field::Nodelist), without(Field::Exclude)]
        }
        Hindrance::Missing(Named::Feature, _) => loosened(stuck),
        Hindrance::Missing(Named::GpuType, kind) => retyped(stuck, kind, in_sight(stuck)),
        Hindrance::Misfit(partition, Misfit { lack, is_narrowed }) => match lack {
            Lack::Features => loosened(stuck),
            Lack::OnNode { counted: Counted::Gres(label), has: 0, .. } => {
                let kind = label.strip_prefix("gpu:");
                let retyped = kind.map(|kind| retyped(stuck, kind, stuck.job.nodes_in(partition)));
                [
                    retyped.unwrap_or_default(),
                    vec![without(Field::Nodelist), without(Field::Exclude)],
                ]
                .concat()
            }
            Lack::OnNode { counted: Counted::Disk, has: 0, .. } => vec![without(Field::Tmp)],
            Lack::InAll { has: 0, .. } if *is_narrowed => {
                vec![without(Field::Exclude), without(Field::Nodelist), without(Field::Reservation)]
            }
            Lack::OnNode { .. } | Lack::InAll { .. } => Vec::new(),
        },
        Hindrance::NeedsReservation(_) => {
            let names = usable(stuck, Field::Reservation, MAX_NAMES).into_iter();
            Vec::from_iter(names.map(|name| naming(stuck, Field::Reservation, Some(name))))
        }
        Hindrance::Barred(..) | Hindrance::Licences { .. } | Hindrance::Limit(_) => Vec::new(),
    }
}

fn naming(stuck: &Stuck<'_>, field: Field, name: Option<&str>) -> Options {
    stuck.with(|options| match name {
        None if field == Field::Nodelist => options.forget_nodelist(),
        name => options.set(field, name.map(str::to_owned)),
    })
}

fn in_sight<'a>(stuck: &Stuck<'a>) -> impl Iterator<Item = &'a NodeKind> + use<'a> {
    stuck.job.cluster.inventory().into_iter().flat_map(|inventory| inventory.nodes_in_sight())
}

/// At `most` that many values of `field` that the owner may use and know of, the likeliest first.
fn usable<'a>(stuck: &Stuck<'a>, field: Field, most: usize) -> Vec<&'a str> {
    let job = &*stuck.job;
    let Some(inventory) = job.cluster.inventory() else { return Vec::new() };
    let terms = job.terms().and_then(<[Terms<'a>]>::first);
    let mut names = Vec::new();
    if field == Field::Partition {
        let wants_gpus = job.options.has_gpus();
        let is_equipped = |kind: &NodeKind| {
            let has = |item: &Gres| kind.count(&item.name, None) > 0;
            job.options.gres.iter().all(has) && (!wants_gpus || has_gpus(kind))
        };
        let suits = |name: &str| match wants_gpus || !job.options.gres.is_empty() {
            true => job.nodes_in(name).any(is_equipped),
            false => !job.nodes_in(name).all(has_gpus),
        };
        let mut partitions =
            Vec::from_iter(inventory.partitions.iter().filter(|(_, it)| !it.hidden));
        // The tightest fit, which is what a site wants and usually starts soonest.
        let time = job.options.time.map_or(0, |time| u64::from(time.0));
        partitions.sort_by_key(|(_, it)| {
            let max_time = it.max_time.unwrap_or(u64::MAX);
            (max_time < time, !it.default, max_time)
        });
        let open = partitions.into_iter().map(|(name, _)| name.as_str());
        names.extend(open.filter(|name| suits(name) && job.may_enter(inventory, name)).take(most));
        names.sort_by_cached_key(|name| !wants_gpus && job.nodes_in(name).any(has_gpus));
    } else if field == Field::Account {
        let held = owner(inventory, job.submitter).into_iter().flat_map(|user| &user.associations);
        names.extend(BTreeSet::from_iter(held.map(|held| held.account.as_str())));
    } else if field == Field::Qos {
        names.extend(terms.and_then(Terms::allowed_qos).into_iter().flatten().map(String::as_str));
        let default = terms.and_then(Terms::default_qos);
        names.sort_by_key(|name| Some(*name) != default);
    } else if let Some(terms) = terms {
        let open =
            inventory.reservations.iter().filter(|(_, it)| job.may_use(terms, it) == Truth::Yes);
        names.extend(open.map(|(name, _)| name.as_str()));
    }
    names.truncate(most);
    names
}

/// The job with the name that is most like `typo`, then with each of the others.
fn respelled(stuck: &Stuck<'_>, field: Field, typo: &str) -> Vec<Options> {
    let list = stuck.typed.text(field).filter(|list| list.contains(','));
    let names = likeliest_first(typo, usable(stuck, field, usize::MAX));
    Vec::from_iter(names.map(|name| match list {
        Some(list) if items(list).any(|held| held == name) => {
            let others = Vec::from_iter(items(list).filter(|held| *held != typo));
            naming(stuck, field, Some(&others.join(",")))
        }
        Some(list) => naming(stuck, field, Some(&replaced(list, typo, name))),
        None => naming(stuck, field, Some(name)),
    }))
}

/// If one is like `typo`, it was meant, and the others are not worth a thought.
fn likeliest_first<'n>(typo: &str, names: Vec<&'n str>) -> impl Iterator<Item = &'n str> + use<'n> {
    let same = names.iter().copied().find(|name| name.eq_ignore_ascii_case(typo));
    let meant = same.or_else(|| closest(typo, names.iter().copied()));
    meant.map_or(names, |name| vec![name]).into_iter().take(MAX_NAMES)
}

/// A list or an expression with each whole name `old` replaced.
fn replaced(text: &str, old: &str, new: &str) -> String {
    let is_syntax = |c: char| ",;:=&|()[]*".contains(c);
    String::from_iter(text.split_inclusive(is_syntax).flat_map(|piece| {
        let (name, rest) = piece.split_at(piece.trim_end_matches(is_syntax).len());
        [if name == old { new } else { name }, rest]
    }))
}

fn retyped<'a>(
    stuck: &Stuck<'a>,
    old: &str,
    nodes: impl Iterator<Item = &'a NodeKind>,
) -> Vec<Options> {
    let types = nodes.flat_map(|kind| kind.types("gpu")).map(|(name, _)| name);
    let types = Vec::from_iter(BTreeSet::from_iter(types));
    Vec::from_iter(likeliest_first(old, types).map(|new| {
        let new = Some(new.to_owned()).filter(|new| !new.is_empty());
        // The type that is at fault may be an alias's, or a rule's.
        let is_alone = stuck.typed.gpu_kinds().len() == 1;
        stuck.with(|options| {
            options.retype_gpus(|kind| {
                if is_alone || kind.as_deref() == Some(old) { new.clone() } else { kind }
            });
        })
    }))
}

fn constrained(stuck: &Stuck<'_>, text: &str) -> Options {
    stuck.with(|options| options.constraint = Constraint::parse(text).ok().map(Arc::new))
}

/// The job with its features spelt right; without each in turn, from the last; and without any.
fn loosened(stuck: &Stuck<'_>) -> Vec<Options> {
    let constraint = stuck.typed.constraint.as_ref().filter(|it| it.is_flat());
    let features = Vec::from_iter(constraint.iter().flat_map(|it| it.features()).take(MAX_NAMES));
    let joint = if constraint.is_some_and(|it| it.to_string().contains('|')) { "|" } else { "&" };
    let without = |gone: &&str| {
        Vec::from_iter(features.iter().copied().filter(|kept| kept != gone)).join(joint)
    };
    let texts = features.iter().rev().map(without).chain([String::new()]);
    let texts = with_feature_meant(stuck).into_iter().chain(texts);
    Vec::from_iter(texts.map(|text| constrained(stuck, &text)))
}

fn with_feature_meant(stuck: &Stuck<'_>) -> Option<String> {
    let constraint = stuck.typed.constraint.as_ref()?;
    let known =
        BTreeSet::from_iter(in_sight(stuck).flat_map(|kind| &kind.features).map(String::as_str));
    let typo = constraint.features().find(|feature| !known.contains(feature))?;
    Some(replaced(&constraint.to_string(), typo, closest(typo, known)?))
}
