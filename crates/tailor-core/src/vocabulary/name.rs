//! The facts that are names, such as a partition or a GPU type.

use super::{Field, Kind, Word};

words! {
    /// A fact or option whose value is text.
    Name {
        Pool = "pool": "The job's candidate pools",
        User = "user": "The owner's login name",
        Group = "group": "Each of the owner's groups",
        Constraint = "constraint": "Each feature in --constraint and --prefer",
        GpuType = "gpu-type": "Each GPU type named",
        Gres = "gres": "Each generic resource, as name and as name:type",
        Runs = "runs": "Each simple command of the batch script",
        Loads = "loads": "Each module that the batch script loads",
        Changes = "changes": "Each option whose value an update changes",
        Given = "given": "Each option that the user typed, of those that the controller can tell apart",
        ..Field if Field::is_text
    }
}

impl Name {
    /// Those that `choose` may pick.
    pub const CHOSEN: [Name; 4] = [
        Name::Field(Field::Partition),
        Name::Field(Field::Qos),
        Name::Field(Field::Account),
        Name::GpuType,
    ];

    /// Those that `add` may extend.
    pub(crate) const LISTS: [Self; 4] = [
        Self::Field(Field::Partition),
        Self::Constraint,
        Self::Field(Field::Licenses),
        Self::Field(Field::Exclude),
    ];

    /// The plain option that it is, if it is one.
    pub fn field(self) -> Option<Field> {
        if let Self::Field(field) = self { Some(field) } else { None }
    }

    /// Whether a selector may test it.
    pub fn is_fact(self) -> bool {
        self.field().is_none_or(|field| field.about().is_fact)
    }

    /// Whether `default` and `set` may write it.
    pub fn is_option(self) -> bool {
        self.field().is_some_and(|field| field.about().is_option)
            || matches!(self, Self::Constraint | Self::GpuType | Self::Gres)
    }

    /// Whether `add` may extend it.
    pub fn is_extensible(self) -> bool {
        Self::LISTS.contains(&self)
    }

    /// Whether a text may hold it as a placeholder.
    pub fn is_placeholder(self) -> bool {
        self.is_fact() && !matches!(self, Self::Runs | Self::Loads | Self::Given | Self::Changes)
    }

    /// Whether any text will do as its value, commas included.
    pub(crate) fn is_free_text(self) -> bool {
        self.field().is_some_and(|field| matches!(field.about().kind, Kind::Text | Kind::Label))
    }

    /// Whether Slurm would take `text`, inside a value of this option, as one piece of text.
    pub(crate) fn is_one_value(self, text: &str) -> bool {
        const MAX_NAME_BYTES: usize = 1024;
        let is_syntax =
            |c: char| c.is_whitespace() || c.is_control() || ",;:=|&*!()[]{}".contains(c);
        self.is_free_text() || (text.len() <= MAX_NAME_BYTES && !text.contains(is_syntax))
    }

    /// Slurm lower-cases these, so another case must not be a way round a rule.
    pub(crate) fn ignores_case(self) -> bool {
        self.field().is_some_and(|field| field.about().ignores_case)
    }
}
