//! The options that a job would have if an assignment were made.
//!
//! Whether Slurm would then do as they say is for [`super::honour`] to judge.

use std::sync::Arc;

use super::honour::Obstacle;
use super::job::Job;
use super::truth::Truth;
use crate::policy::{Assignment, Extreme, Quantity};
use crate::request::{
    Constraint, Gres, MemoryRequest, NodeRange, Options, Per, Threads, any_host, items,
    license_names,
};
use crate::text::Template;
use crate::units::{Memory, Minutes, Ratio};
use crate::vocabulary::{Amount, Flag, Name, Subject};
use crate::wire::{Sharing, check_name};

impl Job<'_> {
    /// Whether the user, or an earlier rule, gave the option in any spelling.
    pub fn has_option(&self, assignment: &Assignment) -> bool {
        let options = &self.options;
        match assignment {
            Assignment::Name(Name::GpuType, _) => options.gpus().any(|gpu| gpu.kind.is_some()),
            Assignment::Name(Name::Gres, value) => {
                let wanted = value
                    .as_ref()
                    .and_then(|value| Gres::parse_option(&self.fill(value, false)?).ok());
                let is_asked = |item: &Gres| {
                    (item.is_gpu() && options.has_gpus())
                        || options.gres.iter().any(|g| g.name == item.name)
                };
                wanted.iter().flatten().any(is_asked)
            }
            Assignment::Name(name, _) => self.is_given(*name) == Truth::Yes,
            Assignment::Amount(amount, _) => options.states(amount.subject()),
            Assignment::Flag(Flag::Exclusive, _) => options.states(Subject::Exclusive),
            Assignment::Flag(Flag::Multithread, _) => options.states(Subject::Multithread),
            Assignment::Flag(Flag::Requeue, _) => options.states(Subject::Requeue),
            Assignment::Flag(..) => options.mps_daemon,
            Assignment::Nice(_) => options.states(Subject::Nice),
            Assignment::Env(name, _) => self.context.request.variable(options, name).is_some(),
        }
    }

    pub fn assigned(&self, assignment: &Assignment) -> Result<Options, Obstacle> {
        let request = self.context.request;
        let fill = |value: &Option<Template>, is_free_text| {
            value
                .as_ref()
                .map(|value| self.fill(value, is_free_text).ok_or(Obstacle::Unknown))
                .transpose()
        };
        let mut options = Options::clone(&self.options);
        match assignment {
            Assignment::Name(Name::Output | Name::Error, _) | Assignment::Env(..)
                if !request.has_batch_step() =>
            {
                return Err(Obstacle::NoBatchStep);
            }
            Assignment::Flag(Flag::Requeue, _) if request.is_interactive() => {
                return Err(Obstacle::NoBatchStep);
            }
            Assignment::Name(Name::Licenses | Name::Chdir, Some(_))
                if request.is_later_component() =>
            {
                return Err(Obstacle::FirstComponentOnly);
            }
            Assignment::Name(name, value) => {
                // A blank in a path would send files to the wrong place.
                let allows_blanks =
                    matches!(name, Name::JobName | Name::Comment | Name::AdminComment);
                self.write_name(&mut options, *name, fill(value, allows_blanks)?)?;
            }
            Assignment::Amount(amount, Some(quantity)) => {
                self.write_quantity(&mut options, *amount, *quantity)?
            }
            Assignment::Amount(amount, None) => remove(&mut options, *amount),
            Assignment::Flag(flag, on) => write_flag(&mut options, *flag, *on),
            Assignment::Nice(nice) => options.nice = *nice,
            Assignment::Env(name, value) => {
                let value = fill(value, false)?;
                if request.variable(&options, name).as_deref() != value.as_deref() {
                    options.env.insert(name.clone(), value);
                }
            }
        }
        Ok(options)
    }

    fn write_name(
        &self,
        options: &mut Options,
        name: Name,
        value: Option<String>,
    ) -> Result<(), Obstacle> {
        let text = value.as_deref();
        let is_same_but_for_case =
            || options.name(name).zip(text).is_some_and(|(a, b)| a.eq_ignore_ascii_case(b));
        match name {
            Name::Constraint => {
                options.constraint = text.map(Constraint::parse).transpose()?.map(Arc::new);
                // Slurm would try it in place of the constraint.
                options.prefer = None;
            }
            Name::GpuType if text.is_some_and(|kind| !Gres::is_word(kind)) => {
                return Err(Obstacle::Unknown);
            }
            Name::GpuType => {
                if options.gpus().next().is_none() && text.is_some() {
                    options.put_gres(Gres::gpu(Per::Job, None, self.shape.gpus));
                }
                options.retype_gpus(|_| value.clone());
            }
            Name::Gres => match text.map(Gres::parse_option).transpose()? {
                None => options.retain_gres(|item| item.per != Per::Node),
                Some(wanted) if wanted.iter().all(|item| options.gres.contains(item)) => {}
                Some(wanted) => {
                    options.gres.retain(|item| !wanted.iter().any(|new| new.name == item.name));
                    wanted.into_iter().for_each(|item| options.put_gres(item));
                }
            },
            _ if name.ignores_case() && is_same_but_for_case() => {}
            _ => {
                text.map_or(Ok(()), |text| check_name(name, text))?;
                options.set_name(name, value);
            }
        }
        Ok(())
    }

    fn write_quantity(
        &self,
        options: &mut Options,
        amount: Amount,
        quantity: Quantity,
    ) -> Result<(), Obstacle> {
        if matches!(amount, Amount::MemPerGpu | Amount::CpusPerGpu) && !options.has_gpus() {
            return Err(Obstacle::NoGpu);
        }
        let is_whole_node = options.is_exclusive() && quantity.is_share();
        if is_whole_node && amount.subject() == Subject::Memory && quantity == Quantity::FULL_SHARE
        {
            options.memory = Some(MemoryRequest::WholeNode);
            return Ok(());
        }
        let is_mixed = options.gpu_kinds().len() > 1;
        let exact =
            |amount| self.resolve(amount, quantity, Extreme::Smallest).ok_or(Obstacle::Unknown);
        // Slurm multiplies by every GPU of an exclusive job's node, and mishandles mixed types.
        let (amount, value) = match amount {
            Amount::MemPerGpu if is_whole_node => (Amount::Mem, exact(Amount::Mem)?),
            Amount::CpusPerGpu if is_whole_node => {
                (Amount::CpusPerTask, exact(Amount::CpusPerTask)?)
            }
            Amount::MemPerGpu if is_mixed => {
                (Amount::Mem, exact(amount)?.times(self.shape.gpus_per_node))
            }
            Amount::CpusPerGpu if is_mixed => {
                (Amount::CpusPerTask, exact(amount)?.times(self.shape.gpus).over(self.shape.tasks))
            }
            _ => (amount, exact(amount)?),
        };
        let value = match value.floor() {
            whole if Ratio::from(whole) == value => whole,
            mib if amount.subject() == Subject::Memory => Memory(mib).whole_g().0.max(1),
            count => count.max(1),
        };
        if self.already_has(amount, value) { Ok(()) } else { write(options, amount, value) }
    }

    /// Whether the job asks for just that in another spelling, and the scheduler has no say in it.
    fn already_has(&self, amount: Amount, value: u64) -> bool {
        let is_settled = match amount {
            Amount::Nodes | Amount::Gpus | Amount::GpusPerNode => self.shape.nodes_are_settled,
            Amount::NtasksPerNode => {
                self.shape.nodes_are_settled || self.options.ntasks_per_node.is_some()
            }
            _ => true,
        };
        let is_same = |extreme| self.measure(amount, extreme) == Some(value.into());
        is_settled && is_same(Extreme::Smallest) && is_same(Extreme::Largest)
    }

    /// The options with `value` appended to a list, where it is not there yet.
    pub fn extended(&self, name: Name, value: &Template) -> Result<Options, Obstacle> {
        if name == Name::Licenses && self.context.request.is_later_component() {
            return Err(Obstacle::FirstComponentOnly);
        }
        let value = self.fill(value, false).ok_or(Obstacle::Unknown)?;
        let mut options = Options::clone(&self.options);
        if name == Name::Constraint {
            let extra = Some(Constraint::parse(&value)?)
                .filter(Constraint::is_flat)
                .ok_or(Obstacle::Unknown)?;
            let and = |constraint: &Option<Arc<Constraint>>| {
                constraint.as_ref().map(|c| c.and(&extra).map(Arc::new)).transpose()
            };
            options.prefer = and(&options.prefer)?;
            options.constraint = Some(and(&options.constraint)?.unwrap_or_else(|| Arc::new(extra)));
            return Ok(options);
        }
        let list = match name {
            // Naming a partition would otherwise take the default one away.
            Name::Partition => Some(self.partitions().ok_or(Obstacle::Unknown)?),
            _ => self.options.name(name),
        };
        let has = |list: &str, item: &str| match name {
            Name::Licenses => {
                license_names(item).all(|wanted| license_names(list).any(|held| held == wanted))
            }
            Name::Exclude if !item.contains('[') => any_host(list, &|host| host == item),
            _ => items(list).any(|held| held == item),
        };
        let missing: Vec<_> =
            items(&value).filter(|item| !list.is_some_and(|list| has(list, item))).collect();
        if !missing.is_empty() {
            let joined = Vec::from_iter(list.into_iter().chain(missing)).join(",");
            check_name(name, &joined).map_err(|_| Obstacle::DoesNotFit)?;
            options.set_name(name, Some(joined));
        }
        Ok(options)
    }
}

