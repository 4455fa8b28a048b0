//! The rules' messages, in English and French.

mod bounds;
pub mod describe;
mod edits;
mod line;
mod reasons;
mod refusals;
mod requirements;

pub(crate) use bounds::breached;
pub(crate) use edits::edit_in_full;
pub(crate) use line::Line;
pub(crate) use refusals::{locked, obstacle, unreadable};

use crate::decision::Message;
use crate::engine::{Act, Cause, Job, Obstacle, UNBOUNDED};
use crate::policy::Rule;
use crate::text::{Text, say};
use crate::units::{Memory, Minutes};
use crate::vocabulary::{Amount, Mode, Unit};

/// How a rule speaks to the user.
#[derive(Clone, Copy)]
pub(crate) struct Voice<'r> {
    pub id: &'r str,
    pub is_warning: bool,
    is_quiet: bool,
    message: Option<&'r Text>,
    url: Option<&'r str>,
}

impl<'r> Voice<'r> {
    pub const ALIAS: Self =
        Self { id: Rule::ALIAS_ID, is_warning: false, is_quiet: true, message: None, url: None };

    pub fn of(rule: &'r Rule) -> Self {
        let (message, url) = (rule.message.as_ref(), rule.url.as_deref());
        Self {
            id: &rule.id,
            is_warning: rule.mode == Mode::Warn,
            is_quiet: rule.quiet,
            message,
            url,
        }
    }

    /// The lines for what the rule did to `job`.
    pub fn messages(self, job: &Job<'_>, acts: &[Act<'_>]) -> Vec<Message> {
        let language = job.context.language;
        let line = Line::new(language, self.id).with_url(self.url);
        let reason = |cause| match (cause, self.message) {
            (Cause::ArchReminder, _) | (_, None) => reasons::reason(job, cause, self.is_warning),
            (_, Some(message)) => job.say(message),
        };
        let mut messages = Vec::new();
        for act in acts {
            match act {
                Act::Correct { cause, edits } if self.is_warning => {
                    if let Some(advice) = edits::remedy(edits, language) {
                        let reason = reason(*cause);
                        messages.push(line.hint(&say!(
                            language,
                            "{advice}: {reason}",
                            "{advice} : {reason}"
                        )));
                    }
                }
                Act::Correct { .. } if self.is_quiet => {}
                Act::Correct { cause, edits } => {
                    let reason = reason(*cause);
                    messages.extend(
                        edits::heads(edits, language).iter().map(|head| line.change(head, &reason)),
                    );
                }
                // Typing the option would not help.
                Act::Refuse { cause, remedy, obstacle: Some(Obstacle::DoesNotFit) }
                    if !remedy.is_empty() =>
                {
                    let (reason, wanted) = (
                        reason(*cause),
                        edits::shown_all(remedy.iter().flat_map(|edit| &edit.new)),
                    );
                    let text = say!(
                        language,
                        "{reason}; that takes {wanted}, which the rest of the request rules out",
                        "{reason} ; il faudrait {wanted}, ce que le reste de la demande exclut",
                    );
                    messages.push(if self.is_warning {
                        line.hint(&text)
                    } else {
                        line.refusal(&text)
                    });
                }
                Act::Refuse { cause, remedy, obstacle: blocked } => {
                    let is_own_advice =
                        self.is_warning && self.message.is_some() && blocked.is_none();
                    let parts = [
                        Some(reason(*cause)),
                        blocked
                            .filter(|_| !self.is_warning)
                            .map(|blocked| obstacle(blocked, job, language).into()),
                        edits::remedy(remedy, language).filter(|_| !is_own_advice),
                        bounds::afterword(job, *cause).filter(|_| self.message.is_none()),
                    ];
                    let text = Vec::from_iter(parts.into_iter().flatten())
                        .join(language.pick("; ", " ; "));
                    messages.push(if self.is_warning {
                        line.hint(&text)
                    } else {
                        line.refusal(&text)
                    });
                }
                Act::Hint(cause) => messages.push(line.hint(&reason(*cause))),
            }
        }
        messages.dedup();
        messages
    }
}

/// A value of `amount` as sbatch spells it.
pub fn figure(amount: Amount, value: u64) -> String {
    match amount.unit() {
        Unit::Count => value.to_string(),
        Unit::Memory if value == UNBOUNDED => Memory(0).to_string(),
        Unit::Memory => Memory(value).to_string(),
        Unit::Time => Minutes::saturating(value).to_string(),
    }
}
