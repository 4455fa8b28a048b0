//! TOML values that know their place in the file, and report their own errors.
//!
//! A method that returns `None` has already said why.

use std::cell::{Cell, RefCell};
use std::collections::BTreeMap;
use std::ops::Range;

use toml::Spanned;
use toml::de::DeValue;

use crate::base::diagnostic::{Diagnostic, Problem};
use crate::base::text::{closest, printable};
use crate::policy::{ReadList, Template};
use crate::vocabulary::{Amount, License, PolicyKey, PoolKey, RuleKey, Word};

/// Past this many, the file is not a policy, and placing each error costs a pass over it.
const MAX_ERRORS: usize = 100;

pub(super) struct Report<'a> {
    pub source: &'a str,
    pub errors: RefCell<Vec<Diagnostic>>,
    /// The policy's, once that has been read.
    pub version: Cell<i64>,
    /// The text of each list file that has been read.
    pub lists: RefCell<BTreeMap<String, String>>,
    /// The groups that the rule being read may use as placeholders.
    pub captures: RefCell<Vec<String>>,
    read: ReadList<'a>,
}

impl<'a> Report<'a> {
    pub fn new(source: &'a str, read: ReadList<'a>) -> Self {
        let (errors, version, lists, captures) = Default::default();
        Self { source, errors, version, lists, captures, read }
    }

    pub fn add(&self, problem: Problem, span: Range<usize>) {
        let mut errors = self.errors.borrow_mut();
        if errors.len() < MAX_ERRORS {
            errors.push(problem.at(span, self.source));
        }
    }

    pub fn syntax_error(&self, error: &toml::de::Error) {
        let span = error.span().unwrap_or(0..0);
        let (before, after) = self.source.split_at_checked(span.start).unwrap_or_default();
        let line = [before.rsplit('\n').next(), after.lines().next()];
        let has = |odd: &[char]| line.iter().flatten().any(|part| part.contains(odd));
        let problem = Problem::new(error.message());
        let problem = if has(&['“', '”', '‘', '’', '«']) {
            problem.suggest("use straight quotes: \"")
        } else if has(&['\u{a0}', '\u{202f}']) {
            problem.suggest("replace the no-break space on this line with a plain one")
        } else if after.starts_with(|c: char| c.is_ascii_alphanumeric())
            && before.trim_end().ends_with('=')
        {
            problem.suggest("put text, memory and time in quotes, as in \"16G\"")
        } else {
            problem
        };
        self.add(problem, span);
    }
}

/// A value with the key that names it.
#[derive(Clone)]
pub(super) struct Node<'a> {
    pub key: &'a str,
    key_span: Range<usize>,
    value: &'a Spanned<DeValue<'a>>,
    report: &'a Report<'a>,
}

impl<'a> Node<'a> {
    pub fn root(value: &'a Spanned<DeValue<'a>>, report: &'a Report<'a>) -> Self {
        Self { key: "policy", key_span: 0..0, value, report }
    }

    pub fn value(&self) -> &'a DeValue<'a> {
        self.value.get_ref()
    }

    /// The version of the policy that it is in.
    pub fn version(&self) -> i64 {
        self.report.version.get()
    }

    pub fn span(&self) -> Range<usize> {
        self.value.span()
    }

    pub fn fail<T>(&self, problem: Problem) -> Option<T> {
        self.report.add(problem, self.span());
        None
    }

    pub fn fail_at_key<T>(&self, problem: Problem) -> Option<T> {
        self.report.add(problem, self.key_span.clone());
        None
    }

    pub fn check<T>(&self, result: Result<T, Problem>) -> Option<T> {
        result.map_or_else(|problem| self.fail(problem), Some)
    }

    pub fn expected<T>(&self, what: &str) -> Option<T> {
        let (key, found) = (printable(self.key), self.value().type_str());
        let article = if found.starts_with(['a', 'i']) { "an" } else { "a" };
        self.fail(Problem::new(format!("`{key}` takes {what}, not {article} {found}")))
    }