/// Gives `amount` the value `value`, in that very option.
pub(super) fn write(options: &mut Options, amount: Amount, value: u64) -> Result<(), Obstacle> {
    match amount {
        Amount::Gpus | Amount::GpusPerNode => {
            let kind = match options.gpu_kinds()[..] {
                [] => None,
                [kind] => kind,
                _ => return Err(Obstacle::MixedGpuTypes),
            };
            let gpus =
                Gres::gpu(if amount == Amount::Gpus { Per::Job } else { Per::Node }, kind, value);
            if !options.gpus().eq([&gpus]) {
                options.gres.retain(|item| !item.is_gpu());
                options.put_gres(gpus);
            }
        }
        Amount::CpusPerTask => options.set_cpus(Some(value), None),
        Amount::CpusPerGpu => options.set_cpus(None, Some(value)),
        Amount::Mem => options.memory = Some(MemoryRequest::new(MemoryRequest::PerNode, value)),
        Amount::MemPerCpu => {
            options.memory = Some(MemoryRequest::new(MemoryRequest::PerCpu, value))
        }
        Amount::MemPerGpu => {
            options.memory = Some(MemoryRequest::new(MemoryRequest::PerGpu, value))
        }
        Amount::Nodes => options.nodes = Some(NodeRange { min: value, max: Some(value) }),
        Amount::Ntasks => options.ntasks = Some(value),
        Amount::NtasksPerNode => options.ntasks_per_node = Some(value),
        Amount::Time => {
            options.time = Some(Minutes::saturating(value));
            options.time_min = options.time_min.min(options.time);
        }
        Amount::Cpus | Amount::ArraySize => return Err(Obstacle::Unknown),
    }
    Ok(())
}

