//! The partition, association and QoS that Slurm would run a job under, and the defaults they bring.

use std::iter;

use crate::base::hosts::distinct_items;
use crate::base::units::Memory;
use crate::cluster::{Association, Cluster, Grants, Inventory, Limits, Partition, Qos, User};
use crate::request::{MemoryRequest, Options, Submitter};
use crate::vocabulary::Field;

/// Slurm's own accounts lie a few levels deep. A file written by hand may hold a loop.
pub(super) const MAX_ACCOUNT_DEPTH: usize = 32;

/// One partition in which a job may run, and all that goes with it. `None` is unknown.
#[derive(Clone, Copy)]
pub(crate) struct Terms<'a> {
    pub inventory: &'a Inventory,
    pub partition_name: &'a str,
    pub partition: &'a Partition,
    pub association: Option<&'a Association>,
    /// The job's QoS, given or default. Unknown for a list of several.
    pub qos: Option<(&'a str, &'a Qos)>,
}

/// The partitions given, or else the one that Slurm will fill in.
pub(super) fn partitions<'a>(cluster: &Cluster<'a>, options: &'a Options) -> Option<&'a str> {
    let default = || match options.text(Field::Reservation) {
        // A reservation may bring a partition of its own.
        Some(name) => {
            let reservation = cluster.inventory()?.reservations.get(name)?;
            reservation.partition.as_deref().or(cluster.default_partition)
        }
        None => cluster.default_partition,
    };
    options.text(Field::Partition).or_else(default)
}

/// What the cluster file holds of the job's owner.
pub(crate) fn owner<'a>(inventory: &'a Inventory, submitter: &dyn Submitter) -> Option<&'a User> {
    // Without accounting, nobody has to wait for a name.
    Some(&inventory.users).filter(|users| !users.is_empty())?.get(submitter.name_in_accounting()?)
}

impl<'a> Terms<'a> {
    /// Those of each of the job's partitions, unless the cluster file lacks one.
    pub(super) fn all(
        cluster: &Cluster<'a>,
        submitter: &dyn Submitter,
        options: &Options,
    ) -> Option<Vec<Self>> {
        let inventory = cluster.inventory()?;
        distinct_items(partitions(cluster, options)?)
            .map(|name| Self::in_partition(inventory, name, submitter, options))
            .collect()
    }

    pub fn in_partition(
        inventory: &'a Inventory,
        name: &str,
        submitter: &dyn Submitter,
        options: &Options,
    ) -> Option<Self> {
        let (partition_name, partition) = inventory.partitions.get_key_value(name)?;
        let association = association(inventory, submitter, options.text(Field::Account), name);
        let terms = Self { inventory, partition_name, partition, association, qos: None };
        Some(terms.under(options.text(Field::Qos).or_else(|| terms.default_qos())))
    }

    fn under(self, qos: Option<&str>) -> Self {
        let qos = qos.and_then(|name| self.inventory.qos.get_key_value(&name.to_lowercase()));
        Self { qos: qos.map(|(name, qos)| (name.as_str(), qos)), ..self }
    }

