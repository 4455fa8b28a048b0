use super::{Check, Found};
use crate::base::language::Language;
use crate::base::units::Minutes;
use crate::placement::Job;
use crate::vocabulary::Field;

pub static CHECK: Check = Check {
    name: "maintenance-ahead",
    is_named_only: false,
    explanation: |language| match language {
        Language::English => {
            "The job's time limit reaches into a maintenance of all the nodes that it could use, so \
            Slurm holds it back until that is over, while a shorter job could start before. A \
            maintenance is a reservation with the `MAINT` flag, so the check needs a fresh cluster \
            file. It is silent if less than half an hour is left, or if the job names a reservation \
            or has a `--time-min` that fits."
        }
        Language::French => {
            "La durée du travail empiète sur une maintenance de tous les nœuds qu'il pourrait \
            utiliser : Slurm le retient jusqu'à la fin de celle-ci, alors qu'un travail plus court \
            pourrait démarrer avant. Une maintenance est une réservation marquée `MAINT` ; il faut \
            donc un fichier du cluster à jour. Rien n'est signalé s'il reste moins d'une \
            demi-heure, ou si le travail indique une réservation ou un `--time-min` assez court."
        }
    },
    mistakes: &[
        "#SBATCH --partition=long --time=2-00:00:00\n./analyse",
        "#SBATCH --partition=long\n./analyse",
    ],
    sound: &[
        "#SBATCH --partition=long --time=9:00:00\n./analyse",
        "#SBATCH --partition=long --time=2-0 --time-min=60\n./analyse",
        "#SBATCH --partition=long --time=2-0 --reservation=upgrade\n./analyse",
        "#SBATCH --partition=long,cpu --time=2-0\n./analyse",
    ],
    test,
};

/// With less time left than this, nobody would shorten a job.
const WORTHWHILE: u64 = 30;
/// The minutes left to cancel the job and submit it again.
const MARGIN: u64 = 10;

pub struct MaintenanceAhead {
    pub starts_in: Minutes,
    pub lasts: Minutes,
    /// A time limit that ends before it.
    pub fitting: Minutes,
}

fn test(job: &Job<'_>) -> Option<Found> {
    let (site, options) = (job.cluster.site, &job.options);
    let now = job.cluster.now.filter(|_| !job.cluster.is_stale && !site.maintenance.is_empty())?;
    let terms = job.terms().filter(|_| options.get(Field::Reservation).is_none())?;
    let kinds = terms.iter().flat_map(|terms| site.kinds_in(terms.partition_name));
    let is_known = terms.iter().all(|terms| !terms.partition.has_unknown_nodes);
    let ahead = site.maintenance.iter().filter(|maintenance| {
        !maintenance.floats
            && maintenance.end > now
            && kinds.clone().all(|kind| maintenance.kinds.contains(kind))
    });
    let next = ahead.min_by_key(|maintenance| maintenance.start)?;

    let left = next.start.saturating_sub(now) / 60;
    let given = options.time_min.or(options.time).map(|time| u64::from(time.0));
    let needed = given.or_else(|| terms.iter().map(|terms| terms.default_time()).min())?;
    let usable = left.saturating_sub(MARGIN);
    let is_sure = is_known && kinds.count() > 0 && !site.inventory.as_ref()?.settings.federated;
    (is_sure && left >= WORTHWHILE && needed > left).then_some(Found::MaintenanceAhead(
        MaintenanceAhead {
            starts_in: Minutes::saturating(left),
            lasts: Minutes::saturating(next.end.saturating_sub(next.start) / 60),
            fitting: Minutes::saturating(usable - usable % if usable < 120 { 10 } else { 60 }),
        },
    ))
}