fn remove(options: &mut Options, amount: Amount) {
    match amount {
        Amount::Gpus => {
            options.ntasks_per_gpu = None;
            options.retain_gres(|item| !item.is_gpu());
        }
        Amount::GpusPerNode => options.retain_gres(|item| !item.is_gpu() || item.per != Per::Node),
        Amount::CpusPerTask => options.cpus_per_task = None,
        Amount::CpusPerGpu => options.cpus_per_gpu = None,
        Amount::Mem => options.memory = None,
        Amount::MemPerCpu | Amount::MemPerGpu => {
            options.memory = options.memory.filter(|asked| asked.amount() != amount)
        }
        Amount::Nodes => options.nodes = None,
        Amount::Ntasks => options.ntasks = None,
        Amount::NtasksPerNode => options.ntasks_per_node = None,
        Amount::Time => options.time = None,
        Amount::Cpus | Amount::ArraySize => {}
    }
}

fn write_flag(options: &mut Options, flag: Flag, on: bool) {
    match flag {
        Flag::Exclusive if on != options.is_exclusive() => {
            options.sharing = on.then_some(Sharing::Exclusive)
        }
        Flag::Multithread if !on => options.threads = Some(Threads::PerCore(1)),
        Flag::Multithread if matches!(options.threads, None | Some(Threads::PerCore(1))) => {
            options.threads = Some(Threads::All);
        }
        Flag::Requeue => options.requeue = Some(on),
        Flag::MpsDaemon => options.mps_daemon = on,
        _ => {}
    }
}
