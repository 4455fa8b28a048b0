//! The options that a job would have if an assignment were made.
//!
//! Whether Slurm would then do as they say is for [`super::honour`] to judge.

use std::borrow::Cow;
use std::cmp::Ordering;
use std::sync::Arc;

use super::honour::{Obstacle, has_cons_tres};
use super::matching::is_given;
use super::placeholders::fill;
use super::steps::threads_per_core;
use super::values::{first, quantity};
use crate::base::hosts::{any_host, items};
use crate::base::truth::Truth;
use crate::base::units::{Memory, Minutes, Ratio};
use crate::placement::{Extreme, Job};
use crate::policy::{Assignment, Case, Quantity, Template};
use crate::request::{
    Constraint, Gres, MemoryRequest, NodeRange, Options, Per, Shape, Threads, license_names,
    with_license,
};
use crate::script::Step;
use crate::vocabulary::{
    Amount, Field, Flag, Key, Kind, License, Name, Reach, Sharing, Subject, Value, Word,
};

/// Whether the user, or an earlier rule, gave the option in any spelling.
pub(crate) fn has_option(job: &Job<'_>, assignment: &Assignment) -> bool {
    let options = &job.options;
    match assignment {
        Assignment::Name(Name::GpuType, _) => options.gpus().any(|gpu| gpu.kind.is_some()),
        Assignment::Name(Name::Gres, value) => {
            let wanted = value.as_ref().and_then(|value| {
                Gres::parse_option(&fill(job, value, Some(Name::Gres)).ok()?).ok()
            });
            let is_asked = |item: &Gres| {
                (item.is_gpu() && options.has_gpus())
                    || options.gres.iter().any(|g| g.name == item.name)
            };
            wanted.iter().flatten().any(is_asked)
        }
        Assignment::Name(name, _) => is_given(job, *name) == Truth::Yes,
        Assignment::First(_, cases) => cases.iter().all(|case| has_option(job, &case.value)),
        Assignment::Amount(amount, _) | Assignment::Computed(amount, _) => job.gives(*amount),
        Assignment::Flag(Flag::MpsDaemon, _) => options.mps_daemon,
        Assignment::Flag(..) => assignment.subject().is_some_and(|part| options.states(part)),
        Assignment::Env(name, _) => job.request.variable(options, name).is_some(),
    }
}

pub(crate) fn assigned(job: &Job<'_>, assignment: &Assignment) -> Result<Options, Obstacle> {
    let request = job.request;
    let filled = |value: &Option<Template>, name| {
        value.as_ref().map(|value| fill(job, value, name)).transpose()
    };
    let adds =
        assignment.template().is_some() || matches!(assignment, Assignment::Amount(_, Some(_)));
    check_reach(job, assignment.key(), adds)?;
    let mut options = Options::clone(&job.options);
    match assignment {
        Assignment::Name(name, value) => {
            write_name(job, &mut options, *name, filled(value, Some(*name))?)?;
        }
        Assignment::Amount(amount, Some(quantity)) => {
            write_quantity(job, &mut options, *amount, *quantity)?
        }
        Assignment::First(..) | Assignment::Computed(..) => {
            return assigned(job, &*settled(job, assignment)?);
        }
        Assignment::Amount(amount, None) => remove(&mut options, *amount),
        Assignment::Flag(flag, on) => write_flag(&mut options, *flag, *on),
        Assignment::Env(name, value) => {
            let value = filled(value, None)?;
            if request.variable(&options, name).as_deref() != value.as_deref() {
                options.env.insert(name.clone(), value);
            }
        }
    }
    Ok(options)
}

