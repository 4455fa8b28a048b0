//! Whether Slurm can load the plugin, and the plugin its policy.

use std::borrow::Cow;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};
use std::{fs, io, thread};

use tailor_core::Release;

use super::access::{Opening, Right, SlurmUser};
use super::findings::Findings;
use super::library::{self, Build, JOB_SUBMIT, PlugstackLine, SPANK};
use crate::output::reason;
use crate::release;
use crate::slurm_conf::{self, SlurmConf};

/// This machine's Slurm.
pub struct Installation<'a> {
    slurm_conf: &'a Path,
    /// What the next start will read.
    file: &'a SlurmConf,
    /// What is running, if it answers.
    controller: Option<&'a SlurmConf>,
    series: Option<Release>,
    plugin_folders: Vec<PathBuf>,
    user: Option<SlurmUser>,
}

impl<'a> Installation<'a> {
    pub fn new(
        slurm_conf: &'a Path,
        file: &'a SlurmConf,
        controller: Option<&'a SlurmConf>,
    ) -> Self {
        Self {
            slurm_conf,
            file,
            controller,
            series: release::of_controller(),
            plugin_folders: library::plugin_folders(file, controller),
            user: SlurmUser::of(file),
        }
    }

    pub fn check_controller(&self, findings: &mut Findings) {
        if self.user.is_none() {
            let name = SlurmUser::name_in(self.file);
            findings
                .note(format!("this machine has no user {name}, so file rights are not checked"));
        }
        let running = self.controller.and_then(|c| release::parse(c.get("SLURM_VERSION")?));
        if let Some((running, installed)) = running.zip(self.series).filter(|(a, b)| a != b) {
            findings
                .note(format!("Slurm {running} is running, and a restart will run {installed}"));
        }
        self.check_library(Path::new(JOB_SUBMIT), "slurmctld cannot start with it", findings);
        self.check_listing(findings);
    }

    fn check_library(&self, name: &Path, harm: &str, findings: &mut Findings) {
        let Some(path) = library::find(name, &self.plugin_folders) else {
            let folders: Vec<_> = self.plugin_folders.iter().map(|f| f.to_string_lossy()).collect();
            let place =
                self.plugin_folders.first().map_or(name.to_owned(), |first| first.join(name));
            let fix = format!("install libslurm_tailor.so as {}", quoted(&place));
            let what = if name.is_absolute() {
                format!("{} does not exist", name.display())
            } else {
                format!("{} is missing from PluginDir ({})", name.display(), folders.join(":"))
            };
            return findings.problem(what, fix);
        };
        let shown = path.display();
        let build = match fs::read(&path) {
            Ok(bytes) => Build::of(&bytes),
            Err(error) => {
                let what = format!("{shown} cannot be read: {}", reason(&error));
                return findings.problem(what, format!("chmod a+r {}", quoted(&path)));
            }
        };
        match (build, self.series) {
            (None, _) => findings.problem(
                format!("{shown} is not a build of slurm-tailor"),
                "install libslurm_tailor.so in its place",
            ),
            (Some(Build { series, .. }), Some(installed)) if series != installed => findings
                .problem(
                    format!(
                        "{shown} is built for Slurm {series}, but {installed} is installed: {harm}"
                    ),
                    format!(
                        "before any restart, install a build for Slurm {installed} in its place"
                    ),
                ),
            (Some(Build { version, series }), Some(_)) => {
                findings.fine(format!("{shown} is slurm-tailor {version} for Slurm {series}"));
            }
            (Some(Build { series, .. }), None) => findings.note(format!(
                "{shown} is built for Slurm {series}; no Slurm on the PATH gave its version"
            )),
        }
        self.check_rights(&path, findings);
    }

