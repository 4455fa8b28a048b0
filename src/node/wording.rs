//! What the nodes say to users.

use tailor_core::NodeSentence::*;
use tailor_core::{Language, Memory, printable};

use super::mps::Failure;
use super::oom::Explanation;
use super::request::MemoryOption;
use super::summary::{Advice, Usage};

/// Stands where the controller's messages have a rule, under its plugstack argument's name.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Topic {
    Mps,
    Oom,
    Summary,
}

impl Topic {
    fn id(self) -> &'static str {
        match self {
            Self::Mps => "mps",
            Self::Oom => "oom",
            Self::Summary => "summary",
        }
    }
}

/// How one job is to be spoken to.
pub struct Voice {
    pub language: Language,
    quiet: String,
}

impl Voice {
    /// `language` is the site's choice, if it made one; `var` reads the job's environment.
    pub fn new(language: Option<Language>, var: impl Fn(&str) -> Option<String>) -> Self {
        let language = language.unwrap_or_else(|| Language::of_locale(&var));
        Self { language, quiet: var("TAILOR_QUIET").unwrap_or_default() }
    }

    /// A job that runs without the MPS that it asked for is told, however quiet.
    pub fn speaks_of(&self, topic: Topic) -> bool {
        let mut silenced = self.quiet.split([',', ' ']);
        topic == Topic::Mps || !silenced.any(|word| word == "1" || word == topic.id())
    }

    pub fn say(&self, topic: Topic, text: &str) {
        if self.speaks_of(topic) {
            crate::slurm::log::tell_user(&format!("tailor: {text} [{}]", topic.id()));
        }
    }
}

pub fn mps_failure(failure: &Failure, language: Language) -> String {
    let cause = language.say(match failure {
        Failure::ControllerSilent => ControllerSilent,
        Failure::NoGpu => NoGpuHere,
        Failure::SeveralSlices => SeveralSlices,
        Failure::SharedNode => SharedNode,
        Failure::Root => NeverAsRoot,
        Failure::NotInstalled(path) => NotInstalled { program: quoted(&path.to_string_lossy()) },
        Failure::Hung { seconds } => DaemonHung { seconds: *seconds },
        Failure::Error(words) => DaemonFailed { words: quoted(words) },
    });
    language.say(WithoutMps { cause })
}

/// Another program's words. Workflow managers would take `job 12` in them for Slurm's.
fn quoted(words: &str) -> String {
    let mut quoted = String::new();
    for c in printable(words).chars() {
        if c.is_ascii_digit() && quoted.trim_end().to_lowercase().ends_with("job") {
            quoted.push('#');
        }
        quoted.push(c);
    }
    quoted
}

pub fn oom(explanation: &Explanation, language: Language) -> String {
    let (place, remedy) = match *explanation {
        Explanation::Request { limit, option, next } => {
            let limit = match option {
                MemoryOption::PerNode(_) => Memory(limit).to_string(),
                _ => format!("{} ({option})", Memory(limit)),
            };
            (AtLimit { limit }, next.map_or(NodeHasNoMore, |next| Try { option: next.to_string() }))
        }
        Explanation::Step { limit, next } => {
            (AtStepLimit { limit: Memory(limit).to_string() }, TryStep { option: next.to_string() })
        }
        Explanation::Node => (OnWholeNode, UseLess),
    };
    language.say(OutOfMemory { place: language.say(place), remedy: language.say(remedy) })
}

