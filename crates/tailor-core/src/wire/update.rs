//! An update, taken apart.

use crate::vocabulary::{Field, JobFields, Subject, Word};

/// Each subject that `update` changes or clears, with the fields that do so.
///
/// `array_inx` is left out: in an update it holds the array's throttle.
pub(crate) fn by_subject(update: &JobFields) -> Vec<(Subject, JobFields)> {
    macro_rules! only {
        ($($field:ident),*) => {
            JobFields { $($field: update.$field.to_owned(),)* ..JobFields::default() }
        };
    }
    let mut parts = Vec::new();
    for field in Field::all() {
        let mut fields = JobFields::default();
        field.set(&mut fields, field.get(update));
        parts.push((Subject::Field(field), fields));
    }
    let per_task = |item| update.tres_per_task.clone().filter(|text| text.contains(item));
    parts.extend([
        (
            Subject::Field(Field::Licenses),
            JobFields { tres_per_task: per_task("license"), ..JobFields::default() },
        ),
        (Subject::Constraint, only!(features, prefer)),
        (
            Subject::Gres,
            only!(
                tres_per_job,
                tres_per_node,
                tres_per_socket,
                tres_per_task,
                ntasks_per_tres,
                sockets_per_node
            ),
        ),
        (
            Subject::Cpus,
            JobFields {
                tres_per_task: per_task("cpu"),
                ..only!(cpus_per_task, pn_min_cpus, min_cpus, cpus_per_tres)
            },
        ),
        (Subject::Memory, only!(mem_per_node, mem_per_cpu, mem_per_tres)),
        (Subject::Nodes, only!(min_nodes, max_nodes)),
        // A longer list raises the node count.
        (
            Subject::Nodes,
            JobFields {
                req_nodes: update.req_nodes.clone().filter(|list| !list.is_empty()),
                ..JobFields::default()
            },
        ),
        (Subject::Tasks, only!(num_tasks, ntasks_per_node, ntasks_per_tres)),
        (Subject::Time, only!(time_limit)),
        (Subject::Exclusive, only!(shared)),
        (Subject::Multithread, only!(threads_per_core, ntasks_per_core)),
    ]);
    parts.retain(|(_, fields)| *fields != JobFields::default());
    parts
}
