//! `tailor check`: what the cluster would do with a job.

mod fix;
mod judge;
mod logs;

use std::path::{Path, PathBuf};
use std::{env, fs};

use clap::builder::{PossibleValuesParser, TypedValueParser};
use tailor_clients::{Environment, Invocation, NEWEST_RELEASE, Program, Remark, Submission};
use tailor_core::{
    Answer, Change, Identity, Language, Level, Policy, ScriptSentence, Verdict, printable,
};
use tailor_users::{group_names, own_uid, uid_of, user_name};

use crate::cluster_file::ClusterArg;
use crate::in_force;
use crate::output::{self, Output};
use crate::policy_file::{PolicyArg, PolicyFile};
use crate::release;
use crate::slurm_conf::{self, SlurmConf};
use crate::source::{self, Source};
use crate::status::{Error, Result, Status};
pub use judge::{Origin, judge, merge, now};

const EXAMPLES: &str = "\
Examples:
  tailor check job.sh                             What this cluster would do with the job
  tailor check job.sh -- -C a100 --time=2:00:00   The same with options for sbatch
  tailor check --as srun -- --gres=gpu:3g.20gb:1  An interactive request
  tailor check --policy new.toml -v job.sh        Why each rule of a draft applies or not
  tailor check --fix job.sh > fixed.sh            The script with corrected directives";

/// Show what the cluster would do with a job, without submitting it
///
/// Under the cluster's own policy it asks Slurm about the cluster, if the plugin does.
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    #[command(flatten)]
    policy: PolicyArg,
    #[command(flatten)]
    cluster: ClusterArg,
    /// Print the verdict, the changes and the messages as JSON
    #[arg(long)]
    json: bool,
    /// The command that submits the job
    #[arg(long = "as", value_name = "COMMAND", value_parser = program(), default_value = "sbatch")]
    program: Program,
    /// Who submits it [default: you]
    #[arg(long, value_hint = clap::ValueHint::Username)]
    user: Option<String>,
    /// Print the script with corrected #SBATCH lines
    #[arg(long, conflicts_with = "json")]
    fix: bool,
    /// Say why each rule did or did not apply
    #[arg(short, long)]
    verbose: bool,
    /// The batch script, or `-` for standard input
    #[arg(value_hint = clap::ValueHint::FilePath, required_unless_present = "options")]
    script: Option<PathBuf>,
    /// Options for sbatch, srun or salloc
    #[arg(last = true)]
    options: Vec<String>,
}

fn program() -> impl TypedValueParser<Value = Program> {
    PossibleValuesParser::new(Program::ALL.map(Program::name))
        .try_map(|name| Program::named(&name).ok_or("no such command"))
}

pub fn run(args: &Args, out: &mut Output) -> Result<Status> {
    // A machine that is no part of a cluster is taken to have the newest release.
    let conf = slurm_conf::find().and_then(|path| SlurmConf::of_file(&path).ok());
    let release = conf.as_ref().and_then(|_| release::of_clients()).unwrap_or(NEWEST_RELEASE);
    let conf = conf.unwrap_or_default();
    let gres_types: Option<Vec<_>> =
        conf.get("GresTypes").map(|names| names.split(',').map(str::to_owned).collect());
    let env: Environment = env::vars_os()
        .map(|(name, value)| (name.to_string_lossy().into(), value.to_string_lossy().into()))
        .collect();
    let cwd = env::current_dir().unwrap_or_else(|_| "/".into());
    let cwd = cwd.to_string_lossy();
    let host = nix::unistd::gethostname().unwrap_or_default();
    let is_own_policy = args.policy.policy.is_none();
    let invocation = Invocation {
        env: &env,
        cwd: &cwd,
        // Slurm keeps the short name.
        host: host.to_str().and_then(|name| name.split('.').next()),
        release,
        // Another site's policy comes with that site's resources.
        gres_types: gres_types.as_deref().filter(|_| is_own_policy),
        read_file: |path| fs::read_to_string(path).ok(),
        ..Invocation::new(args.program, &args.options)
    };
    let path = script_path(args, &invocation)?;
    let policy = if is_own_policy { own_policy(args.program)? } else { args.policy.load()? };
    let script = path.map(Source::read).transpose()?;
    let path = path.filter(|path| !source::is_stdin(path)).map(Path::to_string_lossy);
    let invocation = Invocation {
        script: script.as_ref().map(|script| script.bytes.as_slice()),
        script_path: path.as_deref(),
        ..invocation
    };

    let user = || args.user.clone().or_else(|| user_name(own_uid()).ok()?).unwrap_or_default();
    let inventory = args.cluster.load_for_job(is_own_policy.then_some(&policy), user)?;
    let is_default_known = inventory.as_ref().is_some_and(|it| it.default_partition().is_some());
    // Users hear only of their own jobs.
    let may_hear =
        || own_uid() == 0 || args.user.as_deref().is_none_or(|it| uid_of(it) == Some(own_uid()));
    let reads_past = inventory.is_some() && policy.reads_past() && may_hear();
    let past = reads_past.then(|| args.cluster.load_past(user())).flatten();
    let policy = policy.on(inventory);
    let default_partition = conf
        .default_partition()
        .map(str::to_owned)
        .filter(|_| !is_default_known)
        .filter(|_| is_own_policy || policy.default_partition.is_none());
    let owner = policy.needs_names().then(|| owner(args.user.as_deref()));
    let origin = Origin { default_partition, owner: owner.unwrap_or_default(), time: now(), past };
    let script_name = script.as_ref().map_or("", |script| &script.name);
    let check = Check { args, policy: &policy, invocation, origin, script_name };
    Ok(Status::finding_if(check.report(out) == Verdict::Rejected))
}

