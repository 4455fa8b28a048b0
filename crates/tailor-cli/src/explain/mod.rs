//! `tailor explain`: the policy as a Markdown page for the site's users.

mod hardware;
mod key;
mod markdown;
mod names;
mod phrases;
mod rules;
mod selectors;

use std::path::PathBuf;

use tailor_core::policy::Selector;
use tailor_core::vocabulary::LanguageChoice;
use tailor_core::{Language, Mode, say};

use crate::output::Output;
use crate::policy_file::{POLICY_HELP, PolicyFile};
use crate::status::{Result, Status};
use selectors::Place;

const EXAMPLES: &str = "\
Examples:
  tailor explain > job-rules.md
  tailor explain --language fr site.toml > regles.md";

/// Write the policy as a Markdown page for the site's users
///
/// The page shows the hardware, the share of each GPU type, and each rule in plain words. Rules in
/// audit mode or turned off are left out.
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// The language of the page [default: the policy's]
    #[arg(long)]
    language: Option<PageLanguage>,
    #[arg(help = POLICY_HELP, value_hint = clap::ValueHint::FilePath)]
    policy: Option<PathBuf>,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum PageLanguage {
    En,
    Fr,
}

pub fn run(args: &Args, out: &mut Output) -> Result<Status> {
    let policy = PolicyFile::find(args.policy.as_deref())?.parse()?;
    let language = match (args.language, policy.language) {
        (Some(PageLanguage::Fr), _) | (None, LanguageChoice::French) => Language::French,
        _ => Language::English,
    };
    let (shown, hidden): (Vec<_>, Vec<_>) =
        policy.rules.iter().partition(|rule| matches!(rule.mode, Mode::Enforce | Mode::Warn));

    let mut blocks = vec![introduction(language)];
    blocks.extend(hardware::sections(&policy, language));
    blocks.push(say!(language, "## Rules", "## Règles"));
    blocks.push(match shown.len() {
        0 => say!(language, "No rule is in force.", "Aucune règle n'est en vigueur."),
        _ => say!(
            language,
            "They apply in this order, each to the request as the earlier ones have left it.",
            "Elles s'appliquent dans cet ordre, chacune à la demande telle que les précédentes l'ont laissée.",
        ),
    });
    let exempt = policy.exempt.iter().map(|exempt| exemption(exempt, language));
    let rules =
        Vec::from_iter(exempt.chain(shown.iter().map(|rule| rules::section(rule, language))));
    blocks.extend(key::notes(&rules.concat(), language));
    blocks.extend(rules);
    writeln!(out, "{}", blocks.join("\n\n"));

    if !hidden.is_empty() {
        let ids: Vec<_> = hidden.iter().map(|rule| rule.id.as_str()).collect();
        writeln!(
            Output::stderr(),
            "tailor: left out, being in audit mode or off: {}",
            ids.join(", ")
        );
    }
    Ok(Status::Fine)
}

fn exemption(exempt: &Selector, language: Language) -> String {
    let jobs = selectors::predicates(exempt, Place::Unless, language);
    // Here a list follows a paragraph, and is not nested in another.
    let jobs = jobs.replace("\n  ", "\n").replacen('\n', "\n\n", 1);
    say!(
        language,
        "No rule applies to a job that{jobs}",
        "Aucune règle ne s'applique à un travail qui{jobs}"
    )
}

fn introduction(language: Language) -> String {
    say!(
        language,
        "# What happens to a job when you submit it\n\n\
         This cluster fits each request to its hardware. When it changes your request, refuses it or \
         has advice, you see a line that starts with `tailor:` and ends with the rule's name in \
         brackets.\n\n\
         - To see these lines without submitting, run `tailor check job.sh`.\n\
         - To hide notices and hints in sbatch, set `TAILOR_QUIET=1`. To hide only some, set it to the \
         names of their rules, separated by commas. Refusals are always shown.",
        "# Ce qui se passe quand vous soumettez un travail\n\n\
         Ce cluster ajuste chaque demande à son matériel. Quand il modifie votre demande, la refuse ou \
         vous donne un conseil, une ligne s'affiche : elle commence par `tailor:` et finit par le nom de \
         la règle entre crochets.\n\n\
         - Pour voir ces lignes sans rien soumettre, lancez `tailor check job.sh`.\n\
         - Pour masquer les avis et les conseils avec sbatch, définissez `TAILOR_QUIET=1`. Pour n'en \
         masquer que certains, donnez à cette variable les noms de leurs règles, séparés par des \
         virgules. Les refus s'affichent toujours.",
    )
}
