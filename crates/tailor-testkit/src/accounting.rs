//! slurmdbd: what it holds at the start, and what a test does with it afterwards.

use std::collections::BTreeSet;

use crate::{Cluster, Job, Node, User, wait_for};

/// What slurmdbd holds when a cluster starts. Settings are sacctmgr's, and the shell splits them.
///
/// By default associations, QoS and their limits are enforced, and there are these:
///
/// | User | Default account | Rights |
/// |---|---|---|
/// | alice | `physics` | |
/// | bob | `biology` | |
/// | carol | `physics` | Coordinator of `physics` |
/// | olivia | `support` | Operator |
///
/// ```no_run
/// use tailor_testkit::{Accounting, Cluster, User};
///
/// let accounting = Accounting::default()
///     .qos("short", "MaxWall=10 MaxTRES=gres/gpu=1")
///     .account("course", "QOS=short")
///     .member(User::Alice, "course", "MaxJobs=2");
/// let cluster = Cluster::builder().accounting(accounting).start();
/// cluster.sacctmgr("modify user alice set DefaultAccount=course");
/// ```
#[derive(Debug, Clone)]
#[must_use]
pub struct Accounting {
    enforce: String,
    pub(crate) commands: Vec<String>,
}

impl Default for Accounting {
    fn default() -> Self {
        Self { enforce: "associations,limits,qos".into(), commands: Vec::new() }
            .account("physics,biology,support", "")
            .sacctmgr("add user alice,carol Account=physics")
            .member(User::Bob, "biology", "")
            .member(User::Olivia, "support", "AdminLevel=Operator")
            .sacctmgr("add coordinator Account=physics Names=carol")
    }
}

impl Accounting {
    /// `AccountingStorageEnforce`, such as `associations` or `none`.
    pub fn enforce(self, what: &str) -> Self {
        Self { enforce: what.into(), ..self }
    }

    /// Adds a QoS, or several with commas, that every account may use unless it has its own `QOS=`.
    pub fn qos(mut self, name: &str, settings: &str) -> Self {
        // Before any account: 24.11 does not tell slurmctld what users inherit from a changed root.
        let first =
            [format!("add qos {name} {settings}"), format!("modify account root set QOS+={name}")];
        self.commands.splice(..0, first);
        self
    }

    /// Adds an account, or several with commas.
    pub fn account(self, name: &str, settings: &str) -> Self {
        self.sacctmgr(&format!("add account {name} {settings}"))
    }

    /// Lets a user use an account, or several with commas. The settings are the association's.
    pub fn member(self, user: User, account: &str, settings: &str) -> Self {
        self.sacctmgr(&format!("add user {} Account={account} {settings}", user.name()))
    }

    /// Makes one of a user's accounts the default.
    pub fn default_account(self, user: User, account: &str) -> Self {
        self.sacctmgr(&format!("modify user {} set DefaultAccount={account}", user.name()))
    }

    /// Any other change: `modify qos normal set MaxWall=60`.
    pub fn sacctmgr(mut self, command: &str) -> Self {
        self.commands.push(command.into());
        self
    }

    /// The lines for slurm.conf. GPUs are counted, in all and by type.
    pub(crate) fn conf(&self, nodes: &[Node]) -> String {
        let types = BTreeSet::from_iter(nodes.iter().flat_map(Node::gpu_tres));
        let tres = Vec::from_iter(std::iter::once("gres/gpu".into()).chain(types));
        format!(
            "AccountingStorageType=accounting_storage/slurmdbd\n\
             AccountingStorageEnforce={}\n\
             AccountingStorageTRES={}",
            self.enforce,
            tres.join(",")
        )
    }
}

impl Cluster {
    /// Runs each line as a sacctmgr command of root's, and waits until slurmctld knows the changes.
    /// On 24.11, a change to the account `root` does not reach the users below it.
    #[track_caller]
    pub fn sacctmgr(&self, lines: &str) {
        let commands = lines.lines().map(|line| format!("sacctmgr --immediate {line} && "));
        let script = String::from_iter(commands) + "cluster-init await-accounting";
        self.sh(&script).user(User::Root).ok();
    }

    /// Stops slurmdbd, and waits for its end. The database stays.
    #[track_caller]
    pub fn stop_slurmdbd(&self) {
        self.command("cluster-init").arg("stop-slurmdbd").user(User::Root).ok();
    }

    /// Starts slurmdbd again, and waits until slurmctld hears from it.
    #[track_caller]
    pub fn start_slurmdbd(&self) {
        self.sh("cluster-init start-slurmdbd && cluster-init await-accounting")
            .user(User::Root)
            .ok();
    }
}

impl Job<'_> {
    /// Waits until sacct knows of its end, and gives `fields`, such as `JobID,State`, between `|`:
    /// a line for the job, then one for each step.
    #[track_caller]
    pub fn sacct(&self, fields: &str) -> Vec<String> {
        let id = self.id();
        let sacct = |fields: &str| {
            let line = format!("sacct --noheader --parsable2 --jobs={id} --format={fields}");
            Vec::from_iter(self.cluster.sh(&line).user(User::Root).ok().lines().map(String::from))
        };
        wait_for("the job's end in sacct", || {
            // 22.05 may record a job's end some seconds before its name and partition.
            let lines = sacct("Partition,End");
            let is_whole = !lines.first()?.starts_with('|');
            (is_whole && !lines.iter().any(|line| line.ends_with("|Unknown"))).then_some(())
        });
        sacct(fields)
    }
}
