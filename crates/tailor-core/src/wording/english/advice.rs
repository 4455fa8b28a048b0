sentences! { advice::Advice<'_>:
    Ignored { line, options, mend } => "this job will run without `{options}`, as Slurm ignores line {line} of the script; cancel it, {mend}, and submit again";
    MoveAbove { command, is_alone } => "move that line above the first command, on line {command}" if is_alone, else "move all the #SBATCH lines above the first command, on line {command}";
    MoveToCommandLine => "type that option after `sbatch` instead, since #SBATCH lines cannot hold variables";
    Unindent { is_alone } => "remove the spaces before its #SBATCH" if is_alone, else "remove the spaces before each #SBATCH";
    Respell { mark, is_alone } => "write `#SBATCH` in place of `{mark}`" if is_alone, else "write `#SBATCH` in place of each `{mark}`";
    TinyMemory { option, figure } => "this job may be killed for lack of memory: --{option}={figure} means {figure} megabytes, not gigabytes; cancel it and submit again with --{option}={figure}G";
    TooManyProcesses { line, option, asked, gpus, has } => "this job is likely to fail as it starts: line {line} starts {asked} processes, one for each GPU, and the job has {has}; cancel it, then write {option}={gpus} there or ask for more GPUs";
    NoSuchGpu { line, asked, has, mend } => "this job will not find its GPU: line {line} names GPU number {asked}, and the job has {has}, numbered from 0; cancel it, {mend}, and submit again";
    GpusOnANode(count) => "1 GPU per node" if count == 1, else "{count} GPUs per node";
    GpusInAll(count) => "1 GPU" if count == 1, else "{count} GPUs";
    LeaveGpusToSlurm { setting } => "remove {setting} and its value, as Slurm chooses the GPUs";
    UseFirstGpu => "write cuda:0 there";
    EmptyVariable { line, tasks, remedy } => "this job may fail or use only one of its {tasks} CPUs: line {line} reads $SLURM_CPUS_PER_TASK, which is empty when a job asks for tasks in place of CPUs; cancel it, then {remedy}";
    SpreadTasks { line, tasks, remedy } => "this job may run slowly: its {tasks} tasks can be spread over several nodes, and the threads of line {line} run only on the first; cancel it, then {remedy}";
    IdleSlices { slices, remedy } => "this job will use only one of its {slices} GPU slices, since a program cannot combine them; cancel it, then {remedy}, or ask for one larger GPU";
    NoActivate { line, program, hook } => "this job will fail or run in the wrong environment: `{program} activate` does not work in a batch job until {program} is set up; cancel it, add the line `eval \"$({hook})\"` above line {line}, and submit again";
    NeedsBash { line, construct } => "this job will fail on line {line}: `{construct}` needs bash, and the script asks for sh; cancel it, make its first line `#!/bin/bash`, and submit again";
    WrapNeedsBash { construct } => "this job will fail: `{construct}` needs bash, and --wrap uses sh; cancel it, and submit the commands in a script whose first line is `#!/bin/bash`";
    WaitsForMaintenance { starts_in, lasts, fitting } => "this job will wait for the end of a maintenance that starts in {starts_in} and lasts {lasts}, as its time limit runs into it; if it needs less time, cancel it and submit again with --time={fitting}";
    Days(count) => "{count} days";
    Hours(count) => "{count} hours";
    Minutes(count) => "{count} minutes";
}
