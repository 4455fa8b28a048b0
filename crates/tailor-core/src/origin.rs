//! What surrounds a request and is costly to fetch, so is asked for only when a rule needs it.

use std::borrow::Cow;
use std::collections::BTreeMap;

/// Who submitted a request, with which script and environment, to which cluster.
///
/// `None` always means that the answer cannot be known.
pub trait Origin {
    /// The login name of the job's owner.
    fn user(&self) -> Option<Cow<'_, str>>;
    /// The names of all the owner's groups.
    fn groups(&self) -> Option<Cow<'_, [String]>>;
    /// The batch script.
    fn script(&self) -> Option<&[u8]>;
    /// One variable of a batch job's environment.
    fn env(&self, name: &str) -> Option<Cow<'_, str>>;
    /// The controller's default partition.
    fn default_partition(&self) -> Option<Cow<'_, str>>;
}

/// An [`Origin`] whose answers are all at hand.
#[derive(Debug, Clone, Default)]
#[expect(missing_docs, reason = "each field is the method of the same name")]
pub struct StatedOrigin {
    pub user: Option<String>,
    pub groups: Option<Vec<String>>,
    pub script: Option<Vec<u8>>,
    pub env: BTreeMap<String, String>,
    pub default_partition: Option<String>,
}

impl Origin for StatedOrigin {
    fn user(&self) -> Option<Cow<'_, str>> {
        self.user.as_deref().map(Cow::from)
    }

    fn groups(&self) -> Option<Cow<'_, [String]>> {
        self.groups.as_deref().map(Cow::from)
    }

    fn script(&self) -> Option<&[u8]> {
        self.script.as_deref()
    }

    fn env(&self, name: &str) -> Option<Cow<'_, str>> {
        self.env.get(name).map(Cow::from)
    }

    fn default_partition(&self) -> Option<Cow<'_, str>> {
        self.default_partition.as_deref().map(Cow::from)
    }
}
