//! Findings and policies as text.
//!
//! These modules choose what to say, from [`topics`]. Only the languages' folders hold words, and
//! the administrator's `trace`, which is in English.

#[macro_use]
mod topics;

mod advice;
mod answer;
mod bounds;
mod ceilings;
mod describe;
mod edits;
mod explain;
mod hindrances;
mod line;
mod memory;
mod past;
mod reasons;
mod refusals;
mod requirements;
mod trace;
mod values;

pub use answer::Answer;
pub use explain::{explain, explain_check, explain_rule};
use line::Line;
pub use line::Message;
pub use topics::nodes::NodeSentence;
pub use topics::remarks::ScriptSentence;
use topics::{ceilings::Bar, joints::Joint, notices::Notice};
pub use trace::{Trace, trace};

use crate::base::language::{Language, languages};
use crate::engine::{Act, Cause, Deed, Obstacle};
use crate::request::{Edit, Stage};
use crate::vocabulary::Mode;

macro_rules! speak {
    ($($variant:ident in $folder:ident = $code:literal: $name:literal,)*) => {
        $(mod $folder {
            use crate::base::language::Language;

            const LANGUAGE: Language = Language::$variant;

            pub trait Speaks { fn text(self) -> String; }
            topics!();
        })*

        impl Language {
            /// `sentence` in this language. Its topic has to be worded in all of them.
            pub fn say(self, sentence: impl $($folder::Speaks +)*) -> String {
                match self { $(Self::$variant => $folder::Speaks::text(sentence),)* }
            }
        }
    };
}
languages!(speak);

/// The lines for what one author did.
fn messages(
    Deed { author, job, acts }: &Deed<'_>,
    remedies: &[Vec<Edit>],
    language: Language,
) -> Vec<Message> {
    let (rule, is_update) = (author.rule(), job.request.stage != Stage::Submitted);
    let (is_warning, is_quiet) = (author.mode() == Mode::Warn, rule.is_none_or(|rule| rule.quiet));
    let message = rule.and_then(|rule| rule.message.as_ref());
    let line = Line { language, id: author.id(), url: rule.and_then(|rule| rule.url.as_deref()) };
    let objection = |text: &str| if is_warning { line.hint(text) } else { line.refusal(text) };
    let reason = |cause| match (cause, message) {
        (Cause::ArchReminder | Cause::Doubt(_), _) | (_, None) => {
            reasons::reason(job, language, cause, is_warning)
        }
        (_, Some(message)) => reasons::site_text(job, language, message),
    };
    let mut messages = Vec::new();
    for act in acts {
        match act {
            _ if act.finds_it_stuck() => {
                let parts = [Some(reason(Cause::Stuck)), hindrances::remedies(remedies, language)];
                let text = Joint::Semicolon.between(parts.into_iter().flatten(), language);
                messages.push(if let Act::Hint(_) = act {
                    line.hint(&text)
                } else {
                    objection(&text)
                });
            }
            Act::Correct { cause, edits } if is_warning => {
                if let Some(advice) = edits::remedy(edits, language) {
                    let text = Notice::Because { head: &advice, reason: &reason(*cause) };
                    messages.push(line.hint(&language.say(text)));
                }
            }
            Act::Correct { .. } if is_quiet => {}
            Act::Correct { cause, edits } => {
                let (heads, reason) = (edits::heads(edits, language), reason(*cause));
                messages.extend(heads.iter().map(|head| line.change(head, &reason)));
            }
            Act::Refuse { obstacle: Some(Obstacle::BadValue(option)), .. } => {
                messages.extend(
                    rule.map(|rule| objection(&values::bad_value(job, rule, option, language))),
                );
            }
            // Typing the option would not help.
            Act::Refuse { cause, remedy, obstacle: Some(Obstacle::DoesNotFit) }
                if !remedy.is_empty() =>
            {
                let (reason, wanted) =
                    (reason(*cause), edits::shown_all(remedy.iter().flat_map(|edit| &edit.new)));
                messages.push(objection(&language.say(Notice::RuledOut { reason, wanted })));
            }
            Act::Refuse { cause, remedy, obstacle: Some(blocked) }
                if blocked.stops_the_job() && !remedy.is_empty() =>
            {
                let (reason, why) = (reason(*cause), refusals::obstacle(*blocked, job, language));
                let wanted = edits::shown_all(remedy.iter().flat_map(|edit| &edit.new));
                messages.push(objection(&language.say(Bar::Stopped { reason, wanted, why })));
            }
            Act::Refuse { cause, remedy, obstacle: blocked } => {
                let shortfall =
                    memory::shortfall(*cause).filter(|_| message.is_none() && !is_update);
                if let Some(breach) = shortfall.filter(|_| is_warning) {
                    messages
                        .push(line.hint(&memory::may_be_killed(job, language, &breach, remedy)));
                    continue;
                }
                let is_own_advice = is_warning && message.is_some() && blocked.is_none();
                let is_halfway = job.request.stage == Stage::Halfway;
                let parts = [
                    Some(reason(*cause)),
                    blocked
                        .filter(|_| !is_warning)
                        .map(|blocked| refusals::obstacle(blocked, job, language)),
                    edits::remedy(remedy, language).filter(|_| !is_own_advice && !is_halfway),
                    shortfall.and_then(|_| memory::not_gpu_memory(job, language)),
                    refusals::of_update(job, *cause, language).filter(|_| is_update),
                ];
                let text = Joint::Semicolon.between(parts.into_iter().flatten(), language);
                messages.push(objection(&text));
            }
            Act::Hint(cause) => messages.push(line.hint(&reason(*cause))),
            Act::Advise(found) => messages.push(advice::message(found, line)),
        }
    }
    messages.dedup();
    messages
}