/// At most three lines.
pub fn summary(usage: &Usage, advice: &Advice, language: Language) -> Vec<String> {
    let memory = usage.peak.map(|mib| {
        let peak = match mib {
            ..Memory::G => format!("{mib}M"),
            _ => decimal(mib as f64 / Memory::G as f64, language) + "G",
        };
        let Some(booked) = usage.memory else { return PeakMemory { peak } };
        let percent = mib as f64 / booked as f64 * 100.0;
        PeakMemoryOf { peak, booked: Memory(booked).to_string(), percent }
    });
    let cpu = usage.busy_cpus().map(|busy| {
        let percent = busy / f64::from(usage.cpus) * 100.0;
        CpusInUse { busy: decimal(busy, language), cpus: usage.cpus, percent }
    });
    let figures = memory.into_iter().chain(cpu).map(|figures| match usage.has_other_nodes {
        true => OnFirstNode { figures: language.say(figures) },
        false => figures,
    });
    let cpus = advice.cpus_per_task.map(|cpus| format!("--cpus-per-task={cpus}"));
    let options: Vec<_> =
        advice.memory.map(|option| option.to_string()).into_iter().chain(cpus).collect();
    let advice = (!options.is_empty()).then(|| TryNextTime { options: options.join(" ") });
    figures.chain(advice).map(|line| language.say(line)).collect()
}

fn decimal(value: f64, language: Language) -> String {
    format!("{value:.1}").replace('.', &language.say(DecimalMark))
}

#[cfg(test)]
mod tests {
    use std::time::Duration;

    use super::Language::{English, French};
    use super::MemoryOption::{PerCpu, PerNode};
    use super::*;

    fn voice(site: Option<Language>, variables: &[(&str, &str)]) -> Voice {
        Voice::new(site, |name| Some(variables.iter().find(|(key, _)| *key == name)?.1.into()))
    }

    #[test]
    fn the_language_is_the_sites_or_else_the_locales() {
        assert_eq!(voice(None, &[]).language, English);
        assert_eq!(voice(None, &[("LC_ALL", ""), ("LANG", "fr_CA.UTF-8")]).language, French);
        assert_eq!(voice(None, &[("LC_MESSAGES", "C"), ("LANG", "fr_FR")]).language, English);
        assert_eq!(voice(None, &[("LANG", "fry_NL")]).language, English);
        assert_eq!(voice(Some(French), &[("LANG", "en_US")]).language, French);
    }

    #[test]
    fn quiet_silences_everything_but_a_missing_daemon() {
        let heard = |quiet| {
            let voice = voice(None, &[("TAILOR_QUIET", quiet)]);
            [Topic::Mps, Topic::Oom, Topic::Summary].map(|topic| voice.speaks_of(topic))
        };
        assert_eq!(heard("0"), [true, true, true]);
        assert_eq!(heard("mig-memory, summary"), [true, true, false]);
        assert_eq!(heard("1"), [true, false, false]);
    }

    #[test]
    fn another_programs_words_stay_one_harmless_line() {
        assert_eq!(
            mps_failure(&Failure::Error("Job 12\n\x1b[2J%s".into()), French),
            "exécution sans MPS : son démon n'a pas démarré (Job #12 [2J%s)"
        );
    }

    #[test]
    fn a_kill_is_told_with_the_option_behind_its_limit() {
        let per_cpu = Explanation::Request { limit: 4096, option: PerCpu(1024), next: None };
        assert_eq!(
            oom(&per_cpu, English),
            "hint: the computer's RAM ran out at 4G (--mem-per-cpu=1G), and a program was killed; \
             this is not GPU memory; this node has no more, so use less or choose a larger node"
        );
    }

    #[test]
    fn the_summary_says_what_it_did_not_see() {
        let usage = Usage {
            elapsed: Duration::from_secs(100),
            peak: Some(1280),
            memory: Some(16 * 1024),
            cpu_time: Some(Duration::from_secs(90)),
            cpus: 8,
            has_other_nodes: false,
            succeeded: true,
        };
        let advice = Advice { memory: Some(PerNode(2048)), cpus_per_task: Some(1) };
        assert_eq!(
            summary(&usage, &advice, French),
            [
                "pic de mémoire : 1,2G sur 16G (8 %), cache de fichiers compris",
                "CPU utilisés : 0,9 sur 8 en moyenne (11 %)",
                "conseil : pour un calcul comme celui-ci, essayez --mem=2G --cpus-per-task=1",
            ]
        );
        let partial = Usage { memory: None, cpu_time: None, has_other_nodes: true, ..usage };
        assert_eq!(
            summary(&partial, &Advice::default(), English),
            ["peak memory: 1.2G, page cache included, on the first node only"]
        );
    }
}