    /// Reports the key as not being one of `known`.
    pub fn unknown<T>(
        &self,
        what: &str,
        known: impl IntoIterator<Item = &'static str>,
    ) -> Option<T> {
        let (key, known) = (printable(self.key), Vec::from_iter(known));
        let homes = [
            (PoolKey::from_key(self.key).is_some(), "in a [[pool]]"),
            (RuleKey::from_key(self.key).is_some(), "in a [[rule]], beside its verb"),
            (
                PolicyKey::from_key(self.key).is_some(),
                "at the top of the file, above the first [[pool]] or [[rule]]",
            ),
        ];
        let home = homes.iter().find(|(is_its_home, _)| *is_its_home);
        let suggestion = match (home, closest(self.key, known.iter().copied())) {
            (_, Some(word))
                if key.strip_suffix('s') == Some(word) || word.strip_suffix('s') == Some(&key) =>
            {
                format!("did you mean `{word}`?")
            }
            (Some((_, place)), _) => format!("`{key}` belongs {place}"),
            (None, Some(word)) => format!("did you mean `{word}`?"),
            (None, None) => format!("use one of {}", known.join(", ")),
        };
        self.fail_at_key(Problem::new(format!("unknown {what} `{key}`")).suggest(suggestion))
    }

    pub fn boolean(&self) -> Option<bool> {
        self.value().as_bool().or_else(|| self.expected("true or false without quotes"))
    }

    pub fn integer(&self) -> Option<i64> {
        let DeValue::Integer(integer) = self.value() else {
            return self.expected("a whole number");
        };
        let value = i64::from_str_radix(integer.as_str(), integer.radix());
        self.check(value.map_err(|_| Problem::new("this number is too large")))
    }