    fn check_listing(&self, findings: &mut Findings) {
        let plugins = job_submit_plugins(self.file);
        let position = |name| plugins.iter().position(|plugin| *plugin == name);
        let mut wanted: Vec<_> = plugins.iter().copied().filter(|name| *name != "tailor").collect();
        wanted.push("tailor");
        let fix = format!(
            "write JobSubmitPlugins={} in {}, then run: scontrol reconfigure",
            wanted.join(","),
            self.slurm_conf.display()
        );
        match (position("tailor"), position("lua")) {
            (None, _) => findings.problem("JobSubmitPlugins does not list tailor", fix),
            (Some(tailor), Some(lua)) if tailor < lua => findings.problem(
                "JobSubmitPlugins lists tailor before lua, which can then undo its corrections and \
                 replace its messages",
                fix,
            ),
            _ if self.controller.is_some_and(|c| job_submit_plugins(c) != plugins) => findings
                .problem(
                    "slurmctld has not read the JobSubmitPlugins of slurm.conf yet",
                    "scontrol reconfigure",
                ),
            _ => findings.fine(format!("JobSubmitPlugins={}", plugins.join(","))),
        }
    }

    pub fn check_node_side(&self, needs_mps: bool, findings: &mut Findings) {
        let plugstack = self.file.get("PlugStackConfig").unwrap_or("plugstack.conf");
        let plugstack = self.slurm_conf.with_file_name("").join(plugstack);
        let Some(line) = PlugstackLine::find(&plugstack) else {
            let missing = format!("{} does not list {SPANK}", plugstack.display());
            return if needs_mps {
                let fix = format!("add the line `optional {SPANK}` to it, on every node");
                findings.problem(format!("a rule sets mps-daemon, but {missing}"), fix);
            } else {
                findings
                    .note(format!("{missing}, so jobs that run out of memory are not told why"));
            };
        };
        let file = line.file.display();
        self.check_library(&line.library, "sbatch, srun and the nodes cannot load it", findings);
        if line.required {
            findings.note(format!(
                "{file} calls {SPANK} required: if it fails to load, nobody can submit; optional is safer"
            ));
        }
        if needs_mps && line.arguments.iter().any(|argument| argument == "mps=off") {
            findings.problem(
                format!("a rule sets mps-daemon, but {file} has mps=off"),
                "remove mps=off",
            );
        }
    }

    /// Whether the policy is there, and safe.
    pub fn check_policy_file(&self, findings: &mut Findings) {
        let path = self.policy_path();
        let shown = path.display();
        if path.try_exists().is_ok_and(|exists| !exists) {
            let fix = format!("tailor init > {}", quoted(&path));
            return findings.problem(format!("{shown} does not exist"), fix);
        }
        if self.user.is_some() {
            let fine = format!("{shown} can be read by the Slurm user, and written by nobody else");
            findings.group(fine, |findings| self.check_rights(&path, findings));
        }
    }

