//! The options that a change can be about.

use std::fmt;

use serde::{Deserialize, Serialize};

use super::{Amount, Fact, Field, Flag, Name, Word};

words! {
    /// An option of sbatch that a policy reaches only through another.
    Variant {
        Prefer = "prefer": "Features to try in place of --constraint",
        CoreSpec = "core-spec": "Cores of each node to leave to the system",
        ThreadSpec = "thread-spec": "Threads of each node to leave to the system",
        GpusPerSocket = "gpus-per-socket": "GPUs on each socket",
        GpusPerTask = "gpus-per-task": "GPUs for each task",
        MinCpus = "mincpus": "CPUs on each node",
        NtasksPerGpu = "ntasks-per-gpu": "Tasks for each GPU",
        Array = "array": "The indices of a job array, and how many may run at once",
        TimeMin = "time-min": "The shortest acceptable time limit",
    }
}

/// An option. It shows and serializes as its name without dashes.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(into = "String", try_from = "String")]
#[expect(missing_docs, reason = "each is the word that it holds")]
pub enum Key {
    Name(Name),
    Amount(Amount),
    Flag(Flag),
    Variant(Variant),
    /// A variable of the job's environment.
    Variable(String),
}

impl Key {
    /// The argument for sbatch that gives it `value`, if a user can type one.
    pub fn flag(&self, value: &str) -> Option<String> {
        let is_for_users = match self {
            Self::Name(_) => self.field().is_none_or(|field| field.about().is_for_users),
            Self::Amount(Amount::CpusPerNode) => {
                return Self::Variant(Variant::MinCpus).flag(value);
            }
            // Each is typed as a part of another option.
            Self::Amount(Amount::ArrayThrottle | Amount::LicenseCount(_)) => false,
            Self::Amount(amount) => amount.is_option(),
            Self::Variant(_) => true,
            Self::Variable(_) => false,
            Self::Flag(flag) => match value.parse() {
                Ok(on) => return switch(*flag, on),
                // As in `--exclusive=user`.
                Err(_) => *flag != Flag::MpsDaemon,
            },
        };
        is_for_users.then(|| format!("--{self}={value}"))
    }

    /// Its name, without that of a variable.
    pub fn word(&self) -> &'static str {
        match self {
            Self::Name(name) => name.key(),
            Self::Amount(amount) => amount.key(),
            Self::Flag(flag) => flag.key(),
            Self::Variant(variant) => variant.key(),
            Self::Variable(_) => "env",
        }
    }

    /// The plain option that it is, if it is one.
    pub fn field(&self) -> Option<Field> {
        let (Self::Name(Name::Field(field))
        | Self::Flag(Flag::Field(field))
        | Self::Amount(Amount::Field(field))) = self
        else {
            return None;
        };
        Some(*field)
    }

    /// What has to be known of a job to tell whether it has the option.
    pub(crate) fn fact(&self) -> Fact {
        match self {
            Self::Name(name) => Fact::Name(*name),
            Self::Flag(flag) => Fact::Flag(*flag),
            Self::Amount(amount) => Fact::Given(amount.subject()),
            Self::Variable(_) => Fact::Variable,
            Self::Variant(_) => Fact::Anything,
        }
    }

    /// The amount that it states, if it states one.
    pub fn amount(&self) -> Option<Amount> {
        if let Self::Amount(amount) = self { Some(*amount) } else { None }
    }
}

fn switch(flag: Flag, on: bool) -> Option<String> {
    let [if_on, if_off] = match flag {
        Flag::Field(field) => return Some([if on { "--" } else { "--no-" }, field.key()].concat()),
        Flag::Exclusive => ["--exclusive", "--oversubscribe"],
        Flag::Multithread => ["--hint=multithread", "--hint=nomultithread"],
        Flag::Mig
        | Flag::Interactive
        | Flag::Hetjob
        | Flag::ArchModule
        | Flag::Runnable
        | Flag::MpsDaemon => {
            return None;
        }
    };
    Some(if on { if_on } else { if_off }.to_owned())
}

impl From<Field> for Key {
    fn from(field: Field) -> Self {
        match (field.is_text(), field.is_switch()) {
            (true, _) => Self::Name(Name::Field(field)),
            (_, true) => Self::Flag(Flag::Field(field)),
            _ => Self::Amount(Amount::Field(field)),
        }
    }
}

impl fmt::Display for Key {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.word())?;
        if let Self::Variable(name) = self { write!(f, ".{name}") } else { Ok(()) }
    }
}

impl From<Key> for String {
    fn from(key: Key) -> Self {
        key.to_string()
    }
}

impl TryFrom<String> for Key {
    type Error = String;

    fn try_from(key: String) -> Result<Self, String> {
        (Field::from_key(&key).map(Self::from))
            .or_else(|| Name::from_key(&key).map(Self::Name))
            .or_else(|| Amount::named(&key).map(Self::Amount))
            .or_else(|| Flag::from_key(&key).map(Self::Flag))
            .or_else(|| Variant::from_key(&key).map(Self::Variant))
            .or_else(|| key.strip_prefix("env.").map(|name| Self::Variable(name.to_owned())))
            .ok_or_else(|| format!("unknown option `{key}`"))
    }
}