/// The plain assignment that a table of cases, or an amount from a placeholder, is for this job.
pub(super) fn settled<'a>(
    job: &Job<'_>,
    assignment: &'a Assignment,
) -> Result<Cow<'a, Assignment>, Obstacle> {
    match assignment {
        Assignment::First(_, cases) => settled(job, first(job, cases).ok_or(Obstacle::Unknown)?),
        Assignment::Computed(amount, figure) => {
            let value = quantity(job, *amount, figure, Extreme::Smallest)
                .map_err(|_| Obstacle::BadValue(amount.key()))?;
            // Zero would be no task, or all of a node's memory.
            let value =
                value.filter(|&value| value != Quantity::Absolute(0)).ok_or(Obstacle::Unknown)?;
            Ok(Cow::Owned(Assignment::Amount(*amount, Some(value))))
        }
        plain => Ok(Cow::Borrowed(plain)),
    }
}

/// The job's options, with `value` for `name`.
pub(super) fn with_name(job: &Job<'_>, name: Name, value: String) -> Result<Options, Obstacle> {
    let mut options = Options::clone(&job.options);
    write_name(job, &mut options, name, Some(value)).map(|()| options)
}

/// Whether Slurm heeds the option in this request. A later component can still do without one.
fn check_reach(job: &Job<'_>, key: Key, adds: bool) -> Result<(), Obstacle> {
    let of_variable = matches!(key, Key::Variable(_)).then_some(Reach::BatchScript);
    let licenses = matches!(key, Key::Amount(Amount::LicenseCount(_))).then_some(Field::Licenses);
    match key.field().or(licenses).map(|field| field.about().reach).or(of_variable) {
        _ if !job.request.tells(key.fact()) => Err(Obstacle::Unknown),
        Some(Reach::FirstComponent) if adds && job.request.is_later_component() => {
            Err(Obstacle::FirstComponentOnly)
        }
        Some(reach @ (Reach::BatchJob | Reach::BatchScript)) if !job.request.is_within(reach) => {
            Err(Obstacle::NoBatchStep)
        }
        _ => Ok(()),
    }
}

fn write_name(
    job: &Job<'_>,
    options: &mut Options,
    name: Name,
    value: Option<String>,
) -> Result<(), Obstacle> {
    let text = value.as_deref();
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
                options.put_gres(Gres::gpu(Per::Job, None, job.shape.gpus));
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
        Name::Field(field) => {
            text.map_or(Ok(()), |text| field.check(text))?;
            let value = value.map(|text| field.normalized(text));
            let text = value.as_deref();
            let is_same = |(old, new): (&str, &str)| old.eq_ignore_ascii_case(new);
            if !(name.ignores_case() && options.text(field).zip(text).is_some_and(is_same)) {
                options.set(field, value);
            }
        }
        Name::Pool
        | Name::User
        | Name::Group
        | Name::Runs
        | Name::Loads
        | Name::Changes
        | Name::Given => {
            return Err(Obstacle::Unknown);
        }
    }
    Ok(())
}

