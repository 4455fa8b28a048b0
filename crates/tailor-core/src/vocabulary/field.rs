//! The plain options: each is one field of the request, and means the same whatever the others say.
//!
//! A row of the table is all that the loader, the engine, the write-back, the guard on updates and
//! the messages know of such an option.

use std::fmt;

use super::{JobFields, Unit, Word, mail};
use crate::base::hosts::host_count;
use crate::base::language::Language;
use crate::base::units::BadSpelling;

/// The type of a plain option.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Kind {
    /// Names between which the scheduler chooses.
    Alternatives,
    /// Licences, with their counts.
    Licenses,
    /// A host list.
    Hosts,
    /// Any text. A blank in it, as in a path, would change its meaning.
    Text,
    /// Text for people to read, in which an unknown placeholder may be left blank.
    Label,
    /// `--key` or `--no-key`.
    Switch,
    /// Events to send mail on.
    Events,
    /// A whole number.
    Number(Unit),
}

/// The requests in which Slurm heeds an option.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Reach {
    Everywhere,
    FirstComponent,
    BatchJob,
    /// The first component of a batch job.
    BatchScript,
}

/// All that there is to know of a plain option.
pub struct About {
    /// Its type.
    pub kind: Kind,
    /// Its key in `scontrol update`, or nothing if it has none.
    pub scontrol: &'static str,
    /// Slurm fills it in after the plugin has run, so it is unknown if it is not given.
    pub has_default: bool,
    /// Whether sbatch has it.
    pub is_for_users: bool,
    pub(crate) is_fact: bool,
    pub(crate) is_option: bool,
    pub(crate) ignores_case: bool,
    pub(crate) reach: Reach,
}

const USUAL: About = About {
    kind: Kind::Text,
    scontrol: "",
    has_default: false,
    is_for_users: true,
    is_fact: true,
    is_option: true,
    ignores_case: false,
    reach: Reach::Everywhere,
};

type Phrase = &'static str;

/// How one language speaks of a plain option.
#[derive(Default)]
pub(crate) struct Names {
    pub the: Phrase,
    pub a: Phrase,
    /// What a job does that has one of the values that follow, or another.
    pub has: Phrase,
    pub has_other: Phrase,
    /// What stands for its placeholder on the `explain` page.
    pub placeholder: Phrase,
    /// What a job does that gives a switch neither way. A switch has nothing else.
    pub unsaid: Phrase,
    /// What follows a figure. A number has nothing else.
    pub counted: Phrase,
}

fn named(the: Phrase, a: Phrase, has: Phrase, has_other: Phrase, placeholder: Phrase) -> Names {
    Names { the, a, has, has_other, placeholder, ..Names::default() }
}

fn counted(counted: Phrase) -> Names {
    Names { counted, ..Names::default() }
}

macro_rules! fields {
    ($($variant:ident = $key:literal in $field:ident: $meaning:literal {
        $($column:ident: $value:expr),*; $($language:ident: $names:expr,)*
    })*) => {
        words! {
            /// A plain option.
            Field { $($variant = $key: $meaning,)* }
        }

        impl Field {
            pub(crate) const COUNT: usize = [$($key),*].len();

            /// Its row of the table.
            pub fn about(self) -> &'static About {
                use {Kind::*, Reach::*};
                match self { $(Self::$variant => &const { About { $($column: $value,)* ..USUAL } },)* }
            }

            pub(crate) fn names(self, language: Language) -> Names {
                match (self, language) { $($((Self::$variant, Language::$language) => $names,)*)* }
            }

            /// Its value in a request.
            pub fn get(self, job: &JobFields) -> Option<Value> {
                match self { $(Self::$variant => job.$field.to_owned().map(Value::from),)* }
            }

            /// Gives it a value of its own type, or none.
            pub fn set(self, job: &mut JobFields, value: Option<Value>) {
                match self { $(Self::$variant => job.$field = value.and_then(Value::into),)* }
            }
        }
    };
}

