//! Options written out again as a user would type them.

use std::borrow::Cow;

use super::{Gres, Options, Per, Request, Threads, array_throttle};
use crate::vocabulary::{
    Amount, Field, Flag, JobFields, Key, Name, Sharing, Subject, Variant, Word,
};

/// One option with its value. Flags have the value `true` or `false`.
#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) struct Spelled {
    pub option: Key,
    pub value: String,
}

impl Spelled {
    pub fn new(option: Key, value: impl ToString) -> Self {
        Self { option, value: value.to_string() }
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
const TYPED_SUBJECTS: [Subject; 10] = [
    Subject::Constraint,
    Subject::Gres,
    Subject::Exclusive,
    Subject::Cpus,
    Subject::Multithread,
    Subject::Memory,
    Subject::Nodes,
    Subject::Tasks,
    Subject::Time,
    Subject::Array,
];

impl Request<'_> {
    /// The options that state `subject` in `options`, a version of this request.
    pub(crate) fn spell(&self, options: &Options, subject: Subject) -> Vec<Spelled> {
        fn one(option: Key, value: Option<impl ToString>) -> Option<Spelled> {
            value.map(|value| Spelled::new(option, value))
        }
        let o = options;
        let spelled: &mut [Option<Spelled>] = match subject {
            Subject::Gres => return self.spell_gres(o),
            Subject::Field(field) if field.is_number() => &mut [one(
                field.into(),
                o.number(field).map(|value| Amount::Field(field).figure(value)),
            )],
            Subject::Field(field) => &mut [one(field.into(), o.get(field))],
            Subject::Constraint => &mut [
                one(Key::Name(Name::Constraint), o.constraint.as_ref()),
                one(Key::Variant(Variant::Prefer), o.prefer.as_ref()),
            ],
            Subject::Cpus => &mut [
                one(Key::Amount(Amount::CpusPerTask), o.cpus_per_task),
                one(Key::Amount(Amount::CpusPerGpu), o.cpus_per_gpu),
                one(Key::Variant(Variant::MinCpus), o.cpus_per_node),
                one(Key::Amount(Amount::Cpus), o.cpus),
            ],
            Subject::Memory => {
                &mut [o.memory.map(|asked| Spelled::new(Key::Amount(asked.amount()), asked.size()))]
            }
            // Clients derive a lone minimum from `--nodelist`.
            Subject::Nodes
                if o.text(Field::Nodelist).is_some()
                    && o.nodes.is_some_and(|range| range.max.is_none()) =>
            {
                &mut []
            }
            Subject::Nodes => &mut [one(Key::Amount(Amount::Nodes), o.nodes)],
            Subject::Tasks => &mut [
                one(Key::Amount(Amount::Ntasks), o.ntasks),
                one(Key::Amount(Amount::NtasksPerNode), o.ntasks_per_node),
                one(Key::Variant(Variant::NtasksPerGpu), o.ntasks_per_gpu),
            ],
            Subject::Time => &mut [
                one(Key::Amount(Amount::Time), o.time),
                one(Key::Variant(Variant::TimeMin), o.time_min),
            ],
            Subject::Array => &mut [
                one(Key::Amount(Amount::ArrayThrottle), o.array_throttle),
                one(
                    Key::Variant(Variant::Array),
                    self.array(o).filter(|_| o.array_throttle.is_some()),
                ),
            ],
            Subject::Exclusive => &mut [
                one(Key::Flag(Flag::Exclusive), o.sharing.map(sharing_value)),
                o.core_spec.map(|count| match count.checked_sub(JobFields::THREAD_SPEC) {
                    Some(threads) => Spelled::new(Key::Variant(Variant::ThreadSpec), threads),
                    None => Spelled::new(Key::Variant(Variant::CoreSpec), count),
                }),
            ],
            Subject::Multithread => &mut [o.threads.map(|threads| match threads {
                Threads::PerCore(1) => Spelled::new(Key::Flag(Flag::Multithread), false),
                Threads::PerCore(count) => Spelled::new(Key::Amount(Amount::ThreadsPerCore), count),
                Threads::All => Spelled::new(Key::Flag(Flag::Multithread), true),
            })],
        };
        spelled.iter_mut().filter_map(Option::take).collect()
    }

    /// `--array`, with the throttle of `options`.
    pub(crate) fn array(&self, options: &Options) -> Option<String> {
        let (indices, _) = array_throttle(self.fields.array_inx.as_deref()?);
        Some(options.array_throttle.map_or(indices.to_owned(), |most| format!("{indices}%{most}")))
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
                spelled.push(Spelled::new(Key::Name(Name::Gres), value.join(",")));
            }
        }
        spelled
    }

    /// What a user would have to retype to turn `before` into `after`.
    pub(crate) fn edits(&self, before: &Options, after: &Options) -> Vec<Edit> {
        let plain = |is_text| Field::all().filter(move |field| field.is_text() == is_text);
        let subjects = plain(true)
            .map(Subject::Field)
            .chain(TYPED_SUBJECTS)
            .chain(plain(false).map(Subject::Field));
        let mut edits: Vec<_> = subjects
            .filter(|&subject| !before.agrees(after, subject))
            .map(|subject| Edit::between(self.spell(before, subject), self.spell(after, subject)))
            .collect();
        for (name, value) in after.env.iter().filter(|(n, v)| before.env.get(*n) != Some(v)) {
            let spell = |value: &str| Spelled::new(Key::Variable(name.clone()), value);
            // The user's environment may hold secrets, and changes are logged.
            let old = self.variable(before, name).map(|_| spell("…"));
            edits.push(Edit {
                old: Vec::from_iter(old),
                new: Vec::from_iter(value.as_deref().map(spell)),
            });
        }
        if before.mps_daemon != after.mps_daemon {
            let spell =
                |on: bool| Vec::from_iter(on.then(|| Spelled::new(Key::Flag(Flag::MpsDaemon), on)));
            edits.push(Edit { old: spell(before.mps_daemon), new: spell(after.mps_daemon) });
        }
        edits
    }

    /// A variable of the job, once the rules behind `options` have had their say.
    pub(crate) fn variable<'o>(&'o self, options: &'o Options, name: &str) -> Option<Cow<'o, str>> {
        options.env.get(name).map_or_else(|| self.env(name), |set| set.as_deref().map(Cow::from))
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
