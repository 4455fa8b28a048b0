//! What a job asked for in all, once Slurm had applied its defaults.

use tailor_core::{JobFields, Memory};

/// A job's `ReqTRES`.
#[derive(Default)]
pub struct Totals<'a> {
    nodes: u32,
    cpus: u32,
    mem_mib: Option<u64>,
    /// Each `gres/gpu` or `gres/gpu:TYPE`, with its count.
    gpus: Vec<(&'a str, u32)>,
}

/// The same, with GPUs of all types together.
#[derive(Debug, Clone, Copy)]
pub struct Size {
    pub nodes: u64,
    pub cpus: u64,
    pub gpus: u64,
    pub mem_mib: Option<u64>,
}

impl<'a> Totals<'a> {
    pub fn parse(tres: &'a str) -> Option<Self> {
        let mut totals = Self { nodes: 1, ..Self::default() };
        for item in tres.split_terminator(',') {
            match item.split_once('=')? {
                ("node", count) => totals.nodes = count.parse::<u32>().ok()?.max(1),
                ("cpu", count) => totals.cpus = count.parse().ok()?,
                ("mem", size) => totals.mem_mib = Some(mebibytes(size)?),
                (name, count) if name.split(':').next() == Some("gres/gpu") => {
                    totals.gpus.push((name, count.parse().ok()?));
                }
                _ => {}
            }
        }
        // The untyped count repeats the typed ones.
        if totals.gpus.len() > 1 {
            totals.gpus.retain(|(name, _)| name.contains(':'));
        }
        Some(totals)
    }

    pub fn size(&self) -> Size {
        let gpus = self.gpus.iter().map(|&(_, count)| u64::from(count)).sum();
        Size { nodes: self.nodes.into(), cpus: self.cpus.into(), gpus, mem_mib: self.mem_mib }
    }

    pub fn fill_gpus(&self, fields: &mut JobFields) {
        let tres = [
            &fields.tres_per_job,
            &fields.tres_per_node,
            &fields.tres_per_socket,
            &fields.tres_per_task,
        ];
        if self.gpus.is_empty() || tres.into_iter().flatten().any(|tres| tres.contains("gpu")) {
            return;
        }
        let list = |divisor: u32| {
            let items = self.gpus.iter().map(|(name, count)| format!("{name}:{}", count / divisor));
            Some(items.collect::<Vec<_>>().join(","))
        };
        if fields.tres_per_node.is_none() && self.gpus.iter().all(|(_, n)| n % self.nodes == 0) {
            fields.tres_per_node = list(self.nodes);
        } else {
            fields.tres_per_job = list(1);
        }
    }

    pub fn fill_sizes(&self, fields: &mut JobFields) {
        if self.nodes > 1 && fields.min_nodes.is_none() {
            (fields.min_nodes, fields.max_nodes) = (Some(self.nodes), Some(self.nodes));
        }
        if fields.mem_per_node.or(fields.mem_per_cpu).is_none() && fields.mem_per_tres.is_none() {
            fields.mem_per_node = self.mem_mib.map(|mib| mib / u64::from(self.nodes));
        }
        let per_node = fields.ntasks_per_node.map_or(1, u32::from);
        let tasks = fields.num_tasks.unwrap_or(self.nodes.saturating_mul(per_node)).max(1);
        if fields.cpus_per_task.is_none() && fields.cpus_per_tres.is_none() && self.cpus > tasks {
            fields.cpus_per_task = u16::try_from(self.cpus.div_ceil(tasks)).ok();
            fields.cpus_set = true;
            fields.min_cpus = Some(self.cpus);
        }
    }
}

/// Without `--noconvert`, sacct writes sizes such as `187.50G`.
pub fn mebibytes(size: &str) -> Option<u64> {
    let Some((whole, rest)) = size.split_once('.') else {
        return size.parse::<Memory>().ok().map(|memory| memory.0);
    };
    let (hundredths, unit) = rest.split_at_checked(2)?;
    Some(format!("{whole}{hundredths}{unit}").parse::<Memory>().ok()?.0 / 100)
}