    /// What the association states, then each account above it, with the account's name.
    pub fn grants(&self) -> impl Iterator<Item = (&'a str, &'a Grants)> + use<'a> {
        let account = |name: &str| self.inventory.accounts.get_key_value(name);
        let first = self.association.and_then(|own| account(&own.account));
        let accounts = &self.inventory.accounts;
        let above =
            iter::successors(first, |(_, below)| accounts.get_key_value(below.parent.as_ref()?));
        let own = self.association.map(|own| (&own.account, &own.grants));
        (own.into_iter().chain(above.map(|(name, account)| (name, &account.grants))))
            .take(MAX_ACCOUNT_DEPTH)
            .filter_map(|(name, grants)| Some((name.as_str(), grants.as_deref()?)))
    }

    /// The QoS that the association may use.
    pub fn allowed_qos(&self) -> Option<&'a [String]> {
        self.grants().find_map(|(_, grants)| grants.qos.as_deref())
    }

    pub fn default_qos(&self) -> Option<&'a str> {
        self.association?;
        let stated = self.grants().find_map(|(_, grants)| grants.default_qos.as_deref());
        stated.or(match self.allowed_qos() {
            Some([only]) => Some(only),
            _ => Some("normal"),
        })
    }

    /// The partition's QoS and the job's. The first that sets a limit hides the other's.
    pub fn qos_in_order(&self) -> impl Iterator<Item = (&'a str, &'a Qos)> + use<'a> {
        let of_partition =
            self.partition.qos.as_ref().and_then(|name| self.inventory.qos.get_key_value(name));
        let of_partition = of_partition.map(|(name, qos)| (name.as_str(), qos));
        let order = if self.has_qos_flag("OverPartQOS") {
            [self.qos, of_partition]
        } else {
            [of_partition, self.qos]
        };
        order.into_iter().flatten()
    }

    pub fn has_qos_flag(&self, flag: &str) -> bool {
        self.qos.is_some_and(|(_, qos)| qos.has_flag(flag))
    }

    /// These terms under each QoS of a list, of which Slurm takes the first that suits.
    pub fn under_each(self, qos: Option<&str>) -> Vec<Self> {
        let Some(list) = qos.filter(|list| list.contains(',')) else { return vec![self] };
        distinct_items(list).map(|name| self.under(Some(name))).collect()
    }

    /// Whether a job gets whole sockets, however few CPUs it asks for.
    pub fn takes_sockets(&self) -> bool {
        let own = Some(&self.partition.select_type_parameters).filter(|own| !own.is_empty());
        let parameters = own.unwrap_or(&self.inventory.settings.select_type_parameters);
        parameters.iter().any(|word| word.starts_with("CR_SOCKET"))
    }

    /// Whether accounting holds jobs to `what`: `associations`, `qos` or `limits`.
    pub fn enforces(&self, what: &str) -> bool {
        self.inventory.settings.accounting_storage_enforce.iter().any(|word| word == what)
    }

    /// The longest time that the job's QoS, or else its association, allows.
    pub fn max_wall(&self) -> Option<u64> {
        self.first_limit(|limits| limits.max_wall)
    }

    fn first_limit(&self, of: impl Fn(&Limits) -> Option<u64>) -> Option<u64> {
        let of_qos = self.qos_in_order().find_map(|(_, qos)| of(&qos.limits));
        let of_association = || self.grants().find_map(|(_, grants)| of(&grants.limits));
        of_qos.or_else(of_association).filter(|_| self.enforces("limits"))
    }

    /// The minutes that a job gets without `--time`.
    pub fn default_time(&self) -> u64 {
        // Slurm takes the first that there is, even if another then keeps the job waiting.
        let of_accounting =
            || self.max_wall().into_iter().chain(self.first_limit(|limits| limits.grp_wall)).min();
        (self.partition.default_time.or_else(of_accounting))
            .or(self.partition.max_time)
            .unwrap_or(u32::MAX.into())
    }

    /// Whether Slurm may work a shorter default time out from a number of minutes.
    pub fn counts_minutes(&self) -> bool {
        let counts = |it: &Limits| {
            let tables = [&it.max_tres_mins, &it.grp_tres_mins, &it.grp_tres_run_mins];
            tables.iter().any(|table| !table.is_empty()).then_some(0)
        };
        self.first_limit(counts).is_some()
    }

    /// The memory that a job gets without a memory option.
    pub fn default_memory(&self, has_gpus: bool) -> MemoryRequest {
        let Partition { def_mem_per_gpu, def_mem_per_cpu, def_mem_per_node, .. } = *self.partition;
        (def_mem_per_gpu.filter(|_| has_gpus).map(Memory).map(MemoryRequest::PerGpu))
            .or(def_mem_per_cpu.map(Memory).map(MemoryRequest::PerCpu))
            .or(def_mem_per_node.map(Memory).map(MemoryRequest::PerNode))
            .unwrap_or(MemoryRequest::WholeNode)
    }
}

fn association<'a>(
    inventory: &'a Inventory,
    submitter: &dyn Submitter,
    account: Option<&str>,
    partition: &str,
) -> Option<&'a Association> {
    let user = owner(inventory, submitter)?;
    // The controller knows of a default account that is newer than the file.
    if let Some(id) = submitter.association(account, partition) {
        return user.associations.iter().find(|held| held.id == Some(id));
    }
    let account = account.or(user.default_account.as_deref())?;
    let held = user.associations.iter().filter(|held| held.account.eq_ignore_ascii_case(account));
    let fitting = held.filter(|held| held.partition.as_deref().is_none_or(|own| own == partition));
    fitting.max_by_key(|held| held.partition.is_some())
}
