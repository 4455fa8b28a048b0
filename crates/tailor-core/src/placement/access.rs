//! Who may use which account, QoS, partition and reservation.

use std::iter;

use super::prospect::{Barred, Hindrance, Named, Verdict};
use super::terms::{MAX_ACCOUNT_DEPTH, owner};
use super::{Job, Setter, Terms};
use crate::base::truth::Truth;
use crate::cluster::{Inventory, Reservation};
use crate::vocabulary::Field;

impl<'a> Job<'a> {
    /// Whether the owner may submit under `terms`, whatever the job's size.
    pub(super) fn access(&self, terms: &Terms<'a>) -> Verdict<'a> {
        Ok(self.account(terms)?
            & self.qos(terms)?
            & self.partition(terms)?
            & self.reservation(terms)?)
    }

    /// Whether a partition is open to the job, with its own QoS or with another.
    pub fn may_enter(&self, inventory: &'a Inventory, partition: &str) -> bool {
        let terms = Terms::in_partition(inventory, partition, self.submitter, &self.options);
        terms.is_some_and(|terms| {
            matches!(self.partition(&terms), Ok(true) | Err(Hindrance::Barred(_, Barred::Qos(_))))
        })
    }

    fn account(&self, terms: &Terms<'a>) -> Verdict<'a> {
        if terms.association.is_some() || !terms.enforces("associations") {
            return Ok(true);
        }
        let (inventory, given) = (terms.inventory, self.options.text(Field::Account));
        let is_newer = self.submitter.association(given, terms.partition_name).is_some();
        if is_newer || inventory.users.is_empty() || self.submitter.user().is_none() {
            return Ok(false);
        }
        let user = owner(inventory, self.submitter);
        let wanted = given.or_else(|| user?.default_account.as_deref());
        let mut held = user.iter().flat_map(|user| &user.associations).map(|held| &held.account);
        Err(
            match (held.find(|held| wanted.is_some_and(|it| held.eq_ignore_ascii_case(it))), given)
            {
                (Some(account), _) => {
                    Hindrance::Barred(terms.partition_name, Barred::Account(account))
                }
                (None, Some(given)) => Hindrance::Missing(Named::Account, given.to_owned()),
                (None, None) => Hindrance::NoAccount,
            },
        )
    }

    fn qos(&self, terms: &Terms<'a>) -> Verdict<'a> {
        let given = self.options.text(Field::Qos);
        let missing = |name: &str| Err(Hindrance::Missing(Named::Qos, name.to_owned()));
        if !terms.enforces("qos") {
            return Ok(given.is_none() || terms.qos.is_some());
        }
        let Some((name, _)) = terms.qos else {
            let is_unlisted = |name: &&str| !name.contains(',') && !terms.inventory.qos.is_empty();
            return given.filter(is_unlisted).map_or(Ok(false), missing);
        };
        match terms.allowed_qos() {
            Some(allowed) if !allowed.iter().any(|held| held == name) => {
                missing(given.unwrap_or(name))
            }
            _ if terms.has_qos_flag("RequiresReservation") && !self.has_reservation() => {
                Err(Hindrance::NeedsReservation(Setter::Qos(name)))
            }
            allowed => Ok(allowed.is_some() || given.is_none()),
        }
    }

    fn has_reservation(&self) -> bool {
        self.options.get(Field::Reservation).is_some()
    }

    fn partition(&self, terms: &Terms<'a>) -> Verdict<'a> {
        let (name, partition) = (terms.partition_name, terms.partition);
        let admits = |truth, who| match truth {
            Truth::No => Err(Hindrance::Barred(name, who)),
            truth => Ok(truth == Truth::Yes),
        };
        let groups = self.is_in_a_group(terms, &partition.allow_groups);
        let mut is_sure = admits(groups, Barred::Owner)?;

        let listed = |allow: &[String], deny: &[String], is_in: &dyn Fn(&[String]) -> Truth| match (
            allow, deny,
        ) {
            ([], []) => Truth::Yes,
            ([], deny) => !is_in(deny),
            (allow, _) => is_in(allow),
        };
        if terms.enforces("associations") {
            let is_in = |list: &[String]| is_account_in(terms, list.iter().map(String::as_str));
            let truth = listed(&partition.allow_accounts, &partition.deny_accounts, &is_in);
            let account = terms.association.map_or("", |own| &own.account);
            is_sure &= admits(truth, Barred::Account(account))?;
        } else {
            is_sure &= partition.allow_accounts.is_empty() && partition.deny_accounts.is_empty();
        }
        let qos = terms.qos.map(|(name, _)| name);
        let is_in = |list: &[String]| qos.map(|qos| list.iter().any(|it| it == qos)).into();
        let truth = listed(&partition.allow_qos, &partition.deny_qos, &is_in);
        is_sure &= admits(truth, Barred::Qos(qos.unwrap_or_default()))?;

        if partition.req_resv && !self.has_reservation() {
            return Err(Hindrance::NeedsReservation(Setter::Partition(name)));
        }
        // Root may submit there for anyone, and a partition that is not up may have a stand-in.
        Ok(is_sure && !partition.root_only && partition.state.is_none())
    }

    fn is_in_a_group(&self, terms: &Terms<'a>, allowed: &[String]) -> Truth {
        if allowed.is_empty() || self.is_slurms_own(terms) {
            return Truth::Yes;
        }
        self.submitter.groups().map(|own| own.iter().any(|group| allowed.contains(group))).into()
    }

    /// Root and `SlurmUser` pass every list of users and groups.
    fn is_slurms_own(&self, terms: &Terms<'a>) -> bool {
        let slurm_user = terms.inventory.settings.slurm_user.as_deref();
        self.submitter.user().is_some_and(|user| user == "root" || Some(user) == slurm_user)
    }

    fn reservation(&self, terms: &Terms<'a>) -> Verdict<'a> {
        let Some(name) = self.options.text(Field::Reservation) else { return Ok(true) };
        let found = terms.inventory.reservations.get(name);
        match found.map_or(Truth::No, |reservation| self.may_use(terms, reservation)) {
            _ if name.contains(',') => Ok(false),
            Truth::No => Err(Hindrance::Missing(Named::Reservation, name.to_owned())),
            truth => Ok(truth == Truth::Yes),
        }
    }

    /// Whether the owner may use a reservation under `terms`.
    pub fn may_use(&self, terms: &Terms<'a>, reservation: &Reservation) -> Truth {
        // A list either names those who may, or with `-` those who may not.
        fn signed(
            list: &[String],
            is_in: impl Fn(&mut dyn Iterator<Item = &str>) -> Truth,
        ) -> Truth {
            let names = &mut list.iter().map(|name| name.trim_start_matches('-'));
            match list.first() {
                None => Truth::Yes,
                Some(first) if first.starts_with('-') => !is_in(names),
                Some(_) => is_in(names),
            }
        }
        if self.is_slurms_own(terms) {
            return Truth::Yes;
        }
        let user = self.submitter.user();
        Truth::all(
            [
                signed(&reservation.users, |mut names| {
                    user.map(|user| Iterator::any(&mut names, |name| name == user)).into()
                }),
                signed(&reservation.accounts, |names| is_account_in(terms, names)),
                self.is_in_a_group(terms, &reservation.groups),
            ]
            .into_iter(),
        )
    }
}

/// Whether an account above the job's counts for it depends on the release and on the list.
fn is_account_in<'n>(terms: &Terms<'_>, names: impl Iterator<Item = &'n str>) -> Truth {
    let Some(own) = terms.association else { return Truth::Unknown };
    let parent = |name: &&str| terms.inventory.accounts.get(*name)?.parent.as_deref();
    let lineage = || iter::successors(Some(own.account.as_str()), parent).take(MAX_ACCOUNT_DEPTH);
    Truth::any(names.map(|name| match lineage().position(|it| it.eq_ignore_ascii_case(name)) {
        Some(0) => Truth::Yes,
        Some(_) => Truth::Unknown,
        None => Truth::No,
    }))
}