fields! {
    Partition = "partition" in partition: "The partitions asked for, or else the default one" {
        kind: Alternatives, scontrol: "Partition", has_default: true;
        English: named("the partition", "a partition", "could run in the partition", "could run in a partition other than", "partition"),
        French: named("la partition", "une partition", "peut s'exécuter dans la partition", "peut s'exécuter dans une partition autre que", "partition"),
    }
    Qos = "qos" in qos: "The quality of service" {
        kind: Alternatives, scontrol: "QOS", has_default: true, ignores_case: true;
        English: named("the QoS", "a QoS", "names the QoS", "names a QoS other than", "qos"),
        French: named("la QoS", "une QoS", "indique la QoS", "indique une QoS autre que", "qos"),
    }
    Account = "account" in account: "The account" {
        kind: Alternatives, scontrol: "Account", has_default: true, ignores_case: true;
        English: named("the account", "an account", "names the account", "names an account other than", "account"),
        French: named("le compte", "un compte", "indique le compte", "indique un compte autre que", "compte"),
    }
    Licenses = "licenses" in licenses: "Each licence" {
        kind: Licenses, scontrol: "Licenses", reach: FirstComponent;
        English: named("the licence", "a licence", "asks for the licence", "asks for a licence other than", "licenses"),
        French: named("la licence", "une licence", "demande la licence", "demande une licence autre que", "licenses"),
    }
    Reservation = "reservation" in reservation: "The reservation" {
        kind: Alternatives, scontrol: "ReservationName";
        English: named("the reservation", "a reservation", "names the reservation", "names a reservation other than", "reservation"),
        French: named("la réservation", "une réservation", "indique la réservation", "indique une réservation autre que", "réservation"),
    }
    Nodelist = "nodelist" in req_nodes: "Each node asked for by name" {
        kind: Hosts, scontrol: "ReqNodeList";
        English: named("the named node", "a named node", "asks for the node", "asks for a node other than", "nodelist"),
        French: named("le nœud nommé", "un nœud nommé", "demande le nœud", "demande un nœud autre que", "nodelist"),
    }
    Exclude = "exclude" in exc_nodes: "Each node excluded" {
        kind: Hosts, scontrol: "ExcNodeList";
        English: named("the excluded node", "an excluded node", "excludes the node", "excludes a node other than", "exclude"),
        French: named("le nœud exclu", "un nœud exclu", "exclut le nœud", "exclut un nœud autre que", "exclude"),
    }
    JobName = "job-name" in name: "The job's name" {
        kind: Label, scontrol: "JobName";
        English: named("the name", "a name", "is named", "has a name other than", "job name"),
        French: named("le nom", "un nom", "porte le nom", "porte un nom autre que", "nom du travail"),
    }
    Comment = "comment" in comment: "The user's comment" {
        kind: Label, scontrol: "Comment";
        English: named("the comment", "a comment", "has the comment", "has a comment other than", "comment"),
        French: named("le commentaire", "un commentaire", "porte le commentaire", "porte un commentaire autre que", "commentaire"),
    }
    Wckey = "wckey" in wckey: "The workload characterization key" {
        kind: Text, scontrol: "WCKey", has_default: true, ignores_case: true;
        English: named("the WCKey", "a WCKey", "names the WCKey", "names a WCKey other than", "wckey"),
        French: named("la WCKey", "une WCKey", "indique la WCKey", "indique une WCKey autre que", "wckey"),
    }
    Chdir = "chdir" in work_dir: "The working directory" {
        kind: Text, scontrol: "WorkDir", reach: FirstComponent;
        English: named("the working directory", "a working directory", "has the working directory", "has a working directory other than", "directory"),
        French: named("le répertoire de travail", "un répertoire de travail", "a pour répertoire de travail", "a un répertoire de travail autre que", "répertoire"),
    }
    Output = "output" in std_out: "The file for a batch job's standard output" {
        kind: Text, scontrol: "StdOut", reach: BatchScript;
        English: named("the output file", "an output file", "writes its output to", "writes its output to a file other than", "output"),
        French: named("le fichier de sortie", "un fichier de sortie", "écrit sa sortie dans", "écrit sa sortie dans un fichier autre que", "output"),
    }
    Error = "error" in std_err: "The file for a batch job's standard error" {
        kind: Text, scontrol: "StdErr", reach: BatchScript;
        English: named("the error file", "an error file", "writes its errors to", "writes its errors to a file other than", "error"),
        French: named("le fichier d'erreurs", "un fichier d'erreurs", "écrit ses erreurs dans", "écrit ses erreurs dans un fichier autre que", "error"),
    }
    AdminComment = "admin-comment" in admin_comment: "The comment that only administrators can write" {
        kind: Label, scontrol: "AdminComment", is_fact: false, is_for_users: false;
        English: named("the comment", "a comment", "has the comment", "has a comment other than", "comment"),
        French: named("le commentaire", "un commentaire", "porte le commentaire", "porte un commentaire autre que", "commentaire"),
    }
    Requeue = "requeue" in requeue: "The job may be requeued" {
        kind: Switch, scontrol: "Requeue", has_default: true, reach: BatchJob;
        English: Names { unsaid: "leaves requeueing to Slurm", ..Names::default() },
        French: Names { unsaid: "laisse Slurm décider de la remise en file", ..Names::default() },
    }
    Nice = "nice" in nice: "The nice value" {
        kind: Number(Unit::Signed), scontrol: "Nice";
        English: counted("of nice value"),
        French: counted("de valeur nice"),
    }
    Tmp = "tmp" in pn_min_tmp_disk: "Temporary disk space on each node" {
        kind: Number(Unit::Memory), scontrol: "MinTmpDiskNode";
        English: counted("of temporary disk per node"),
        French: counted("de disque temporaire par nœud"),
    }
    CoresPerSocket = "cores-per-socket" in cores_per_socket: "The fewest cores that each socket must have" {
        kind: Number(Unit::Count), scontrol: "ReqCores", has_default: true;
        English: counted("cores per socket"),
        French: counted("cœurs par socket"),
    }
    Dependency = "dependency" in dependency: "The jobs that it waits for" {
        kind: Text, scontrol: "Dependency", reach: FirstComponent;
        English: named("the dependency", "a dependency", "has the dependency", "has a dependency other than", "dependency"),
        French: named("la dépendance", "une dépendance", "a la dépendance", "a une dépendance autre que", "dépendance"),
    }
    MailUser = "mail-user" in mail_user: "The address for mail about the job" {
        kind: Text, scontrol: "MailUser";
        English: named("the mail address", "a mail address", "sends mail to", "sends mail to an address other than", "mail address"),
        French: named("l'adresse de courriel", "une adresse de courriel", "envoie ses courriels à", "envoie ses courriels à une adresse autre que", "adresse de courriel"),
    }
    MailType = "mail-type" in mail_type: "Each event that mail is sent on" {
        kind: Events, scontrol: "MailType", ignores_case: true;
        English: named("mail on", "mail on an event", "asks for mail on", "asks for mail on an event other than", "mail-type"),
        French: named("un courriel pour l'événement", "un courriel pour un événement", "demande un courriel pour l'événement", "demande un courriel pour un événement autre que", "mail-type"),
    }
    Switches = "switches" in req_switch: "The most leaf switches that the job's nodes should span" {
        kind: Number(Unit::Count), scontrol: "Switches";
        English: counted("switches"),
        French: counted("commutateurs"),
    }
    // Steps take theirs from the client, so no correction would hold.
    Network = "network" in network: "The text of --network" {
        kind: Text, scontrol: "", is_option: false;
        English: named("the network option", "a network option", "has the network option", "has a network option other than", "network"),
        French: named("l'option réseau", "une option réseau", "a l'option réseau", "a une option réseau autre que", "réseau"),
    }
    SubmitHost = "submit-host" in alloc_node: "The machine that the job was submitted from" {
        kind: Text, scontrol: "", has_default: true, is_for_users: false, is_option: false;
        English: named("a submission from", "a submission from a machine", "is submitted from", "is submitted from a machine other than", "submit host"),
        French: named("une soumission depuis", "une soumission depuis une machine", "est soumis depuis", "est soumis depuis une machine autre que", "machine de soumission"),
    }
}

