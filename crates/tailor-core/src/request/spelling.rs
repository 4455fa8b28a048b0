//! Options written out again as a user would type them.

use std::borrow::Cow;

use super::{Gres, MemoryRequest, Options, Per, Request, Threads};
use crate::vocabulary::{Flag, Name, Subject, Word};
use crate::wire::Sharing;

/// One option with its value. Flags have the value `true` or `false`.
#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) struct Spelled {
    pub option: Cow<'static, str>,
    pub value: String,
}

impl Spelled {
    pub fn new(option: impl Into<Cow<'static, str>>, value: impl ToString) -> Self {
        Self { option: option.into(), value: value.to_string() }
    }

    /// The argument for sbatch, if a user can type one.
    pub fn flag(&self) -> Option<String> {
        let flag = match (&*self.option, self.value.as_str()) {
            ("admin-comment" | "mps-daemon" | "cpus" | "array-size", _) => return None,
            (option, _) if option.starts_with("env.") => return None,
            ("exclusive", "true") => "--exclusive",
            ("exclusive", "false") => "--oversubscribe",
            ("multithread", "true") => "--hint=multithread",
            ("multithread", "false") => "--hint=nomultithread",
            ("requeue", "true") => "--requeue",
            ("requeue", "false") => "--no-requeue",
            (option, value) => return Some(format!("--{option}={value}")),
        };
        Some(flag.to_owned())
    }
}

/// How the options for one subject differ between two requests.
#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) struct Edit {
    pub old: Vec<Spelled>,
    pub new: Vec<Spelled>,
}

impl Edit {
    /// Leaves out the options that both sides have.
    fn between(mut old: Vec<Spelled>, mut new: Vec<Spelled>) -> Self {
        old.retain(|option| {
            let kept = new.iter().position(|other| other == option);
            kept.map(|index| new.remove(index)).is_none()
        });
        Self { old, new }
    }
}

/// In the order in which a message lists them: a pinned task count comes after its cause.
const TYPED_SUBJECTS: [Subject; 11] = [
    Subject::Constraint,
    Subject::Gres,
    Subject::Exclusive,
    Subject::Cpus,
    Subject::Multithread,
    Subject::Memory,
    Subject::Nodes,
    Subject::Tasks,
    Subject::Time,
    Subject::Requeue,
    Subject::Nice,
];