    pub fn string(&self) -> Option<&'a str> {
        match self.value().as_str() {
            Some(text) if text.contains('\0') => self.fail(Problem::new("text cannot hold a NUL")),
            Some(text) => Some(text),
            None => self.expected("text in quotes"),
        }
    }

    /// A single name, as Slurm would know it.
    pub fn name(&self) -> Option<&'a str> {
        match self.string()?.trim() {
            "" => self.fail(Problem::new("the name is empty")),
            name if name.contains([',', ' ']) => {
                let problem = Problem::new("a name cannot hold a comma or a space");
                self.fail(problem.suggest("write several as a list: [\"a\", \"b\"]"))
            }
            name => Some(name),
        }
    }

    pub fn template(&self) -> Option<Template> {
        self.parse_template(self.string()?)
    }

    pub fn parse_template(&self, text: &str) -> Option<Template> {
        self.check(Template::parse(text, &self.report.captures.borrow()))
    }

    /// The text of a list file. All rules get the same one.
    pub fn read_list(&self, file: &str) -> Result<String, String> {
        let mut lists = self.report.lists.borrow_mut();
        if !lists.contains_key(file) {
            lists.insert(
                file.to_owned(),
                (self.report.read)(file).map_err(|error| error.to_string())?,
            );
        }
        Ok(lists[file].clone())
    }

    /// The same value, to be read as that of `key`.
    pub fn renamed(&self, key: &'a str) -> Self {
        Self { key, ..self.clone() }
    }

    /// One of a closed set of words, in any case.
    pub fn word<W: Word>(&self) -> Option<W> {
        let text = self.string()?;
        W::from_key(&text.trim().to_ascii_lowercase()).or_else(|| {
            let known: Vec<_> = W::all().map(|word| format!("\"{}\"", word.key())).collect();
            let problem = Problem::new(format!("`{}` cannot be \"{}\"", self.key, printable(text)));
            self.fail(problem.suggest(format!("use one of {}", known.join(", "))))
        })
    }

    /// Reads each item of a list, or the value itself as a list of one.
    pub fn list<T>(&self, read: impl Fn(&Self) -> Option<T>) -> Option<Vec<T>> {
        match self.value() {
            DeValue::Array(items) if items.is_empty() => {
                self.fail(Problem::new("the list is empty"))
            }
            DeValue::Array(items) => {
                all(items.iter().map(|value| read(&Self { value, ..self.clone() })))
            }
            _ => Some(vec![read(self)?]),
        }
    }

    pub fn table(&self) -> Option<Table<'a>> {
        let DeValue::Table(table) = self.value() else { return self.expected("a table in braces") };
        let node = |(key, value): (&'a Spanned<std::borrow::Cow<'a, str>>, _)| Self {
            key: key.get_ref(),
            key_span: key.span(),
            value,
            report: self.report,
        };
        // TOML reads `license-count.NAME` as a table of names.
        let flattened =
            |entry: Self| match (entry.key == License::TABLE).then(|| entry.table()).flatten() {
                Some(Table { entries, .. }) => entries.iter().map(Self::as_license).collect(),
                None => vec![entry],
            };
        let mut entries: Vec<_> = table.iter().map(node).flat_map(flattened).collect();
        entries.sort_by_key(|entry| entry.key_span.start);
        Some(Table { node: self.clone(), entries })
    }

    fn as_license(&self) -> Self {
        let amount = Amount::named(&format!("{}.{}", License::TABLE, self.key));
        self.renamed(amount.map_or(self.key, |amount| amount.key()))
    }

    /// Reads each entry of a table that has at least one.
    pub fn entries<T>(&self, read: impl Fn(&Self) -> Option<T>) -> Option<Vec<T>> {
        match self.table()?.entries.as_slice() {
            [] => self.fail(Problem::new(format!("`{}` is empty", self.key))),
            entries => all(entries.iter().map(read)),
        }
    }

    /// The tables under `[[key]]`.
    pub fn sections(&self) -> Option<Vec<Table<'a>>> {
        match self.value() {
            DeValue::Array(items) if items.is_empty() => Some(Vec::new()),
            DeValue::Array(_) => self.list(Self::table),
            _ => {
                let problem = Problem::new(format!("`{}` is a list of tables", self.key));
                self.fail_at_key(problem.suggest(format!("start each with `[[{}]]`", self.key)))
            }
        }
    }
}

/// Like `collect`, but reads on after a failure so that its successors are reported too.
fn all<T>(results: impl Iterator<Item = Option<T>>) -> Option<Vec<T>> {
    results.collect::<Vec<_>>().into_iter().collect()
}

/// A table's entries, in the order of the file.
pub(super) struct Table<'a> {
    pub node: Node<'a>,
    pub entries: Vec<Node<'a>>,
}

impl<'a> Table<'a> {
    pub fn report(&self) -> &'a Report<'a> {
        self.node.report
    }

    /// Reports every key that is not `known`, and says whether all were.
    pub fn allow(&self, what: &str, known: impl Iterator<Item = &'static str> + Clone) -> bool {
        let unknown =
            self.entries.iter().filter(|entry| !known.clone().any(|key| key == entry.key));
        unknown.map(|entry| entry.unknown::<()>(what, known.clone())).collect::<Vec<_>>().is_empty()
    }

    pub fn get(&self, key: &str) -> Option<&Node<'a>> {
        self.entries.iter().find(|entry| entry.key == key)
    }

    /// The value of an optional key.
    pub fn read<T>(&self, key: &str, read: impl FnOnce(&Node<'a>) -> Option<T>) -> Option<T> {
        read(self.get(key)?)
    }

    pub fn require(&self, key: &str, suggestion: &str) -> Option<&Node<'a>> {
        let missing = || Problem::new(format!("this {} has no `{key}`", self.node.key));
        self.get(key).or_else(|| self.node.fail(missing().suggest(suggestion)))
    }
}
