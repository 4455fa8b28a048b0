//! Whether a request names something that may be newer than the cluster file.

use super::terms;
use crate::base::hosts::{distinct_items, items};
use crate::cluster::Cluster;
use crate::request::{Request, Submitter};
use crate::vocabulary::Field;

impl Cluster<'_> {
    /// Whether a fresher cluster file might hold a name that the request uses and this one lacks.
    pub fn lacks_a_name(&self, submitter: &dyn Submitter, request: &Request<'_>) -> bool {
        let (Some(inventory), options) = (self.inventory(), &request.options) else { return false };
        let account = options.text(Field::Account);
        let named = |field| options.text(field).into_iter().flat_map(items);
        let lacks_association = |id| {
            let mut held =
                terms::owner(inventory, submitter).into_iter().flat_map(|it| &it.associations);
            held.all(|association| association.id != Some(id))
        };
        let lacks_terms = |partition| {
            !inventory.partitions.contains_key(partition)
                || submitter.association(account, partition).is_some_and(lacks_association)
        };
        let has_gpu_type = |kind| self.site.has_gpu_type(kind);
        let mut features = options.constraint.iter().flat_map(|constraint| constraint.features());
        terms::partitions(self, options).into_iter().flat_map(distinct_items).any(lacks_terms)
            || named(Field::Reservation).any(|name| !inventory.reservations.contains_key(name))
            || named(Field::Qos).any(|name| !inventory.qos.contains_key(&name.to_lowercase()))
            || features.any(|feature| !self.site.features.contains(feature))
            || !options.gpu_kinds().into_iter().flatten().all(has_gpu_type)
    }
}
