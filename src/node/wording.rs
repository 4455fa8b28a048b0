//! What the nodes say to users, in English and French.

use tailor_core::{Language, Memory, printable, say};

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
    let cause = match failure {
        Failure::ControllerSilent => {
            say!(
                language,
                "the Slurm controller did not answer",
                "le contrôleur Slurm n'a pas répondu"
            )
        }
        Failure::NoGpu => {
            say!(language, "no GPU is allocated on this node", "aucun GPU n'est alloué sur ce nœud")
        }
        Failure::Root => {
            say!(
                language,
                "its daemon is never run as root",
                "son démon n'est jamais lancé en tant que root"
            )
        }
        Failure::NotInstalled(program) => {
            let program = quoted(&program.to_string_lossy());
            say!(
                language,
                "{program} is not installed on this node",
                "{program} n'est pas installé sur ce nœud"
            )
        }
        Failure::Hung { seconds } => {
            say!(
                language,
                "its daemon did not start within {seconds} s",
                "son démon n'a pas démarré en {seconds} s"
            )
        }
        Failure::Error(words) => {
            let words = quoted(words);
            say!(
                language,
                "its daemon did not start ({words})",
                "son démon n'a pas démarré ({words})"
            )
        }
    };
    say!(language, "running without MPS: {cause}", "exécution sans MPS : {cause}")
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
            let remedy = match next {
                Some(next) => say!(language, "try {next}", "essayez {next}"),
                None => say!(
                    language,
                    "this node has no more, so use less or choose a larger node",
                    "ce nœud n'en a pas davantage : consommez moins ou choisissez un nœud plus grand"
                ),
            };
            (say!(language, "at {limit}", "à {limit}"), remedy)
        }
        Explanation::Step { limit, next } => {
            let limit = Memory(limit);
            (
                say!(
                    language,
                    "at {limit}, the step's own limit",
                    "à {limit}, la limite propre à l'étape"
                ),
                say!(language, "try srun {next}", "essayez srun {next}"),
            )
        }
        Explanation::Node => (
            say!(language, "on the whole node", "sur l'ensemble du nœud"),
            say!(
                language,
                "use less, or tell the administrators if you stayed within your request",
                "consommez moins, ou prévenez les administrateurs si vous n'avez pas dépassé votre demande"
            ),
        ),
    };
    say!(
        language,
        "hint: node RAM ran out {place}, and the kernel killed a process; this is not GPU memory; {remedy}",
        "conseil : la RAM du nœud s'est épuisée {place}, et le noyau a tué un processus ; la mémoire du GPU n'est pas en cause ; {remedy}"
    )
}

/// At most three lines.
pub fn summary(usage: &Usage, advice: &Advice, language: Language) -> Vec<String> {
    let scope = if usage.has_other_nodes {
        say!(language, ", on the first node only", ", sur le premier nœud seulement")
    } else {
        String::new()
    };
    let memory = usage.peak.map(|peak| {
        let share = usage.memory.map_or_else(String::new, |booked| {
            let percent = percent(peak as f64 / booked as f64, language);
            let booked = Memory(booked);
            say!(language, " of {booked} ({percent})", " sur {booked} ({percent})")
        });
        let peak = match peak {
            ..Memory::G => format!("{peak}M"),
            _ => decimal(peak as f64 / Memory::G as f64, language) + "G",
        };
        say!(
            language,
            "peak memory: {peak}{share}, page cache included{scope}",
            "pic de mémoire : {peak}{share}, cache de fichiers compris{scope}"
        )
    });
    let cpu = usage.busy_cpus().map(|busy| {
        let cpus = usage.cpus;
        let (busy, percent) = (decimal(busy, language), percent(busy / f64::from(cpus), language));
        say!(
            language,
            "CPUs in use: {busy} of {cpus} on average ({percent}){scope}",
            "CPU utilisés : {busy} sur {cpus} en moyenne ({percent}){scope}"
        )
    });
    let cpus = advice.cpus_per_task.map(|cpus| format!("--cpus-per-task={cpus}"));
    let options: Vec<_> =
        advice.memory.map(|option| option.to_string()).into_iter().chain(cpus).collect();
    let advice = Some(options.join(" ")).filter(|options| !options.is_empty()).map(|options| {
        say!(
            language,
            "hint: for a run like this one, try {options}",
            "conseil : pour un calcul comme celui-ci, essayez {options}"
        )
    });
    [memory, cpu, advice].into_iter().flatten().collect()
}

fn decimal(value: f64, language: Language) -> String {
    format!("{value:.1}").replace('.', language.pick(".", ","))
}

fn percent(fraction: f64, language: Language) -> String {
    let percent = fraction * 100.0;
    say!(language, "{percent:.0}%", "{percent:.0} %")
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
            "hint: node RAM ran out at 4G (--mem-per-cpu=1G), and the kernel killed a process; \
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
