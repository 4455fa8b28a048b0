//! Host lists, array indices, licences and partitions, a line each, and sbatch's `--nodelist`.
#![no_main]

libfuzzer_sys::fuzz_target!(|text: &str| {
    tailor_fuzz::judge_lines(text, |job| {
        job.features = Some("mps".into());
        [
            &mut job.req_nodes,
            &mut job.exc_nodes,
            &mut job.array_inx,
            &mut job.licenses,
            &mut job.partition,
        ]
    });
    tailor_fuzz::judge_option("nodelist", text);
});
