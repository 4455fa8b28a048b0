//! The six TRES fields, a line each, and sbatch's `--gres`.
#![no_main]

libfuzzer_sys::fuzz_target!(|text: &str| {
    tailor_fuzz::judge_lines(text, |job| {
        [
            &mut job.tres_per_node,
            &mut job.tres_per_job,
            &mut job.tres_per_task,
            &mut job.tres_per_socket,
            &mut job.mem_per_tres,
            &mut job.cpus_per_tres,
        ]
    });
    tailor_fuzz::judge_option("gres", text);
});
