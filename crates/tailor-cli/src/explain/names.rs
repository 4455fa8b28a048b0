//! What a selector says of a job's names, as a predicate: "could run in the partition `gpu`".

use tailor_core::policy::{Pattern, Patterns};
use tailor_core::vocabulary::{Field, Name, Stance, Word};
use tailor_core::{Language, say};

use super::markdown::code;
use super::phrases::{all_of, filled, one_of};

/// A predicate that ends in the names wanted, and one that ends in those excepted.
type Forms = [&'static str; 2];

pub fn given(name: Name, given: bool, language: Language) -> String {
    let (english, french) = match (name, given) {
        (Name::Field(Field::Partition), true) => ("names a partition", "précise une partition"),
        (Name::Field(Field::Partition), false) => {
            ("names no partition", "ne précise pas de partition")
        }
        (Name::Field(Field::Reservation), true) => {
            ("names a reservation", "précise une réservation")
        }
        (Name::Field(Field::Reservation), false) => {
            ("names no reservation", "ne précise pas de réservation")
        }
        (Name::GpuType, true) => ("names the type of its GPUs", "précise le type de ses GPU"),
        (Name::GpuType, false) => {
            ("does not name the type of each GPU", "ne précise pas le type de chaque GPU")
        }
        (Name::Gres, true) => (
            "asks for a GPU or another generic resource",
            "demande un GPU ou une autre ressource générique",
        ),
        (Name::Gres, false) => (
            "asks for no GPU or other generic resource",
            "ne demande ni GPU ni autre ressource générique",
        ),
        (Name::Pool, true) => (
            "could run on a node type listed on this page",
            "peut s'exécuter sur un type de nœud décrit sur cette page",
        ),
        (Name::Pool, false) => (
            "suits no node type listed on this page",
            "ne correspond à aucun type de nœud décrit sur cette page",
        ),
        (Name::User | Name::Group, true) => ("has an owner", "a un propriétaire"),
        (Name::User | Name::Group, false) => ("has no owner", "n'a pas de propriétaire"),
        (Name::Runs, true) => {
            ("runs a command in its script", "lance une commande dans son script")
        }
        (Name::Runs, false) => ("runs nothing in its script", "ne lance rien dans son script"),
        (Name::Loads, true) => ("loads a module in its script", "charge un module dans son script"),
        (Name::Loads, false) => {
            ("loads no module in its script", "ne charge aucun module dans son script")
        }
        _ => return uses(name.key(), given, language),
    };
    language.pick(english, french).to_owned()
}

/// "uses `--exclusive`"
pub fn uses(option: &str, given: bool, language: Language) -> String {
    match given {
        true => say!(language, "uses `--{option}`", "utilise `--{option}`"),
        false => say!(language, "does not use `--{option}`", "n'utilise pas `--{option}`"),
    }
}

pub fn matches(name: Name, patterns: &Patterns, stance: Stance, language: Language) -> String {
    with_names(language.pick(english(name, stance), french(name, stance)), patterns, language)
}

/// For a job that names no partition, where [`matches`] would read as a contradiction.
pub fn default_partition(patterns: &Patterns, language: Language) -> String {
    let forms = language.pick(
        [
            "would go by default to the partition _",
            "would go by default to a partition other than _",
        ],
        ["irait par défaut dans la partition _", "irait par défaut dans une partition autre que _"],
    );
    with_names(forms, patterns, language)
}

fn with_names([wanted, other]: Forms, patterns: &Patterns, language: Language) -> String {
    let shown = |pattern: &Pattern| match pattern {
        Pattern::Fixed(glob) => code(glob.as_str()),
        Pattern::Template(template) => code(&filled(template, language)),
    };
    let include = one_of(patterns.include.iter().map(shown), language);
    let except = all_of(patterns.except.iter().map(shown), language);
    match (include.is_empty(), except.is_empty()) {
        (_, true) => wanted.replace('_', &include),
        (true, _) => other.replace('_', &except),
        _ => {
            wanted.replace('_', &include)
                + &say!(language, " (except {except})", " (sauf {except})")
        }
    }
}

fn english(name: Name, stance: Stance) -> Forms {
    match (name, stance) {
        (Name::Field(Field::Partition), Stance::May) => {
            ["could run in the partition _", "could run in a partition other than _"]
        }
        (Name::Field(Field::Partition), Stance::Must) => {
            ["can run only in the partition _", "can run only in partitions other than _"]
        }
        (Name::Pool, Stance::May) => ["could run on _ nodes", "could run on nodes other than _"],
        (Name::Pool, Stance::Must) => {
            ["can run only on _ nodes", "can run only on nodes other than _"]
        }
        (Name::Constraint, Stance::May) => {
            ["mentions the feature _", "mentions a feature other than _"]
        }
        (Name::Constraint, Stance::Must) => {
            ["requires the feature _", "requires a feature other than _"]
        }
        (Name::GpuType, Stance::May) => {
            ["asks for a GPU of type _", "asks for a GPU type other than _"]
        }
        (Name::GpuType, Stance::Must) => {
            ["asks only for GPUs of type _", "asks only for GPU types other than _"]
        }
        (Name::Field(Field::Qos), Stance::May) => ["names the QoS _", "names a QoS other than _"],
        (Name::Field(Field::Qos), Stance::Must) => {
            ["names the QoS _ and no other", "names a QoS, but not _"]
        }
        (Name::Field(Field::Reservation), Stance::May) => {
            ["names the reservation _", "names a reservation other than _"]
        }
        (Name::Field(Field::Reservation), Stance::Must) => {
            ["names the reservation _ and no other", "names a reservation, but not _"]
        }
        (Name::Field(Field::Account), _) => {
            ["names the account _", "names an account other than _"]
        }
        (Name::Field(Field::Wckey), _) => ["names the WCKey _", "names a WCKey other than _"],
        (Name::User, _) => ["belongs to the user _", "belongs to a user other than _"],
        (Name::Group, _) => ["belongs to a member of the group _", "belongs to someone outside _"],
        (Name::Gres, _) => ["asks for the resource _", "asks for a resource other than _"],
        (Name::Field(Field::Licenses), _) => {
            ["asks for the licence _", "asks for a licence other than _"]
        }
        (Name::Field(Field::Nodelist), _) => {
            ["asks for the node _", "asks for a node other than _"]
        }
        (Name::Field(Field::Exclude), _) => ["excludes the node _", "excludes a node other than _"],
        (Name::Field(Field::JobName), _) => ["is named _", "has a name other than _"],
        (Name::Field(Field::Comment) | Name::Field(Field::AdminComment), _) => {
            ["has the comment _", "has a comment other than _"]
        }
        (Name::Field(Field::Chdir), _) => {
            ["has the working directory _", "has a working directory other than _"]
        }
        (Name::Runs, _) => ["runs _ in its script", "runs a command other than _ in its script"],
        (Name::Loads, _) => {
            ["loads the module _ in its script", "loads a module other than _ in its script"]
        }
        (Name::Field(_), _) => ["writes to _", "writes to a file other than _"],
    }
}

fn french(name: Name, stance: Stance) -> Forms {
    match (name, stance) {
        (Name::Field(Field::Partition), Stance::May) => [
            "peut s'exécuter dans la partition _",
            "peut s'exécuter dans une partition autre que _",
        ],
        (Name::Field(Field::Partition), Stance::Must) => [
            "ne peut s'exécuter que dans la partition _",
            "ne peut s'exécuter que dans des partitions autres que _",
        ],
        (Name::Pool, Stance::May) => {
            ["peut s'exécuter sur des nœuds _", "peut s'exécuter sur des nœuds autres que _"]
        }
        (Name::Pool, Stance::Must) => [
            "ne peut s'exécuter que sur des nœuds _",
            "ne peut s'exécuter que sur des nœuds autres que _",
        ],
        (Name::Constraint, Stance::May) => {
            ["mentionne la contrainte _", "mentionne une contrainte autre que _"]
        }
        (Name::Constraint, Stance::Must) => {
            ["impose la contrainte _", "impose une contrainte autre que _"]
        }
        (Name::GpuType, Stance::May) => {
            ["demande un GPU de type _", "demande un type de GPU autre que _"]
        }
        (Name::GpuType, Stance::Must) => {
            ["ne demande que des GPU de type _", "ne demande que des types de GPU autres que _"]
        }
        (Name::Field(Field::Qos), Stance::May) => {
            ["indique la QoS _", "indique une QoS autre que _"]
        }
        (Name::Field(Field::Qos), Stance::Must) => {
            ["indique la QoS _ et aucune autre", "indique une QoS, à l'exclusion de _"]
        }
        (Name::Field(Field::Reservation), Stance::May) => {
            ["indique la réservation _", "indique une réservation autre que _"]
        }
        (Name::Field(Field::Reservation), Stance::Must) => [
            "indique la réservation _ et aucune autre",
            "indique une réservation, à l'exclusion de _",
        ],
        (Name::Field(Field::Account), _) => {
            ["indique le compte _", "indique un compte autre que _"]
        }
        (Name::Field(Field::Wckey), _) => ["indique la WCKey _", "indique une WCKey autre que _"],
        (Name::User, _) => {
            ["appartient à l'utilisateur _", "appartient à un utilisateur autre que _"]
        }
        (Name::Group, _) => {
            ["appartient à un membre du groupe _", "appartient à une personne extérieure à _"]
        }
        (Name::Gres, _) => ["demande la ressource _", "demande une ressource autre que _"],
        (Name::Field(Field::Licenses), _) => {
            ["demande la licence _", "demande une licence autre que _"]
        }
        (Name::Field(Field::Nodelist), _) => ["demande le nœud _", "demande un nœud autre que _"],
        (Name::Field(Field::Exclude), _) => ["exclut le nœud _", "exclut un nœud autre que _"],
        (Name::Field(Field::JobName), _) => ["porte le nom _", "porte un nom autre que _"],
        (Name::Field(Field::Comment) | Name::Field(Field::AdminComment), _) => {
            ["porte le commentaire _", "porte un commentaire autre que _"]
        }
        (Name::Field(Field::Chdir), _) => {
            ["a pour répertoire de travail _", "a un répertoire de travail autre que _"]
        }
        (Name::Runs, _) => {
            ["lance dans son script _", "lance dans son script une commande autre que _"]
        }
        (Name::Loads, _) => {
            ["charge dans son script le module _", "charge dans son script un module autre que _"]
        }
        (Name::Field(_), _) => ["écrit dans _", "écrit dans un fichier autre que _"],
    }
}