impl Request<'_> {
    /// The options that state `subject` in `options`, a version of this request.
    pub(crate) fn spell(&self, options: &Options, subject: Subject) -> Vec<Spelled> {
        fn one(option: &'static str, value: Option<impl ToString>) -> Option<Spelled> {
            value.map(|value| Spelled::new(option, value))
        }
        let o = options;
        let spelled: &mut [Option<Spelled>] = match subject {
            Subject::Gres => return self.spell_gres(o),
            Subject::Name(name) => &mut [one(name.key(), o.name(name))],
            Subject::Constraint => {
                &mut [one("constraint", o.constraint.as_ref()), one("prefer", o.prefer.as_ref())]
            }
            Subject::Cpus => &mut [
                one("cpus-per-task", o.cpus_per_task),
                one("cpus-per-gpu", o.cpus_per_gpu),
                one("mincpus", o.cpus_per_node),
                one("cpus", o.cpus),
            ],
            Subject::Memory => &mut [o.memory.map(|memory| match memory {
                MemoryRequest::WholeNode => Spelled::new("mem", 0),
                MemoryRequest::PerNode(size) => Spelled::new("mem", size),
                MemoryRequest::PerCpu(size) => Spelled::new("mem-per-cpu", size),
                MemoryRequest::PerGpu(size) => Spelled::new("mem-per-gpu", size),
            })],
            // Clients derive a lone minimum from `--nodelist`.
            Subject::Nodes
                if o.name(Name::Nodelist).is_some()
                    && o.nodes.is_some_and(|range| range.max.is_none()) =>
            {
                &mut []
            }
            Subject::Nodes => &mut [o.nodes.map(|range| match range.max {
                Some(max) if max != range.min => {
                    Spelled::new("nodes", format!("{}-{max}", range.min))
                }
                _ => Spelled::new("nodes", range.min),
            })],
            Subject::Tasks => &mut [
                one("ntasks", o.ntasks),
                one("ntasks-per-node", o.ntasks_per_node),
                one("ntasks-per-gpu", o.ntasks_per_gpu),
            ],
            Subject::Time => &mut [one("time", o.time), one("time-min", o.time_min)],
            Subject::Array => &mut [one("array-size", o.array_size)],
            Subject::Exclusive => &mut [one("exclusive", o.sharing.map(sharing_value))],
            Subject::Multithread => &mut [o.threads.map(|threads| match threads {
                Threads::PerCore(1) => Spelled::new("multithread", false),
                Threads::PerCore(count) => Spelled::new("threads-per-core", count),
                Threads::All => Spelled::new("multithread", true),
            })],
            Subject::Requeue => &mut [one("requeue", o.requeue)],
            Subject::Nice => &mut [one("nice", o.nice)],
        };
        spelled.iter_mut().filter_map(Option::take).collect()
    }

    /// `--gres` and `--gpus-per-node` arrive in one field; only the environment tells them apart.
    pub(crate) fn uses_gpu_option(&self, per: Per) -> bool {
        per != Per::Node || self.env(per.gpu_variable()).is_some()
    }

    fn spell_gres(&self, options: &Options) -> Vec<Spelled> {
        let mut spelled = Vec::new();
        for per in Per::ALL {
            let items = options.gres.iter().filter(|item| item.per == per);
            let (gpus, others): (Vec<&Gres>, Vec<&Gres>) =
                items.partition(|item| item.is_gpu() && self.uses_gpu_option(per));
            if !gpus.is_empty() {
                let value: Vec<_> = gpus.into_iter().map(Gres::without_name).collect();
                spelled.push(Spelled::new(per.gpu_option(), value.join(",")));
            }
            if !others.is_empty() && per == Per::Node {
                let value: Vec<_> = others.into_iter().map(Gres::to_string).collect();
                spelled.push(Spelled::new("gres", value.join(",")));
            }
        }
        spelled
    }

    /// What a user would have to retype to turn `before` into `after`.
    pub(crate) fn edits(&self, before: &Options, after: &Options) -> Vec<Edit> {
        let mut edits = Vec::new();
        let mut compare = |subject| {
            if !before.agrees(after, subject) {
                edits.push(Edit::between(self.spell(before, subject), self.spell(after, subject)));
            }
        };
        if before.names != after.names {
            Name::ALL.iter().for_each(|&name| compare(Subject::Name(name)));
        }
        TYPED_SUBJECTS.into_iter().for_each(compare);
        for (name, value) in after.env.iter().filter(|(n, v)| before.env.get(*n) != Some(v)) {
            let spell = |value: &str| Spelled::new(["env.", name].concat(), value);
            // The user's environment may hold secrets, and changes are logged.
            let old = self.has_variable(before, name).then(|| spell("…"));
            edits.push(Edit {
                old: Vec::from_iter(old),
                new: Vec::from_iter(value.as_deref().map(spell)),
            });
        }
        if before.mps_daemon != after.mps_daemon {
            let spell =
                |on: bool| Vec::from_iter(on.then(|| Spelled::new(Flag::MpsDaemon.key(), on)));
            edits.push(Edit { old: spell(before.mps_daemon), new: spell(after.mps_daemon) });
        }
        edits
    }

    /// A variable of the job, once the rules behind `options` have had their say.
    pub(crate) fn variable<'o>(&'o self, options: &'o Options, name: &str) -> Option<Cow<'o, str>> {
        options.env.get(name).map_or_else(|| self.env(name), |set| set.as_deref().map(Cow::from))
    }

    fn has_variable(&self, options: &Options, name: &str) -> bool {
        self.variable(options, name).is_some()
    }
}

fn sharing_value(sharing: Sharing) -> &'static str {
    match sharing {
        Sharing::Exclusive => "true",
        Sharing::Oversubscribe => "false",
        Sharing::User => "user",
        Sharing::Mcs => "mcs",
        Sharing::Topo => "topo",
    }
}