impl Field {
    /// Whether its value is text, which makes it a [`Name`](super::Name).
    pub fn is_text(self) -> bool {
        !matches!(self.about().kind, Kind::Switch | Kind::Number(_))
    }

    /// What it is counted in, if it is a number.
    pub fn unit(self) -> Option<Unit> {
        if let Kind::Number(unit) = self.about().kind { Some(unit) } else { None }
    }

    /// Whether it is a number, which makes it an [`Amount`](super::Amount).
    pub fn is_number(self) -> bool {
        self.unit().is_some()
    }

    /// A text as the controller will hold it.
    pub fn normalized(self, text: String) -> String {
        let events = (self.about().kind == Kind::Events).then(|| mail::bits(&text));
        events.flatten().map_or(text, mail::list)
    }

    /// Whether it is on or off, which makes it a [`Flag`](super::Flag).
    pub fn is_switch(self) -> bool {
        self.about().kind == Kind::Switch
    }

    /// Whether its field is wide enough for `value`.
    pub(crate) fn holds(self, value: &Value) -> bool {
        let mut job = JobFields::default();
        self.set(&mut job, Some(value.clone()));
        self.get(&job).is_some()
    }

    /// Whether `text` is a possible value.
    pub(crate) fn check(self, text: &str) -> Result<(), BadSpelling> {
        let is_bad_list = || self.about().kind == Kind::Hosts && host_count(text).is_err();
        let is_no_event = || {
            self.about().kind == Kind::Events
                && text.split(',').any(|one| mail::bits(one).is_none())
        };
        if text.contains('\0') || is_bad_list() || is_no_event() {
            Err(BadSpelling)
        } else {
            Ok(())
        }
    }
}

macro_rules! values {
    ($($variant:ident($type:ty)),*) => {
        /// The value of a plain option.
        #[derive(Debug, Clone, PartialEq, Eq)]
        #[expect(missing_docs, reason = "each is the type that it holds")]
        pub enum Value { $($variant($type)),* }

        impl fmt::Display for Value {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                match self { $(Self::$variant(value) => value.fmt(f)),* }
            }
        }

        $(impl From<$type> for Value {
            fn from(value: $type) -> Self { Self::$variant(value) }
        }

        impl From<Value> for Option<$type> {
            fn from(value: Value) -> Self {
                if let Value::$variant(value) = value { Some(value) } else { None }
            }
        })*
    };
}

values!(Text(String), Switch(bool), Number(i64));

macro_rules! narrow_numbers {
    ($($type:ty),*) => {$(
        impl From<$type> for Value {
            fn from(value: $type) -> Self { Self::Number(value.into()) }
        }

        impl From<Value> for Option<$type> {
            fn from(value: Value) -> Self { Option::<i64>::from(value)?.try_into().ok() }
        }
    )*};
}

narrow_numbers!(u16, u32, i32);
