//! What a cluster is made of.

use std::collections::BTreeMap;
use std::fs;
use std::os::unix::fs::{PermissionsExt, symlink};
use std::path::{Path, PathBuf};

use crate::{Accounting, Cluster, Generation, Node, checkout};

const FIRST_SLURMD_PORT: usize = 7001;

/// Describes a cluster. By default it has a node `n1`, a partition `main` that holds every node,
/// `tailor` on the path, and the plugin in slurmctld but not in plugstack.conf.
#[derive(Debug, Clone, Default)]
#[must_use]
pub struct Builder {
    nodes: Vec<Node>,
    partitions: Vec<String>,
    conf: Vec<String>,
    files: BTreeMap<PathBuf, Content>,
    accounting: Option<Accounting>,
    without_plugin: bool,
    library: Option<PathBuf>,
}

#[derive(Debug, Clone)]
enum Content {
    Bytes { bytes: Vec<u8>, mode: u32 },
    CopyOf(PathBuf),
}

impl Builder {
    /// Adds a node.
    pub fn node(mut self, node: Node) -> Self {
        self.nodes.push(node);
        self
    }

    /// Adds a partition, with settings such as `Nodes=n1,n2 MaxTime=60`. The first is the default.
    pub fn partition(mut self, name: &str, settings: &str) -> Self {
        let default = if self.partitions.is_empty() { " Default=YES" } else { "" };
        self.partitions.push(format!("PartitionName={name}{default} {settings}"));
        self
    }

    /// Adds lines to slurm.conf. They take the place of the cluster's own for the same keys.
    pub fn conf(mut self, lines: &str) -> Self {
        self.conf.extend(lines.lines().map(|line| line.trim().to_owned()));
        self
    }

    /// Runs MariaDB and slurmdbd too.
    pub fn accounting(self, accounting: Accounting) -> Self {
        Self { accounting: Some(accounting), ..self }
    }

    /// Adds a file. A relative path is beside slurm.conf: `job_submit.lua`.
    pub fn file(self, path: &str, bytes: impl AsRef<[u8]>) -> Self {
        self.with(path, Content::Bytes { bytes: bytes.as_ref().into(), mode: 0o644 })
    }

    /// Adds a file that can be run, such as a script in `/usr/local/bin`.
    pub fn executable(self, path: &str, bytes: impl AsRef<[u8]>) -> Self {
        self.with(path, Content::Bytes { bytes: bytes.as_ref().into(), mode: 0o755 })
    }

    /// Adds a copy of a file or folder of this machine. A relative `source` is in the checkout.
    pub fn copy(self, source: impl AsRef<Path>, path: &str) -> Self {
        self.with(path, Content::CopyOf(checkout().join(source)))
    }

    /// The text of tailor.toml. Without a policy there is no such file.
    pub fn policy(self, text: impl AsRef<[u8]>) -> Self {
        self.file("tailor.toml", text)
    }

    /// A policy from the checkout: `config/ifb.toml`.
    pub fn policy_file(self, source: impl AsRef<Path>) -> Self {
        self.copy(source, "tailor.toml")
    }

    /// Lists the plugin in plugstack.conf as `required`, with these arguments.
    pub fn spank(self, arguments: &str) -> Self {
        self.file("plugstack.conf", format!("required spank_tailor.so {arguments}\n"))
    }

    /// Installs this library under the plugin's two names, instead of the fresh build.
    pub fn library(self, library: impl Into<PathBuf>) -> Self {
        Self { library: Some(library.into()), ..self }
    }

    /// Leaves `JobSubmitPlugins=tailor` out of slurm.conf.
    pub fn without_plugin(self) -> Self {
        Self { without_plugin: true, ..self }
    }

    /// Starts the cluster, and returns once its nodes are idle.
    #[track_caller]
    pub fn start(self) -> Cluster {
        match self.try_start() {
            Ok(cluster) => cluster,
            Err(logs) => panic!("the cluster did not start:\n{logs}"),
        }
    }

    /// As [`start`](Self::start), but a failure gives the end of the daemons' logs.
    pub fn try_start(self) -> Result<Cluster, String> {
        let generation = Generation::current();
        let site = tempfile::tempdir().expect("a temporary folder");
        let accounting = self.accounting.clone();
        let has_plugin = !self.without_plugin && self.library.is_none();
        for (path, content) in self.into_files(generation) {
            let inside = path.strip_prefix("/").expect("an absolute path");
            content
                .write(&site.path().join(inside))
                .unwrap_or_else(|error| panic!("{}: {error}", path.display()));
        }
        let cluster = Cluster::boot(generation, site.path())?;
        // Only now: a limit can name a GPU once slurmctld has told slurmdbd of it.
        if let Some(accounting) = accounting {
            cluster.sacctmgr(&accounting.commands.join("\n"));
        }
        if let Some(policy) = cluster.try_read("tailor.toml").filter(|_| has_plugin) {
            cluster.sync_for(&policy);
        }
        Ok(cluster)
    }

    fn with(mut self, path: &str, content: Content) -> Self {
        self.files.insert(Path::new(Cluster::CONF_DIR).join(path), content);
        self
    }

    /// Adds a line to slurm.conf, unless the test has set its key.
    fn default_conf(self, line: &str) -> Self {
        let is_set = self.conf.iter().any(|own| own.split('=').next() == line.split('=').next());
        if is_set { self } else { self.conf(line) }
    }

    fn into_files(mut self, generation: &Generation) -> BTreeMap<PathBuf, Content> {
        if self.nodes.is_empty() {
            self = self.node(Node::new("n1"));
        }
        if self.partitions.is_empty() {
            self = self.partition("main", "Nodes=ALL");
        }
        if !self.without_plugin {
            self = self.default_conf("JobSubmitPlugins=tailor");
        }
        if let Some(lines) = self.accounting.as_ref().map(|it| it.conf(&self.nodes)) {
            self = lines.lines().fold(self, Self::default_conf);
        }
        let nodes =
            self.nodes.iter().zip(FIRST_SLURMD_PORT..).map(|(node, port)| node.conf_line(port));
        let lines = self.conf.iter().cloned().chain(nodes).chain(self.partitions.iter().cloned());
        let site_conf: String = lines.map(|line| line + "\n").collect();
        let library = self.library.clone().unwrap_or_else(|| generation.library());
        self.file("site.conf", site_conf)
            .copy(&library, "/usr/local/lib/slurm/job_submit_tailor.so")
            .copy(&library, "/usr/local/lib/slurm/spank_tailor.so")
            .copy(generation.tailor(), "/usr/local/bin/tailor")
            .files
    }
}

impl Content {
    fn write(&self, path: &Path) -> std::io::Result<()> {
        fs::create_dir_all(path.parent().unwrap_or(path))?;
        match self {
            Self::Bytes { bytes, mode } => {
                fs::write(path, bytes)?;
                fs::set_permissions(path, fs::Permissions::from_mode(*mode))
            }
            // cluster.sh copies what a link points to.
            Self::CopyOf(source) => symlink(source, path),
        }
    }
}
