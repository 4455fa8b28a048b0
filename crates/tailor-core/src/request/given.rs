//! The fact `given`: the options that the user typed, as far as the controller can tell.

use super::{MemoryRequest, Per, Request};
use crate::vocabulary::{Field, Sharing, Word};

type Test = fn(&Request<'_>) -> bool;

/// Clients send a name and a directory whether or not they were typed.
const ALWAYS_SENT: [Field; 2] = [Field::JobName, Field::Chdir];

/// The options that are no plain ones. `--gres` and `--gpus-per-node` arrive alike.
const OTHERS: [(&str, Test); 22] = [
    ("array", |it| it.fields.array_inx.is_some()),
    ("constraint", |it| it.options.constraint.is_some()),
    ("cpus-per-gpu", |it| it.options.cpus_per_gpu.is_some()),
    ("cpus-per-task", |it| it.options.cpus_per_task.is_some()),
    ("exclusive", |it| it.options.sharing.is_some_and(|whom| whom != Sharing::Oversubscribe)),
    ("gpus", |it| it.options.gpus_per(Per::Job).next().is_some()),
    ("gpus-per-node", |it| it.options.gpus_per(Per::Node).next().is_some()),
    ("gpus-per-socket", |it| it.options.gpus_per(Per::Socket).next().is_some()),
    ("gpus-per-task", |it| it.options.gpus_per(Per::Task).next().is_some()),
    ("gres", |it| it.options.gres.iter().any(|item| item.per == Per::Node)),
    ("mem", |it| it.fields.mem_per_node.is_some()),
    ("mem-per-cpu", |it| it.fields.mem_per_cpu.is_some()),
    ("mem-per-gpu", |it| matches!(it.options.memory, Some(MemoryRequest::PerGpu(_)))),
    ("nodes", |it| it.fields.max_nodes.is_some()),
    ("ntasks", |it| it.fields.ntasks_set && it.options.ntasks.is_some()),
    ("ntasks-per-gpu", |it| it.options.ntasks_per_gpu.is_some()),
    ("ntasks-per-node", |it| it.options.ntasks_per_node.is_some()),
    ("oversubscribe", |it| it.options.sharing == Some(Sharing::Oversubscribe)),
    ("prefer", |it| it.options.prefer.is_some()),
    ("threads-per-core", |it| it.fields.threads_per_core.is_some()),
    ("time", |it| it.options.time.is_some()),
    ("time-min", |it| it.options.time_min.is_some()),
];

fn plain() -> impl Iterator<Item = Field> {
    Field::all().filter(|field| field.about().is_for_users && !ALWAYS_SENT.contains(field))
}

/// Every option that `given` can hold.
pub fn all() -> impl Iterator<Item = &'static str> {
    plain().map(Field::key).chain(OTHERS.map(|(name, _)| name))
}

/// Those of `request`, whatever rules have made of it since.
pub(crate) fn of<'r>(request: &'r Request<'_>) -> impl Iterator<Item = &'static str> + 'r {
    let plain = plain().filter(|&field| request.options.get(field).is_some()).map(Field::key);
    plain.chain(OTHERS.into_iter().filter(|(_, is_given)| is_given(request)).map(|(name, _)| name))
}
