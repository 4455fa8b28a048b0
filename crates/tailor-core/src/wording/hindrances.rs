//! Why a job cannot run, with both figures, and what to type instead.

use super::edits;
use super::topics::{hindrances::Why, notices::Notice, quantities::Measure};
use crate::base::hosts::items;
use crate::base::language::Language;
use crate::base::text::printable;
use crate::base::units::Memory;
use crate::placement::{
    Barred, Counted, Hindrance, Job, Lack, Limit, Misfit, Named, Prospect, Setter,
};
use crate::request::{Edit, MemoryRequest};
use crate::vocabulary::{Amount, Field};

/// "this job can never start: partition fast allows 1-00:00:00 and it asks for 2-00:00:00"
pub(super) fn reason(job: &Job<'_>, language: Language) -> String {
    let Prospect::Stuck(hindrance) = job.prospect() else { return String::new() };
    let cause = Words { job, language }.cause(&hindrance);
    language.say(match hindrance {
        Hindrance::Limit(_) | Hindrance::Barred(..) => Why::NeverStarts { cause },
        _ => Why::CannotRun { cause },
    })
}

/// "partition fast allows 1-00:00:00 and it asks for 2-00:00:00"
pub(super) fn cause(job: &Job<'_>, language: Language) -> Option<String> {
    let Prospect::Stuck(hindrance) = job.prospect() else { return None };
    Some(Words { job, language }.cause(&hindrance))
}

/// "use --partition=long, or --time=1-00:00:00"
pub(super) fn remedies(remedies: &[Vec<Edit>], language: Language) -> Option<String> {
    let mut said: Option<(String, bool)> = None;
    for edits in remedies {
        let new = || edits.iter().flat_map(|edit| &edit.new);
        let mut old = edits.iter().flat_map(|edit| &edit.old);
        let only_sets = old.all(|old| new().any(|new| new.option == old.option));
        let wanted = edits::shown_all(new());
        let text = match (only_sets, &said) {
            (true, Some((_, true))) => wanted,
            (true, _) => language.say(Notice::Use { wanted }),
            (false, _) => edits::remedy(edits, language)?,
        };
        said = Some(match said {
            Some((first, _)) => (language.say(Why::Either { first, second: text }), only_sets),
            None => (text, only_sets),
        });
    }
    said.map(|(text, _)| text)
}

struct Words<'j, 'a> {
    job: &'j Job<'a>,
    language: Language,
}

impl Words<'_, '_> {
    fn say(&self, sentence: Why<'_>) -> String {
        self.language.say(sentence)
    }

    fn cause(&self, hindrance: &Hindrance<'_>) -> String {
        match hindrance {
            Hindrance::Missing(named, name) => match self.is_safe_to_name(*named, name) {
                true => self.say(Why::NoSuch(*named, &printable(name))),
                false => self.say(Why::NotOpen(*named)),
            },
            Hindrance::NoAccount => self.say(Why::NoAccount),
            Hindrance::Barred(partition, barred) => {
                let partition = &self.closed(Setter::Partition(partition));
                let whom = match *barred {
                    Barred::Owner => return self.say(Why::ClosedToYou { partition }),
                    Barred::Account(name) => Setter::Account(name),
                    Barred::Qos(name) => Setter::Qos(name),
                };
                self.say(Why::ClosedTo { partition, whom: &self.say(Why::Whom(whom)) })
            }
            Hindrance::NeedsReservation(setter) => {
                self.say(Why::NeedsReservation { whom: &self.closed(*setter) })
            }
            Hindrance::Outside(partition, node) => {
                self.say(Why::Outside { partition, node: &printable(node) })
            }
            Hindrance::Misfit(partition, misfit) => self.misfit(partition, misfit),
            &Hindrance::Licences { name, asked, has } => {
                let counted = Counted::Licence(name.into());
                self.beside(
                    self.say(Why::ClusterHas { has: &self.figure(&counted, has) }),
                    &counted,
                    asked,
                )
            }
            &Hindrance::Limit(Limit { setter, ref counted, scope, figure, asked }) => {
                let (whom, figure) = (&self.say(Why::Whom(setter)), &self.figure(counted, figure));
                self.beside(self.say(Why::Allows { whom, figure, scope }), counted, asked)
            }
        }
    }

