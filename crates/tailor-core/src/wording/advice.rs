//! What a built-in check has found, as the text of a hint.

use super::line::{Line, Message};
use super::topics::advice::Advice;
use super::{edits, past};
use crate::base::language::Language;
use crate::base::units::Minutes;
use crate::checks::Found;
use crate::checks::ignored_directive::{IgnoredDirective, Mend};
use crate::checks::more_processes_than_gpus::{Demand, MoreProcessesThanGpus};
use crate::vocabulary::Word;

pub(super) fn message(found: &Found, line: Line<'_>) -> Message {
    let ignored_lines =
        if let Found::IgnoredDirective(it) = found { it.lines.clone() } else { Vec::new() };
    let check = Some(found.check().name);
    Message { check, ignored_lines, ..line.hint(&hint(found, line.language)) }
}

fn hint(found: &Found, language: Language) -> String {
    let remedy = |edits| edits::remedy(edits, language).unwrap_or_default();
    language.say(match found {
        Found::IgnoredDirective(it) => ignored(it, language),
        Found::MemoryWithoutUnit(it) => {
            Advice::TinyMemory { option: it.option.key(), figure: it.figure }
        }
        Found::MoreProcessesThanGpus(it) => too_few_gpus(it, language),
        Found::TasksForThreads(it) if it.reads_empty_variable => {
            Advice::EmptyVariable { line: it.line, tasks: it.tasks, remedy: remedy(&it.remedy) }
        }
        Found::TasksForThreads(it) => {
            Advice::SpreadTasks { line: it.line, tasks: it.tasks, remedy: remedy(&it.remedy) }
        }
        Found::SeveralSlices(it) => {
            Advice::IdleSlices { slices: it.slices, remedy: remedy(&it.remedy) }
        }
        Found::CondaNotInitialised(it) => {
            Advice::NoActivate { line: it.line, program: it.program, hook: it.hook }
        }
        Found::NotBash(it) if it.is_wrapped => Advice::WrapNeedsBash { construct: it.construct },
        Found::NotBash(it) => Advice::NeedsBash { line: it.line, construct: it.construct },
        Found::RepeatOutOfMemory(it) => return past::out_of_memory(it, language),
        Found::RepeatTimeout(it) => return past::timeout(it, language),
        Found::UnusedMemory(it) => return past::unused_memory(it, language),
        Found::UnusedCpus(it) => return past::unused_cpus(it, language),
        Found::MaintenanceAhead(it) => Advice::WaitsForMaintenance {
            starts_in: roughly(it.starts_in, language),
            lasts: roughly(it.lasts, language),
            fitting: it.fitting.to_string(),
        },
    })
}

fn ignored(found: &IgnoredDirective, language: Language) -> Advice<'_> {
    let is_alone = found.lines.len() == 1;
    let mend = language.say(match &found.mend {
        &Mend::MoveAbove(command) => Advice::MoveAbove { command, is_alone },
        Mend::MoveToCommandLine => Advice::MoveToCommandLine,
        Mend::Unindent => Advice::Unindent { is_alone },
        Mend::Respell(mark) => Advice::Respell { mark, is_alone },
    });
    Advice::Ignored { line: found.line, options: &found.options, mend }
}

fn too_few_gpus(found: &MoreProcessesThanGpus, language: Language) -> Advice<'_> {
    let &MoreProcessesThanGpus { line, demand, asked, gpus } = found;
    let has = language.say(match demand {
        Demand::InAll(_) => Advice::GpusInAll(gpus),
        Demand::OnEachNode(_) | Demand::Numbers(_) | Demand::Device => Advice::GpusOnANode(gpus),
    });
    let mend = language.say(match demand {
        Demand::OnEachNode(option) | Demand::InAll(option) => {
            return Advice::TooManyProcesses { line, option, asked, gpus, has };
        }
        Demand::Numbers(setting) => Advice::LeaveGpusToSlurm { setting },
        Demand::Device => Advice::UseFirstGpu,
    });
    Advice::NoSuchGpu { line, asked, has, mend }
}

/// In the largest unit of which there are at least two.
fn roughly(Minutes(minutes): Minutes, language: Language) -> String {
    language.say(match minutes {
        ..120 => Advice::Minutes(minutes),
        120..2880 => Advice::Hours(minutes / 60),
        _ => Advice::Days(minutes / 1440),
    })
}
