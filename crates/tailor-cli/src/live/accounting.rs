//! QoS, accounts and users. Only slurmdbd tells which QoS an association may use.

use std::collections::{BTreeMap, BTreeSet};

use tailor_core::Inventory;
use tailor_core::cluster::{Account, Association, Grants, Limits, Qos, Tres, User};

use super::record::{minutes, records};
use super::{Whose, run};
use crate::status::{Error, Result};

/// The columns that QoS and associations share, in the order in which [`limits`] takes them.
const LIMITS: &str = "MaxWall,GrpWall,MaxTRES,MaxTRESPerNode,MaxTRESMins,GrpTRES,MaxSubmitJobs,\
                      GrpTRESMins,GrpTRESRunMins";

/// The part of the inventory that comes from accounting.
#[derive(Default)]
pub struct Accounting {
    qos: BTreeMap<String, Qos>,
    accounts: BTreeMap<String, Account>,
    users: BTreeMap<String, User>,
}

/// An association, with all that it inherits.
struct Row {
    user: String,
    parent: String,
    association: Association,
    grants: Grants,
}

impl Accounting {
    pub fn ask(cluster: &str, whose: &Whose) -> Result<Self> {
        let columns = format!(
            "Name,Flags,MaxTRESPerUser,MaxTRESPerAccount,MinTRES,MaxSubmitJobsPerAccount,LimitFactor,\
             MaxTRESRunMinsPerUser,MaxTRESRunMinsPerAccount,{LIMITS}"
        );
        let qos = sacctmgr(&["qos"], &columns)?.lines().filter_map(qos).collect();
        let mut users = vec!["show", "assoc_mgr", "flags=users"];
        let (rows, coordinators, only);
        match whose {
            Whose::Everyone => {
                rows = associations(cluster, &[])?;
                // There is always root's, and sacctmgr can fail with a status of 0.
                if rows.is_empty() {
                    return Err(Error::new(format!("sacctmgr lists no association on {cluster}")));
                }
                coordinators = sacctmgr(&["accounts", "WithCoord"], "Account,Coordinators")?;
            }
            Whose::Only(user) => {
                only = format!("users={user}");
                users.push(&only);
                rows = with_accounts_above(cluster, associations(cluster, &[&only])?)?;
                coordinators = String::new();
            }
        }
        let mut found =
            Self { qos, ..Self::of_rows(rows, &run("scontrol", &users)?, &coordinators) };
        if let Whose::Only(user) = whose {
            // Having no account is known too.
            found.users.entry(user.clone()).or_default();
        }
        Ok(found)
    }

    pub fn of(inventory: Inventory) -> Self {
        Self { qos: inventory.qos, accounts: inventory.accounts, users: inventory.users }
    }

    pub fn added_to(self, inventory: Inventory) -> Inventory {
        Inventory { qos: self.qos, accounts: self.accounts, users: self.users, ..inventory }
    }

    fn of_rows(rows: Vec<Row>, users: &str, coordinators: &str) -> Self {
        let (accounts, members): (Vec<_>, Vec<_>) =
            rows.into_iter().partition(|row| row.user.is_empty());
        let accounts =
            BTreeMap::from_iter(accounts.iter().map(|row| (&row.association.account, row)));
        let own = |grants: &Grants, above: &String| {
            let own = without_inherited(grants.clone(), accounts.get(above).map(|row| &row.grants));
            (own != Grants::default()).then(|| Box::new(own))
        };

        let mut found = Self::default();
        for (&name, row) in &accounts {
            let account =
                Account { parent: text(&row.parent), grants: own(&row.grants, &row.parent) };
            found.accounts.insert(name.clone(), account);
        }
        for Row { user, association, grants, .. } in members {
            let grants = own(&grants, &association.account);
            let held = &mut found.users.entry(user).or_default().associations;
            held.push(Association { grants, ..association });
        }
        for record in records(users, "UserName") {
            let named =
                record.get("UserName").and_then(|text| text.strip_suffix(')')?.split_once('('));
            let Some((name, uid)) = named else { continue };
            let Some(user) = found.users.get_mut(name) else { continue };
            // The two highest numbers stand for a name that the controller cannot look up.
            user.uid = uid.parse().ok().filter(|uid| *uid < u32::MAX - 1);
            user.default_account = record.get("DefAccount").map(str::to_owned);
            let level = record.get("AdminLevel").filter(|level| !matches!(*level, "None" | "Not"));
            user.admin_level = level.map(str::to_owned);
        }
        for (account, names) in coordinators.lines().filter_map(|line| line.split_once('|')) {
            for name in list(names) {
                found.users.entry(name).or_default().coordinates.push(account.to_owned());
            }
        }
        found
    }
}

fn sacctmgr(what: &[&str], columns: &str) -> Result<String> {
    let format = format!("format={columns}");
    run("sacctmgr", &[&["--noheader", "--parsable2", "show"], what, &[&format]].concat())
}