    /// Of the partitions, accounts and QoS that are closed to users, they hear only what they typed.
    fn is_safe_to_name(&self, named: Named, name: &str) -> bool {
        let field = match named {
            Named::Partition => Field::Partition,
            Named::Account => Field::Account,
            Named::Qos => Field::Qos,
            Named::Reservation | Named::Feature | Named::GpuType | Named::Licence | Named::Node => {
                return true;
            }
        };
        let typed = self.job.request.options.text(field);
        typed.is_some_and(|list| items(list).any(|own| own.eq_ignore_ascii_case(name)))
    }

    fn closed(&self, setter: Setter<'_>) -> String {
        match setter {
            Setter::Partition(name) if !self.is_safe_to_name(Named::Partition, name) => {
                self.say(Why::ItsPartition)
            }
            setter => self.say(Why::Whom(setter)),
        }
    }

    fn misfit(&self, partition: &str, &Misfit { ref lack, is_narrowed }: &Misfit<'_>) -> String {
        let none_of =
            |what| self.say(Why::NoneOf { partition, what: &self.say(what), is_narrowed });
        match *lack {
            Lack::Features => {
                let constraint = self.job.options.constraint.as_ref();
                let is_one = constraint.is_some_and(|it| it.features().count() == 1);
                let constraint =
                    &printable(&constraint.map(ToString::to_string).unwrap_or_default());
                none_of(Why::Features { constraint, is_one })
            }
            Lack::OnNode { counted: Counted::Gres(ref label), has: 0, .. } => {
                let label = &printable(label);
                let has_gpus = self.job.nodes_in(partition).any(|kind| kind.count("gpu", None) > 0);
                match label
                    .split_once(':')
                    .map_or((&**label, None), |(name, kind)| (name, Some(kind)))
                {
                    ("gpu", _) if !has_gpus => self.say(Why::NoGpu { partition }),
                    ("gpu", kind) => none_of(Why::GpuOfType(kind)),
                    _ => none_of(Why::Resource(label)),
                }
            }
            Lack::OnNode { counted: Counted::Disk, has: 0, .. } => none_of(Why::AnyDisk),
            Lack::OnNode { ref counted, asked, has } => {
                let has = &self.figure(counted, has);
                self.beside(self.say(Why::NodeHas { partition, has, is_narrowed }), counted, asked)
            }
            Lack::InAll { nodes: 0, .. } => self.say(Why::NoNodeLeft { partition }),
            Lack::InAll { ref counted, asked, has, nodes } => {
                let has = &self.figure(counted, has);
                let bound = match counted {
                    Counted::Nodes => Why::PartitionHas { partition, has, is_narrowed },
                    _ => Why::NodesHave { partition, has, nodes },
                };
                self.beside(self.say(bound), counted, asked)
            }
        }
    }

    /// "`bound` and it asks for 4 GPUs"
    fn beside(&self, bound: String, counted: &Counted<'_>, asked: u64) -> String {
        let (options, shape) = (&self.job.request.options, &self.job.shape);
        let is_typed = match counted {
            Counted::Time => options.time.is_some_and(|time| u64::from(time.0) == asked),
            Counted::Nodes => options.nodes.is_some(),
            Counted::Cpus => [shape.cpus, shape.cpus_per_node].contains(&asked),
            Counted::Memory => {
                matches!(options.memory, Some(MemoryRequest::PerNode(size)) if size.0 == asked)
            }
            Counted::Gres(_) => !options.is_exclusive(),
            Counted::Billing => false,
            Counted::Licence(_) | Counted::Jobs | Counted::Disk => true,
        };
        self.say(Why::And { bound, asked: &self.figure(counted, asked), is_typed })
    }

    fn figure(&self, counted: &Counted<'_>, n: u64) -> String {
        let of = |amount| self.language.say(Measure::Of(amount, n));
        match counted {
            Counted::Time => of(Amount::Time),
            Counted::Nodes => of(Amount::Nodes),
            Counted::Cpus => of(Amount::Cpus),
            Counted::Memory => self.say(Why::Ram(&Memory(n).to_string())),
            Counted::Gres(label) if label == "gpu" => of(Amount::Gpus),
            Counted::Gres(label) => match label.strip_prefix("gpu:") {
                Some(kind) => self.say(Why::GpusOfType(n, &printable(kind))),
                None => self.say(Why::Resources(n, &printable(label))),
            },
            Counted::Licence(name) => self.say(Why::Licences(n, &printable(name))),
            Counted::Disk => self.say(Why::Disk(&Memory(n).to_string())),
            Counted::Billing => n.to_string(),
            Counted::Jobs => self.say(Why::Jobs(n)),
        }
    }
}
