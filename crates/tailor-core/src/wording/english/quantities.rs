sentences! { quantities::Measure<'_>:
    Of(Gpus, n) => "1 GPU" if n == 1, else "{n} GPUs";
    Of(GpusPerNode, n) => "1 GPU per node" if n == 1, else "{n} GPUs per node";
    Of(Cpus, n) => "1 CPU" if n == 1, else "{n} CPUs";
    Of(CpusPerTask, n) => "1 CPU per task" if n == 1, else "{n} CPUs per task";
    Of(CpusPerGpu, n) => "1 CPU per GPU" if n == 1, else "{n} CPUs per GPU";
    Of(Mem, n) => "{} of RAM per node", Mem.figure(n);
    Of(MemPerCpu, n) => "{} of RAM per CPU", MemPerCpu.figure(n);
    Of(MemPerGpu, n) => "{} of RAM per GPU", MemPerGpu.figure(n);
    Of(Nodes, n) => "1 node" if n == 1, else "{n} nodes";
    Of(Ntasks, n) => "1 task" if n == 1, else "{n} tasks";
    Of(NtasksPerNode, n) => "1 task per node" if n == 1, else "{n} tasks per node";
    Of(Time, n) => "{}", Time.figure(n);
    Of(ArraySize, n) => "1 array element" if n == 1, else "{n} array elements";
    Share(Resource::Memory, percent) => "its share of RAM" if percent == 100, else "{percent}% of its share of RAM";
    Share(Resource::Cpus, percent) => "its share of CPUs" if percent == 100, else "{percent}% of its share of CPUs";
    Days(n) => "1 day" if n == 1, else "{n} days";
    Hours(n) => "1 hour" if n == 1, else "{n} hours";
    Minutes(n) => "1 minute" if n == 1, else "{n} minutes";
    RunTime { span } => "{span} of run time";
    UnlimitedRunTime => "unlimited run time";
    Worded(words) => "{words}";
    Than(measure) => "than {}", measure.text();
}
