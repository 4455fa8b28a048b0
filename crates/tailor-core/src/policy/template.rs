//! Text with `{placeholders}`.

use std::fmt;

use crate::base::diagnostic::Problem;
use crate::base::language::Language;
use crate::base::text::closest;
pub use crate::vocabulary::Filter;
use crate::vocabulary::{Amount, ClusterFigure, Name, Resource, Word};

/// What may stand between braces.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Placeholder {
    /// A name, such as `{job-name}`.
    Name(Name),
    /// An amount, such as `{gpus}`.
    Amount(Amount),
    /// `{share.mem}` or `{share.cpus}`: the job's share of one node.
    Share(Resource),
    /// A figure of the cluster, such as `{node.mem}`.
    Cluster(ClusterFigure),
    /// A named group of a regular expression in the rule's `when`.
    Capture(String),
}

impl Placeholder {
    /// Every placeholder but the captures.
    pub fn all() -> impl Iterator<Item = Self> {
        (Name::all().filter(|name| name.is_placeholder()).map(Self::Name))
            .chain(Amount::all().map(Self::Amount))
            .chain([Resource::Memory, Resource::Cpus].map(Self::Share))
            .chain(ClusterFigure::all().map(Self::Cluster))
    }

    /// The word between the braces.
    pub fn key(&self) -> &str {
        match self {
            Self::Name(name) => name.key(),
            Self::Amount(amount) => amount.key(),
            Self::Share(Resource::Memory) => "share.mem",
            Self::Share(Resource::Cpus) => "share.cpus",
            Self::Cluster(figure) => figure.key(),
            Self::Capture(group) => group,
        }
    }

    /// An amount with the same unit, unless it is text.
    pub fn amount(&self) -> Option<Amount> {
        match self {
            Self::Amount(amount) => Some(*amount),
            Self::Share(resource) => Some(resource.total()),
            Self::Cluster(figure) => Some(figure.amount()),
            Self::Name(_) | Self::Capture(_) => None,
        }
    }
}

/// One stretch of a [`Template`].
#[derive(Debug, Clone, PartialEq)]
pub enum Piece {
    /// Text as it stands.
    Literal(String),
    /// A fact about the job.
    Placeholder(Placeholder, Option<Filter>),
}

/// Text to complete with facts about a job. `{{` and `}}` are literal braces.
#[derive(Debug, Clone, PartialEq)]
pub struct Template(pub Vec<Piece>);

impl Template {
    pub(crate) fn parse(source: &str, captures: &[String]) -> Result<Self, Problem> {
        let (mut pieces, mut literal, mut rest) = (Vec::new(), String::new(), source);
        while let Some(at) = rest.find(['{', '}']) {
            literal.push_str(&rest[..at]);
            rest = &rest[at..];
            if rest.starts_with("{{") || rest.starts_with("}}") {
                literal.push_str(&rest[..1]);
                rest = &rest[2..];
                continue;
            }
            let (key, after) = (rest.strip_prefix('{').and_then(|open| open.split_once('}')))
                .ok_or(Problem::new("unmatched brace").suggest("double it for a literal brace"))?;
            pieces.push(Piece::Literal(std::mem::take(&mut literal)));
            pieces.push(piece(key, captures)?);
            rest = after;
        }
        pieces.push(Piece::Literal(literal + rest));
        Ok(Self(pieces))
    }

    /// The text, if it holds no placeholder.
    pub fn as_literal(&self) -> Option<&str> {
        match self.0.as_slice() {
            [Piece::Literal(text)] => Some(text),
            _ => None,
        }
    }

    pub(crate) fn placeholders(&self) -> impl Iterator<Item = &Placeholder> {
        self.0.iter().filter_map(|piece| match piece {
            Piece::Placeholder(placeholder, _) => Some(placeholder),
            Piece::Literal(_) => None,
        })
    }

    pub(crate) fn literals(&self) -> impl Iterator<Item = &str> {
        self.0
            .iter()
            .filter_map(|piece| if let Piece::Literal(text) = piece { Some(&**text) } else { None })
    }

    /// Puts the text around the placeholders in lower case.
    pub(super) fn fold_case(&mut self) {
        for piece in &mut self.0 {
            if let Piece::Literal(text) = piece {
                *text = text.to_lowercase();
            }
        }
    }

    /// The completed text, unless `value` has no answer for a placeholder.
    pub fn fill(&self, value: impl FnMut(&Placeholder) -> Option<String>) -> Option<String> {
        self.fill_escaped(value, str::to_owned)
    }

    /// The same, with `escape` applied to each value after its filter.
    pub fn fill_escaped(
        &self,
        mut value: impl FnMut(&Placeholder) -> Option<String>,
        escape: impl Fn(&str) -> String,
    ) -> Option<String> {
        if let Some(text) = self.as_literal() {
            return Some(text.to_owned());
        }
        self.0.iter().try_fold(String::with_capacity(256), |text, piece| match piece {
            Piece::Literal(literal) => Some(text + literal),
            Piece::Placeholder(placeholder, filter) => Some(
                text + &escape(&match filter {
                    Some(Filter::Lower) => value(placeholder)?.to_lowercase(),
                    Some(Filter::Upper) => value(placeholder)?.to_uppercase(),
                    None => value(placeholder)?,
                }),
            ),
        })
    }
}

/// An administrator's text, in each of [`Language::ALL`].
#[derive(Debug, Clone, PartialEq)]
pub struct Text(pub(super) [Template; Language::ALL.len()]);

impl Text {
    /// The text in `language`.
    pub fn get(&self, language: Language) -> &Template {
        &self.0[language as usize]
    }

    pub(super) fn templates(&self) -> impl Iterator<Item = &Template> {
        self.0.iter()
    }
}

/// Reads what stands between braces: `name` or `name|filter`.
fn piece(source: &str, captures: &[String]) -> Result<Piece, Problem> {
    let (key, filter) =
        source.split_once('|').map_or((source, None), |(key, rest)| (key, Some(rest.trim())));
    let known = Vec::from_iter(
        Placeholder::all().chain(captures.iter().cloned().map(Placeholder::Capture)),
    );
    let found = known.iter().find(|placeholder| placeholder.key() == key.trim()).cloned();
    let found = found.or_else(|| Amount::named(key.trim()).map(Placeholder::Amount));
    let placeholder = found.ok_or_else(|| {
        let suggestion = match closest(key, known.iter().map(Placeholder::key)) {
            Some(known) => format!("did you mean `{{{known}}}`?"),
            None => "use a name or an amount, or write `{{` and `}}` for literal braces".into(),
        };
        Problem::new(format!("unknown placeholder `{{{key}}}`")).suggest(suggestion)
    })?;
    let unknown =
        |name| Problem::new(format!("unknown filter `{name}`")).suggest("use `lower` or `upper`");
    let filter =
        filter.map(|name| Filter::from_key(name).ok_or_else(|| unknown(name))).transpose()?;
    Ok(Piece::Placeholder(placeholder, filter))
}

impl fmt::Display for Template {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.iter().try_for_each(|piece| match piece {
            Piece::Literal(text) => f.write_str(text),
            Piece::Placeholder(fact, None) => write!(f, "{{{}}}", fact.key()),
            Piece::Placeholder(fact, Some(filter)) => {
                write!(f, "{{{}|{}}}", fact.key(), filter.key())
            }
        })
    }
}