/// The policy in force. A mistake in tailor.toml is not the user's, and does not stop the check.
fn own_policy(program: Program) -> Result<Policy> {
    let installed = PolicyFile::find(None)?;
    in_force::policy(&installed).map(Ok).unwrap_or_else(|| {
        let asker = if program == Program::Sbatch { "sbatch" } else { "srun" };
        let rest =
            format!("so no rule is tried here, and `{asker} --test-only` shows what they do");
        in_force::warn(&installed, &rest);
        Policy::parse(b"version = 1").or_else(|_| installed.parse())
    })
}

/// The name and groups of `user`, or else of whoever runs this.
pub fn owner(user: Option<&str>) -> Identity {
    let uid = user.map_or(Some(own_uid()), uid_of);
    let user = uid.and_then(|uid| user_name(uid).ok()?).or(user.map(str::to_owned));
    let groups = uid.and_then(|uid| group_names(uid).ok()?);
    if let (Some(user), None) = (user.as_deref().map(printable), &groups) {
        output::warn(format!("the groups of `{user}` cannot be looked up on this machine"));
    }
    Identity { user, groups }
}

/// The script, which may also come after the options as it does for sbatch.
fn script_path<'a>(args: &'a Args, invocation: &Invocation<'a>) -> Result<Option<&'a Path>> {
    let program = args.program.name();
    let path = match (args.script.as_deref(), invocation.operand()) {
        (None, _) if args.program != Program::Sbatch => None,
        (Some(_), _) if args.program != Program::Sbatch => {
            return Err(Error::new(format!("{program} takes no batch script"))
                .help(format!("put its options after `--`: tailor check --as {program} -- -n 4")));
        }
        (Some(_), Some(word)) => {
            return Err(Error::new(format!("`{}` is not an option of sbatch", printable(word)))
                .help("join an optional value to its option, as in --exclusive=user"));
        }
        (script, operand) => script.or(operand.map(Path::new)),
    };
    if args.fix && path.is_none() {
        return Err(Error::new("--fix needs a script"));
    }
    if args.cluster.path().is_some_and(|cluster| source::is_stdin(cluster))
        && path.into_iter().chain(args.policy.policy.as_deref()).any(source::is_stdin)
    {
        return Err(Error::new("standard input can be read only once, and `-` is named twice"));
    }
    if path.is_some_and(source::is_stdin)
        && args.policy.policy.as_deref().is_some_and(source::is_stdin)
    {
        return Err(Error::new("the policy and the script cannot both come on standard input"));
    }
    Ok(path)
}

/// A job, with all that is needed to judge it.
struct Check<'a> {
    args: &'a Args,
    policy: &'a Policy,
    invocation: Invocation<'a>,
    origin: Origin,
    script_name: &'a str,
}