fn write_quantity(
    job: &Job<'_>,
    options: &mut Options,
    amount: Amount,
    quantity: Quantity,
) -> Result<(), Obstacle> {
    if matches!(amount, Amount::MemPerGpu | Amount::CpusPerGpu)
        && !options.has_gpus()
        && !job.has_only_shards()
    {
        return Err(Obstacle::NoGpu);
    }
    let is_whole_node = job.gets_whole_nodes(Extreme::Smallest) && quantity.is_share();
    if is_whole_node && amount.subject() == Subject::Memory && quantity == Quantity::FULL_SHARE {
        options.memory = Some(MemoryRequest::WholeNode);
        return Ok(());
    }
    let is_mixed = options.gpu_kinds().len() > 1;
    let is_bare = |step: &Step| *step == Step::default();
    if (is_whole_node, amount) == (true, Amount::CpusPerGpu)
        && !options.states(Subject::Cpus)
        && !job.request.steps().iter().all(is_bare)
    {
        return Err(Obstacle::HasWholeNode);
    }
    // Beside CPUs per GPU, 22.05 holds a job that leaves threads unused, and may give all of a
    // node's GPUs to one that asks for them per task.
    let is_per_task = options.gpus_per(Per::Task).next().is_some();
    let spares_threads = || match options.threads {
        Some(Threads::PerCore(used)) => threads_per_core(job).pop() > Some(used.into()),
        Some(Threads::All) | None => false,
    };
    let exact = |amount| job.resolve(amount, quantity, Extreme::Smallest).ok_or(Obstacle::Unknown);
    // Slurm multiplies by every GPU of an exclusive job's node, mishandles mixed types, and takes
    // nothing per GPU beside shards.
    let (amount, value) = match amount {
        Amount::MemPerGpu if is_whole_node => (Amount::Mem, exact(Amount::Mem)?),
        Amount::CpusPerGpu if is_whole_node => (Amount::CpusPerTask, exact(Amount::CpusPerTask)?),
        Amount::MemPerGpu if job.has_only_shards() => (Amount::Mem, exact(amount)?),
        Amount::CpusPerGpu if job.has_only_shards() => {
            (Amount::CpusPerTask, exact(amount)?.over(job.shape.tasks_per_node))
        }
        Amount::MemPerGpu if is_mixed || !has_cons_tres(job) => {
            (Amount::Mem, exact(amount)?.times(job.shape.gpus_per_node))
        }
        Amount::CpusPerGpu if is_mixed => {
            (Amount::CpusPerTask, exact(amount)?.times(job.shape.gpus).over(job.shape.tasks))
        }
        Amount::CpusPerGpu if is_per_task || spares_threads() || !has_cons_tres(job) => {
            if !job.shape.gpus_per_task_are_settled {
                return Err(Obstacle::BindsCpus);
            }
            let on_node = exact(amount)?.times(job.shape.gpus_per_node);
            (Amount::CpusPerTask, on_node.over(job.shape.tasks_per_node))
        }
        Amount::Gpus if !has_cons_tres(job) && job.shape.nodes == 1 => {
            (Amount::GpusPerNode, exact(amount)?)
        }
        as_stated => (as_stated, exact(as_stated)?),
    };
    let value = match value.floor() {
        whole if Ratio::from(whole) == value => whole,
        mib if amount.subject() == Subject::Memory => Memory(mib).whole_g().0.max(1),
        count => count.max(1),
    };
    if already_has(job, amount, value) { Ok(()) } else { write(options, amount, value) }
}

/// Whether the job asks for just that in another spelling, and the scheduler has no say in it.
fn already_has(job: &Job<'_>, amount: Amount, value: u64) -> bool {
    let follows_nodes = matches!(amount, Amount::Nodes | Amount::Gpus | Amount::GpusPerNode)
        || (amount == Amount::NtasksPerNode && job.options.ntasks_per_node.is_none());
    let is_settled = (job.shape.nodes_are_settled || !follows_nodes)
        && (amount != Amount::ThreadsPerCore || job.gives(amount));
    // `--mem=0` follows the node, which may have more than its pool says.
    let follows_size =
        amount.subject() == Subject::Memory && job.options.memory == Some(MemoryRequest::WholeNode);
    let is_same = |extreme| job.measure(amount, extreme) == Some(value.into());
    is_settled && !follows_size && is_same(Extreme::Smallest) && is_same(Extreme::Largest)
}