fn associations(cluster: &str, conditions: &[&str]) -> Result<Vec<Row>> {
    let cluster = format!("cluster={cluster}");
    let columns = format!("ID,Account,User,Partition,ParentName,QOS,DefaultQOS,{LIMITS}");
    let text = sacctmgr(&[&["associations", &cluster], conditions].concat(), &columns)?;
    Ok(text.lines().filter_map(row).collect())
}

/// Adds the accounts that `rows` lie under, whose group limits hold for them too.
fn with_accounts_above(cluster: &str, mut rows: Vec<Row>) -> Result<Vec<Row>> {
    let mut asked = BTreeSet::from([String::new()]);
    loop {
        let named = rows.iter().flat_map(|row| [&row.association.account, &row.parent]);
        let new = Vec::from_iter(named.filter(|name| asked.insert((*name).clone())).cloned());
        if new.is_empty() {
            return Ok(rows);
        }
        rows.extend(associations(cluster, &[&format!("accounts={}", new.join(",")), "users="])?);
    }
}

fn row(line: &str) -> Option<Row> {
    let cells = Vec::from_iter(line.split('|'));
    let ([id, account, user, partition, parent, qos, default_qos], rest) =
        cells.split_first_chunk()?;
    Some(Row {
        user: (*user).to_owned(),
        parent: (*parent).to_owned(),
        association: Association {
            id: id.parse().ok(),
            account: text(account)?,
            partition: text(partition),
            grants: None,
        },
        grants: Grants {
            qos: Some(list(qos)),
            default_qos: text(default_qos),
            limits: limits(rest)?,
        },
    })
}

fn qos(line: &str) -> Option<(String, Qos)> {
    let cells = Vec::from_iter(line.split('|'));
    let ([name, flags, per_user, per_account, min, submitted, factor], rest) =
        cells.split_first_chunk()?;
    let ([user_run_mins, account_run_mins], rest) = rest.split_first_chunk()?;
    let limits = Limits {
        max_tres_per_user: tres(per_user),
        max_tres_per_account: tres(per_account),
        min_tres: tres(min),
        max_tres_run_mins_per_user: tres(user_run_mins),
        max_tres_run_mins_per_account: tres(account_run_mins),
        max_submit_jobs_per_account: submitted.parse().ok(),
        ..limits(rest)?
    };
    let limit_percent = factor.parse().ok().map(|factor: f64| (factor * 100.0).ceil() as u64);
    Some((name.to_lowercase(), Qos { flags: list(flags), limits, limit_percent }))
}

fn limits(cells: &[&str]) -> Option<Limits> {
    let [wall, group_wall, per_job, per_node, mins, group, submitted, budget, run_mins, ..] = cells
    else {
        return None;
    };
    Some(Limits {
        max_wall: minutes(wall),
        grp_wall: minutes(group_wall),
        max_tres: tres(per_job),
        max_tres_per_node: tres(per_node),
        max_tres_mins: tres(mins),
        grp_tres: tres(group),
        max_submit_jobs: submitted.parse().ok(),
        grp_tres_mins: tres(budget),
        grp_tres_run_mins: tres(run_mins),
        ..Limits::default()
    })
}

/// What `grants` does not have from the account above it.
fn without_inherited(mut grants: Grants, above: Option<&Grants>) -> Grants {
    let Some(above) = above else { return grants };
    grants.qos.take_if(|own| above.qos.as_ref() == Some(own));
    grants.default_qos.take_if(|own| above.default_qos.as_ref() == Some(own));
    let (own, above) = (&mut grants.limits, &above.limits);
    own.max_submit_jobs.take_if(|own| above.max_submit_jobs == Some(*own));
    own.max_wall.take_if(|own| above.max_wall == Some(*own));
    for (own, above) in [
        (&mut own.max_tres, &above.max_tres),
        (&mut own.max_tres_per_node, &above.max_tres_per_node),
        (&mut own.max_tres_mins, &above.max_tres_mins),
    ] {
        own.retain(|name, amount| above.get(name) != Some(amount));
    }
    grants
}

/// The amounts in `cpu=8,mem=1.50G`. sacctmgr scales sizes only where that is exact.
fn tres(list: &str) -> Tres {
    let amount = |text: &str| match "MGTP".find(text.chars().last()?) {
        Some(power) => {
            let scaled: f64 = text[..text.len() - 1].parse().ok()?;
            Some((scaled * 1024_f64.powi(power as i32)) as u64)
        }
        None => text.parse().ok(),
    };
    let items = list.split(',').filter_map(|item| item.split_once('='));
    items.filter_map(|(name, text)| Some((name.to_owned(), amount(text)?))).collect()
}

fn text(cell: &str) -> Option<String> {
    (!cell.is_empty()).then(|| cell.to_owned())
}

fn list(cell: &str) -> Vec<String> {
    cell.split(',').filter_map(text).collect()
}
