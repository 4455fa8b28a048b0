//! Room that a job with a default would lack, although its nodes and limits allow it.

use super::steps::{booked_cores, threads_per_core};
use crate::base::hosts::items;
use crate::cluster::Reservation;
use crate::placement::{Extreme, Job, census};
use crate::request::Per;
use crate::vocabulary::{Field, Subject};

/// Whether a reservation or a socket may be too small for what the default changes.
pub(super) fn lacks_room(job: &Job<'_>, wanted: &Job<'_>) -> bool {
    let changes =
        |subjects: &[_]| subjects.iter().any(|&it| !job.options.agrees(&wanted.options, it));
    let resizes = changes(&[Subject::Cpus, Subject::Multithread]);
    let moves = changes(&[Subject::Exclusive, Subject::Nodes, Subject::Field(Field::Reservation)]);
    ((resizes || moves) && outgrows_its_reservation(wanted))
        || (resizes && outgrows_a_socket(wanted))
        || (changes(&[Subject::Time]) && meets_a_floating_reservation(wanted))
}

/// Whether the job is confined to a reservation that may hold too few cores of a node for it.
fn outgrows_its_reservation(job: &Job<'_>) -> bool {
    let Some(inventory) = job.cluster.inventory() else { return false };
    let is_too_small = |reservation: &Reservation| {
        let Some((nodes, held)) = reservation.confines_to().zip(reservation.cores_per_node) else {
            return false;
        };
        if job.gets_whole_nodes(Extreme::Largest) {
            census(job.cluster.site, nodes).into_keys().all(|it| inventory.nodes[it].cores > held)
        } else {
            threads_per_core(job).into_iter().any(|threads| booked_cores(job, threads) > held)
        }
    };
    let mut names = job.options.text(Field::Reservation).into_iter().flat_map(items);
    names.any(|name| inventory.reservations.get(name).is_none_or(is_too_small))
}

/// For GPUs per job or per task, Slurm looks for the CPUs on the sockets of those GPUs only.
fn outgrows_a_socket(job: &Job<'_>) -> bool {
    let is_tied =
        [Per::Job, Per::Task].iter().any(|&per| job.options.gpus_per(per).next().is_some());
    if !is_tied || job.gets_whole_nodes(Extreme::Smallest) {
        return false;
    }
    let gpus = job.shape.gpus_per_node.max(1);
    job.candidates(true).iter().flat_map(|pool| &pool.nodes).any(|kind| {
        let needed =
            |most: u64| booked_cores(job, kind.threads()).saturating_mul(most.min(gpus)) / gpus;
        kind.gpus_per_socket
            .map(needed)
            .zip(kind.cores_per_socket)
            .is_some_and(|(needed, has)| needed > has)
    })
}

/// Whether the job's time reaches into a reservation that floats ahead of it.
fn meets_a_floating_reservation(job: &Job<'_>) -> bool {
    let (site, minutes) = (job.cluster.site, job.options.time.map_or(0, |time| u64::from(time.0)));
    let terms = job.terms().unwrap_or_default();
    let mut floating = site.maintenance.iter().filter(|reservation| reservation.floats);
    floating.any(|reservation| {
        let lead = job.cluster.now.map_or(0, |now| reservation.start.saturating_sub(now));
        let mut kinds = terms.iter().flat_map(|terms| site.kinds_in(terms.partition_name));
        minutes > lead / 60 && kinds.any(|kind| reservation.kinds.contains(kind))
    })
}