    /// Where the plugin keeps its files.
    pub fn state_folder(&self) -> Option<&'a Path> {
        self.controller.unwrap_or(self.file).get("StateSaveLocation").map(Path::new)
    }

    /// Whether the controller that is running has the plugin.
    pub fn is_loaded(&self) -> bool {
        self.controller.is_some_and(|running| job_submit_plugins(running).contains(&"tailor"))
    }

    pub fn policy_path(&self) -> PathBuf {
        slurm_conf::policy_beside(self.slurm_conf)
    }

    /// The `PATH` of the running slurmctld, which only root and the Slurm user can see.
    pub fn controller_path(&self) -> Option<String> {
        let pid = fs::read_to_string(self.controller?.get("SlurmctldPidFile")?).ok()?;
        let variables =
            fs::read(format!("/proc/{}/environ", pid.trim().parse::<u32>().ok()?)).ok()?;
        let variables = String::from_utf8_lossy(&variables);
        variables.split('\0').find_map(|it| it.strip_prefix("PATH=")).map(str::to_owned)
    }

    pub fn check_decision_log(&self, log: &Path, findings: &mut Findings) {
        let Some(user) = &self.user else { return };
        let name = &user.name;
        let place = if log.exists() { log } else { log.parent().unwrap_or(log) };
        if place.try_exists().is_ok_and(|exists| !exists) {
            let what = format!("the decision log's folder, {}, does not exist", place.display());
            findings.problem(what, format!("install -d -o {name} -m 700 {}", quoted(place)));
        } else if let Some(obstacle) = user.obstacle(place, Right::Write) {
            findings.problem(
                format!("{name} cannot write the decision log {}", log.display()),
                format!("give {name} access to {}, or move decision-log", obstacle.display()),
            );
        } else {
            findings.fine(format!("{name} can write the decision log {}", log.display()));
        }
    }

    /// The plugin runs only a program that nobody but root and the Slurm user can replace.
    pub fn check_program(&self, program: &Path, findings: &mut Findings) {
        let is_executable = program.metadata().is_ok_and(|file| file.mode() & 0o111 != 0);
        let obstacle = self.user.as_ref().and_then(|user| user.obstacle(program, Right::Enter));
        if let Some(obstacle) = obstacle.or((!is_executable).then(|| program.to_owned())) {
            let what = format!("the Slurm user cannot run {}", program.display());
            findings.problem(what, format!("chmod a+x {}", quoted(&obstacle)));
        }
        let open = self
            .user
            .as_ref()
            .and_then(|user| tailor_users::open_to_others(program, user.uid).ok()?);
        if let Some(part) = open {
            findings.problem(
                format!(
                    "others can change {}, so the plugin will not start `tailor sync`",
                    program.display()
                ),
                format!("chown root {0} && chmod go-w {0}", quoted(&part)),
            );
        }
    }

    pub fn check_rights(&self, path: &Path, findings: &mut Findings) {
        let Some(user) = &self.user else { return };
        let shown = path.display();
        if let Some(obstacle) = user.obstacle(path, Right::Read) {
            let right = if obstacle.is_dir() { 'x' } else { 'r' };
            let fix = format!("chmod a+{right} {}", quoted(&obstacle));
            findings.problem(format!("the Slurm user, {}, cannot read {shown}", user.name), fix);
        }
        if let Some((place, opening)) = user.opening(path) {
            let (who, command) = match opening {
                Opening::Owner(uid) => (format!("user {uid}"), "chown root"),
                Opening::Group(gid) => (format!("group {gid}"), "chmod g-w"),
                Opening::Everyone => ("anyone".to_owned(), "chmod go-w"),
            };
            findings.problem(
                format!("{who} can change {shown}"),
                format!("{command} {}", quoted(&place)),
            );
        }
    }
}

/// Gives the plugin the time that it needs to catch up with a change, and says whether it has.
pub fn soon(has_happened: impl Fn() -> bool) -> bool {
    const PATIENCE: Duration = Duration::from_secs(5);
    let start = Instant::now();
    while !has_happened() {
        if start.elapsed() > PATIENCE {
            return false;
        }
        thread::sleep(Duration::from_millis(100));
    }
    true
}

/// Whether this process may look at `path`, or would if that existed.
pub fn is_open_to_us(path: &Path) -> bool {
    match fs::File::open(path) {
        Ok(_) => true,
        Err(error) => {
            error.kind() == io::ErrorKind::NotFound && path.parent().is_some_and(Path::exists)
        }
    }
}

fn job_submit_plugins(settings: &SlurmConf) -> Vec<&str> {
    let names = settings.get("JobSubmitPlugins").into_iter().flat_map(|list| list.split(','));
    names
        .map(|name| name.trim_start_matches("job_submit/"))
        .filter(|name| !name.is_empty())
        .collect()
}

/// `path` as one word of a command to paste.
pub fn quoted(path: &Path) -> String {
    let text = path.to_string_lossy();
    shlex::try_quote(&text).map(Cow::into_owned).unwrap_or_default()
}
