//! A node's line in slurm.conf.

/// A compute node of any size, whatever the machine's. By default it has one socket of 8 cores
/// with one thread each, 64 GiB, and a slurmd.
#[derive(Debug, Clone)]
#[must_use]
pub struct Node {
    name: String,
    sockets: u32,
    cores: u32,
    threads: u32,
    memory_mib: u64,
    features: Option<String>,
    gres: Option<String>,
    has_slurmd: bool,
}

impl Node {
    /// One node: `name` is not a range.
    pub fn new(name: &str) -> Self {
        Self {
            name: name.into(),
            sockets: 1,
            cores: 8,
            threads: 1,
            memory_mib: 64 << 10,
            features: None,
            gres: None,
            has_slurmd: true,
        }
    }

    /// The sockets that share the cores.
    pub fn sockets(self, sockets: u32) -> Self {
        Self { sockets, ..self }
    }

    /// The physical cores of the whole node.
    pub fn cores(self, cores: u32) -> Self {
        Self { cores, ..self }
    }

    /// The threads of each core.
    pub fn threads(self, threads: u32) -> Self {
        Self { threads, ..self }
    }

    /// Its RAM.
    pub fn memory_gib(self, gib: u64) -> Self {
        self.memory_mib(gib << 10)
    }

    /// Its RAM, as `RealMemory`.
    pub fn memory_mib(self, memory_mib: u64) -> Self {
        Self { memory_mib, ..self }
    }

    /// As in slurm.conf: `a100,mps`.
    pub fn features(self, features: &str) -> Self {
        Self { features: Some(features.into()), ..self }
    }

    /// As in slurm.conf: `gpu:3g.20gb:2,gpu:1g.5gb:7`. GPUs get stand-in devices.
    pub fn gres(self, gres: &str) -> Self {
        Self { gres: Some(gres.into()), ..self }
    }

    /// A node that costs nothing to start. Jobs can be queued for it, but never run.
    pub fn without_slurmd(self) -> Self {
        Self { has_slurmd: false, ..self }
    }

    /// Its typed GPUs, as accounting names them: `gres/gpu:a100`.
    pub(crate) fn gpu_tres(&self) -> impl Iterator<Item = String> {
        let items = self.gres.iter().flat_map(|gres| gres.split(','));
        let names = items.filter_map(|item| Some(item.rsplit_once(':')?.0));
        names.filter(|name| name.starts_with("gpu:")).map(|name| format!("gres/{name}"))
    }

    pub(crate) fn conf_line(&self, port: usize) -> String {
        let Self { name, sockets, threads, memory_mib, .. } = self;
        let cores = self.cores / sockets;
        let required = format!(
            "NodeName={name} NodeAddr=127.0.0.1 Sockets={sockets} CoresPerSocket={cores} \
             ThreadsPerCore={threads} RealMemory={memory_mib}"
        );
        let optional = [
            self.has_slurmd.then(|| format!(" Port={port}")),
            self.features.as_ref().map(|features| format!(" Features={features}")),
            self.gres.as_ref().map(|gres| format!(" Gres={gres}")),
        ];
        std::iter::once(required).chain(optional.into_iter().flatten()).collect()
    }
}