impl Check<'_> {
    fn report(&self, out: &mut Output) -> Verdict {
        let mut err = Output::stderr();
        let submission = self.invocation.submit();
        let answers = submission.as_ref().map(|job| judge(self.policy, job, &self.origin));
        let mut answer = merge(answers.clone().unwrap_or_default());
        if submission.is_err() {
            answer.verdict = Verdict::Rejected;
        }

        // The clients print a refusal as an error, with any notice on an earlier component.
        let is_hidden = submission.as_ref().is_ok_and(|submission| submission.is_quiet)
            && answer.verdict != Verdict::Rejected;
        let told = answer.messages.iter().filter(|_| self.args.json || !is_hidden);
        let told = Vec::from_iter(told.flat_map(|it| &it.ignored_lines).map(|&line| line as usize));
        self.write_remarks(submission.as_ref().ok(), &told, &mut err);
        if let Err(refusal) = &submission {
            let (error, program) = (err.paint(output::ERROR, "error"), self.args.program.name());
            let place = self.place(refusal);
            writeln!(err, "{place}: {error}: {program} would refuse this: {}", refusal.message);
        }

        // Standard output holds one thing only: the lines, the JSON or the script.
        let lines = if self.args.json || self.args.fix { &mut err } else { &mut *out };
        if let (true, Ok(submission)) = (self.args.verbose, &submission) {
            self.write_traces(submission, lines);
        }
        if self.args.json {
            out.json(&answer);
        } else if !is_hidden {
            write_messages(&answer, lines);
        }
        if self.args.fix {
            let answers = answers.ok().filter(|_| answer.verdict != Verdict::Rejected);
            out.bytes(&self.fixed_script(&answers.unwrap_or_default()));
        }
        answer.verdict
    }

    /// What only this command can see, but for the lines of which a hint has `told`.
    fn write_remarks(&self, submission: Option<&Submission>, told: &[usize], err: &mut Output) {
        let language = (self.policy.language.fixed())
            .unwrap_or_else(|| Language::of_locale(|name| self.invocation.env.get(name)));
        let mut remarks = tailor_clients::remarks(&self.invocation, language);
        remarks.retain(|remark| remark.line.is_none_or(|line| !told.contains(&line)));
        let is_own_batch_job = self.args.program == Program::Sbatch && self.args.user.is_none();
        let job = submission.and_then(|job| job.components.first()).filter(|_| is_own_batch_job);
        let log =
            job.and_then(|job| logs::obstacle(&job.fields, self.invocation.release, language));
        remarks.extend(log.map(|message| Remark { line: None, message }));

        let label = &err.paint(output::WARNING, language.say(ScriptSentence::WarningLabel));
        for remark in &remarks {
            let (place, remark) = (&self.place(remark), &remark.message);
            writeln!(err, "{}", language.say(ScriptSentence::Warning { place, label, remark }));
        }
    }

    fn place(&self, remark: &Remark) -> String {
        remark
            .line
            .map_or_else(|| "tailor".to_owned(), |line| format!("{}:{line}", self.script_name))
    }

    fn write_traces(&self, submission: &Submission, out: &mut Output) {
        let traces = judge::traces(self.policy, submission, &self.origin);
        let width = traces.iter().map(|trace| trace.rule.chars().count()).max().unwrap_or(0);
        for trace in traces {
            let rule = out.paint(output::HEADING, format!("{:width$}", trace.rule));
            writeln!(out, "{rule}  {}", trace.why);
        }
    }

    /// The script with the corrections that directives can make. The others get a warning.
    fn fixed_script(&self, answers: &[Answer]) -> Vec<u8> {
        let script = self.invocation.script.unwrap_or_default();
        if answers.iter().all(|answer| answer.changes.is_empty()) {
            return script.to_vec();
        }
        let fixed = fix::corrected(script, self.invocation.release, answers);
        let again = match (Invocation { script: Some(&fixed), ..self.invocation }).submit() {
            Ok(submission) => merge(judge(self.policy, &submission, &self.origin)),
            Err(refusal) => {
                let why = refusal.message;
                output::warn(format!("the script is unchanged, since with the corrections {why}"));
                return script.to_vec();
            }
        };
        let made = || answers.iter().flat_map(|answer| &answer.changes);
        let left = again.changes.iter().filter(|new| made().any(|old| old.option == new.option));
        for flag in left.filter_map(Change::flag) {
            output::warn(format!(
                "{} is left to the controller, as no #SBATCH line can set it here",
                printable(&flag)
            ));
        }
        fixed
    }
}

fn write_messages(answer: &Answer, out: &mut Output) {
    for message in &answer.messages {
        match message.level {
            Level::Error => writeln!(out, "{}", out.paint(output::ERROR, &message.text)),
            Level::Change | Level::Hint => writeln!(out, "{}", message.text),
        }
    }
}
