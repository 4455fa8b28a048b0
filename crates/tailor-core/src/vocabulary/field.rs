//! The plain options: each is one field of the request, and means the same whatever the others say.
//!
//! A row of the table is all that the loader, the engine, the write-back, the guard on updates and
//! the messages know of such an option.

use std::fmt;

use super::{JobFields, Word};
use crate::base::hosts::host_count;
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
    /// A whole number.
    Number,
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
    /// Its key in `scontrol update`.
    pub scontrol: &'static str,
    /// Slurm fills it in after the plugin has run, so it is unknown if it is not given.
    pub has_default: bool,
    /// Whether sbatch has it.
    pub is_for_users: bool,
    pub(crate) is_fact: bool,
    pub(crate) ignores_case: bool,
    pub(crate) reach: Reach,
    /// Its name, definite and indefinite.
    pub(crate) en: [&'static str; 2],
    pub(crate) fr: [&'static str; 2],
}

const USUAL: About = About {
    kind: Kind::Text,
    scontrol: "",
    has_default: false,
    is_for_users: true,
    is_fact: true,
    ignores_case: false,
    reach: Reach::Everywhere,
    en: [""; 2],
    fr: [""; 2],
};

macro_rules! fields {
    ($($variant:ident = $key:literal in $field:ident: $meaning:literal { $($about:tt)* })*) => {
        words! {
            /// A plain option.
            Field { $($variant = $key: $meaning,)* }
        }

        impl Field {
            pub(crate) const COUNT: usize = [$($key),*].len();

            /// Its row of the table.
            pub fn about(self) -> &'static About {
                use {Kind::*, Reach::*};
                match self { $(Self::$variant => &const { About { $($about)* ..USUAL } },)* }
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
        kind: Alternatives, scontrol: "Partition", has_default: true,
        en: ["the partition", "a partition"], fr: ["la partition", "une partition"],
    }
    Qos = "qos" in qos: "The quality of service" {
        kind: Alternatives, scontrol: "QOS", has_default: true, ignores_case: true,
        en: ["the QoS", "a QoS"], fr: ["la QoS", "une QoS"],
    }
    Account = "account" in account: "The account" {
        kind: Alternatives, scontrol: "Account", has_default: true, ignores_case: true,
        en: ["the account", "an account"], fr: ["le compte", "un compte"],
    }
    Licenses = "licenses" in licenses: "Each licence" {
        kind: Licenses, scontrol: "Licenses", reach: FirstComponent,
        en: ["the licence", "a licence"], fr: ["la licence", "une licence"],
    }
    Reservation = "reservation" in reservation: "The reservation" {
        kind: Alternatives, scontrol: "ReservationName",
        en: ["the reservation", "a reservation"], fr: ["la réservation", "une réservation"],
    }
    Nodelist = "nodelist" in req_nodes: "Each node asked for by name" {
        kind: Hosts, scontrol: "ReqNodeList",
        en: ["the named node", "a named node"], fr: ["le nœud nommé", "un nœud nommé"],
    }
    Exclude = "exclude" in exc_nodes: "Each node excluded" {
        kind: Hosts, scontrol: "ExcNodeList",
        en: ["the excluded node", "an excluded node"], fr: ["le nœud exclu", "un nœud exclu"],
    }
    JobName = "job-name" in name: "The job's name" {
        kind: Label, scontrol: "JobName",
        en: ["the name", "a name"], fr: ["le nom", "un nom"],
    }
    Comment = "comment" in comment: "The user's comment" {
        kind: Label, scontrol: "Comment",
        en: ["the comment", "a comment"], fr: ["le commentaire", "un commentaire"],
    }
    Wckey = "wckey" in wckey: "The workload characterization key" {
        kind: Text, scontrol: "WCKey", has_default: true, ignores_case: true,
        en: ["the WCKey", "a WCKey"], fr: ["la WCKey", "une WCKey"],
    }
    Chdir = "chdir" in work_dir: "The working directory" {
        kind: Text, scontrol: "WorkDir", reach: FirstComponent,
        en: ["the working directory", "a working directory"], fr: ["le répertoire de travail", "un répertoire de travail"],
    }
    Output = "output" in std_out: "The file for a batch job's standard output" {
        kind: Text, scontrol: "StdOut", is_fact: false, reach: BatchScript,
        en: ["the file", "a file"], fr: ["le fichier", "un fichier"],
    }
    Error = "error" in std_err: "The file for a batch job's standard error" {
        kind: Text, scontrol: "StdErr", is_fact: false, reach: BatchScript,
        en: ["the file", "a file"], fr: ["le fichier", "un fichier"],
    }
    AdminComment = "admin-comment" in admin_comment: "The comment that only administrators can write" {
        kind: Label, scontrol: "AdminComment", is_fact: false, is_for_users: false,
        en: ["the comment", "a comment"], fr: ["le commentaire", "un commentaire"],
    }
    Requeue = "requeue" in requeue: "The job may be requeued" {
        kind: Switch, scontrol: "Requeue", has_default: true, reach: BatchJob,
        en: ["requeueing", "requeueing"], fr: ["la remise en file", "une remise en file"],
    }
    Nice = "nice" in nice: "The nice value" {
        kind: Number, scontrol: "Nice", is_fact: false,
        en: ["the nice value", "a nice value"], fr: ["la valeur nice", "une valeur nice"],
    }
}

impl Field {
    /// Whether its value is text, which makes it a [`Name`](super::Name).
    pub fn is_text(self) -> bool {
        !matches!(self.about().kind, Kind::Switch | Kind::Number)
    }

    /// Whether it is on or off, which makes it a [`Flag`](super::Flag).
    pub fn is_switch(self) -> bool {
        self.about().kind == Kind::Switch
    }

    /// Whether `text` is a possible value.
    pub(crate) fn check(self, text: &str) -> Result<(), BadSpelling> {
        let is_bad_list = || self.about().kind == Kind::Hosts && host_count(text).is_err();
        if text.contains('\0') || is_bad_list() { Err(BadSpelling) } else { Ok(()) }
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

values!(Text(String), Switch(bool), Number(i32));
