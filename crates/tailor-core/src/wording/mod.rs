//! The rules' messages, in English and French.

mod answer;
mod bounds;
pub mod describe;
mod edits;
mod line;
mod reasons;
mod refusals;
mod requirements;
mod trace;

pub use answer::Answer;
use line::Line;
pub use line::Message;
use refusals::obstacle;
pub use trace::{Trace, trace};

use crate::base::language::{Language, say};
use crate::engine::{Act, Cause, Deed, Obstacle};
use crate::vocabulary::Mode;

/// The lines for what one author did.
fn messages(
    Deed { author, job, acts }: &Deed<'_>,
    language: Language,
    is_update: bool,
) -> Vec<Message> {
    let rule = author.rule();
    let (is_warning, is_quiet) = (author.mode() == Mode::Warn, rule.is_none_or(|rule| rule.quiet));
    // A rule's own message is about a submission.
    let message = rule.and_then(|rule| rule.message.as_ref()).filter(|_| !is_update);
    let line = Line::new(language, author.id()).with_url(rule.and_then(|rule| rule.url.as_deref()));
    let reason = |cause| match (cause, message) {
        (Cause::ArchReminder, _) | (_, None) => reasons::reason(job, language, cause, is_warning),
        (_, Some(message)) => reasons::site_text(job, language, message),
    };
    let mut messages = Vec::new();
    for act in acts {
        match act {
            Act::Correct { cause, edits } if is_warning => {
                if let Some(advice) = edits::remedy(edits, language) {
                    let reason = reason(*cause);
                    messages.push(line.hint(&say!(
                        language,
                        "{advice}: {reason}",
                        "{advice} : {reason}"
                    )));
                }
            }
            Act::Correct { .. } if is_quiet => {}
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
                let (reason, wanted) =
                    (reason(*cause), edits::shown_all(remedy.iter().flat_map(|edit| &edit.new)));
                let text = say!(
                    language,
                    "{reason}; that takes {wanted}, which the rest of the request rules out",
                    "{reason} ; il faudrait {wanted}, ce que le reste de la demande exclut",
                );
                messages.push(if is_warning { line.hint(&text) } else { line.refusal(&text) });
            }
            Act::Refuse { cause, remedy, obstacle: blocked } => {
                let is_own_advice = is_warning && message.is_some() && blocked.is_none();
                let parts = [
                    Some(reason(*cause)),
                    blocked
                        .filter(|_| !is_warning)
                        .map(|blocked| obstacle(blocked, job, language).into()),
                    edits::remedy(remedy, language).filter(|_| !is_own_advice),
                    bounds::afterword(job, language, *cause)
                        .filter(|_| message.is_none() && !is_update),
                ];
                let text =
                    Vec::from_iter(parts.into_iter().flatten()).join(language.pick("; ", " ; "));
                messages.push(if is_warning { line.hint(&text) } else { line.refusal(&text) });
            }
            Act::Hint(cause) => messages.push(line.hint(&reason(*cause))),
        }
    }
    messages.dedup();
    messages
}