/// The options with `value` appended to a list, where it is not there yet.
pub(crate) fn extended(
    job: &Job<'_>,
    name: Name,
    value: &[Case<Template>],
) -> Result<Options, Obstacle> {
    check_reach(job, Key::Name(name), true)?;
    let value = fill(job, first(job, value).ok_or(Obstacle::Unknown)?, Some(name))?;
    let mut options = Options::clone(&job.options);
    let Name::Field(field) = name else {
        let extra = Some(Constraint::parse(&value)?)
            .filter(Constraint::is_flat)
            .ok_or(Obstacle::Unknown)?;
        let and = |constraint: &Option<Arc<Constraint>>| {
            constraint.as_ref().map(|c| c.and(&extra).map(Arc::new)).transpose()
        };
        options.prefer = and(&options.prefer)?;
        options.constraint = Some(and(&options.constraint)?.unwrap_or_else(|| Arc::new(extra)));
        return Ok(options);
    };
    let list = job.text(field);
    if list.is_none() && field.about().has_default {
        // Naming one would take the default away.
        return Err(Obstacle::Unknown);
    }
    let kind = field.about().kind;
    let has = |list: &str, item: &str| {
        if kind == Kind::Licenses {
            license_names(item).all(|wanted| license_names(list).any(|held| held == wanted))
        } else if kind == Kind::Hosts && !item.contains('[') {
            any_host(list, |host| host == item)
        } else {
            items(list).any(|held| held == item)
        }
    };
    let missing: Vec<_> =
        items(&value).filter(|item| !list.is_some_and(|list| has(list, item))).collect();
    if !missing.is_empty() {
        let joined = Vec::from_iter(list.into_iter().chain(missing)).join(",");
        field.check(&joined).map_err(|_| Obstacle::DoesNotFit)?;
        options.set(field, Some(joined));
    }
    Ok(options)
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
        Amount::CpusPerNode => {
            (options.cpus_per_node, options.cpus) = (None, None);
            let Shape { cpus_per_node, tasks_per_node, .. } = Shape::stated(options);
            // `--mincpus` can only raise them.
            match value.cmp(&cpus_per_node) {
                Ordering::Greater => options.cpus_per_node = Some(value),
                Ordering::Equal => {}
                Ordering::Less if value % tasks_per_node == 0 => {
                    options.set_cpus(Some(value / tasks_per_node), None)
                }
                Ordering::Less => return Err(Obstacle::DoesNotFit),
            }
        }
        Amount::ThreadsPerCore => {
            options.threads =
                Some(Threads::PerCore(value.try_into().map_err(|_| Obstacle::DoesNotFit)?))
        }
        Amount::ArrayThrottle if options.array_size.or(options.array_throttle).is_some() => {
            options.array_throttle = Some(value)
        }
        Amount::LicenseCount(license) => set_license(options, license, value),
        Amount::Field(field) => {
            let number = Value::Number(value as i64 - amount.unit().zero() as i64);
            field
                .holds(&number)
                .then(|| options.set(field, Some(number)))
                .ok_or(Obstacle::DoesNotFit)?;
        }
        Amount::Cpus | Amount::ArraySize | Amount::ArrayThrottle | Amount::Shards => {
            return Err(Obstacle::Unknown);
        }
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
        Amount::CpusPerNode => options.cpus_per_node = None,
        Amount::ThreadsPerCore => options.threads = None,
        Amount::ArrayThrottle => options.array_throttle = None,
        Amount::LicenseCount(license) => set_license(options, license, 0),
        Amount::Field(field) => options.set(field, None::<Value>),
        Amount::Cpus | Amount::ArraySize | Amount::Shards => {}
    }
}

fn set_license(options: &mut Options, license: License, count: u64) {
    if options.license_counts(license.name()).0 != count {
        let list = options.text(Field::Licenses).unwrap_or_default();
        options.set(Field::Licenses, Some(with_license(list, license.name(), count)));
    }
}

fn write_flag(options: &mut Options, flag: Flag, on: bool) {
    match flag {
        Flag::Exclusive if on != options.is_exclusive() => {
            (options.sharing, options.core_spec) = (on.then_some(Sharing::Exclusive), None);
        }
        Flag::Multithread if !on => options.threads = Some(Threads::PerCore(1)),
        Flag::Multithread if matches!(options.threads, None | Some(Threads::PerCore(1))) => {
            options.threads = Some(Threads::All);
        }
        Flag::Field(field) => options.set(field, Some(on)),
        Flag::MpsDaemon => options.mps_daemon = on,
        Flag::Exclusive | Flag::Multithread => {}
        Flag::Mig | Flag::Interactive | Flag::Hetjob | Flag::ArchModule | Flag::Runnable => {}
    }
}
