sentences! { memory::Ram<'_>:
    AllOfIt { flags } => "{flags} (all of the node's RAM)";
    BesidesGpuMemory { share, gb: Some(gb) } => "{share}, besides its {gb} GB of GPU memory";
    BesidesGpuMemory { share, gb: None } => "{share}, besides GPU memory";
    ForMore { option } => "for more, give either --{option} or --mem yourself, not both";
    MayBeKilled { reason } => "this job may be killed for lack of memory: {reason}";
    NotGpuMemory { asked } => "{asked} is the computer's RAM, not GPU memory";
    ComesWith { mistake, gpus, share } => "{mistake}, and this GPU comes with {share}" if gpus == 1, else "{mistake}, and these GPUs come with {share}";
    AtLeast { size } => "at least {size}";
    ShareInVersion1 { slice, gb } => "the share of node RAM for {slice}; its {gb} GB of GPU memory are separate";
    NotGpuMemoryInVersion1 { option } => "--{option} is node RAM, not GPU memory";
}
