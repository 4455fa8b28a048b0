//! The wording of refusals and remarks, and a few requests. That the requests are those of the real
//! clients is the matter of `tests/cluster/differential`.

use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use serde_json::{Value, json};
use tailor_core::Release;

use super::*;

const OLDEST: Release = Release::new(22, 5);

fn words(text: &str) -> Vec<String> {
    text.split_whitespace().map(str::to_owned).collect()
}

fn script(header: &str) -> String {
    format!("#!/bin/sh\n{header}\ntrue\n")
}

fn submit(text: &str, args: &str, env: &[(&str, &str)]) -> Result<Submission, Refusal> {
    let args = words(args);
    let env = env.iter().map(|&(name, value)| (name.to_owned(), value.to_owned())).collect();
    let script = Some(text.as_bytes());
    Invocation { script, env: &env, ..Invocation::new(Program::Sbatch, &args) }.submit()
}

#[track_caller]
fn assert_has(component: &Component, expected: &Value) {
    let fields = serde_json::to_value(&component.fields).unwrap();
    for (name, value) in expected.as_object().unwrap() {
        assert_eq!(&fields[name], value, "{name} in {fields}");
    }
}

#[test]
fn odd_directives_are_read_as_sbatch_reads_them() {
    for (header, expected) in [
        ("#SBATCH --mem=16gb  # it's plenty", json!({"mem_per_node": 16384})),
        ("#SBATCH --gres gpu:1#,shard:4", json!({"tres_per_node": "gres/gpu:1"})),
        ("##SBATCH -n 2\n #SBATCH -n 2\nset -e\n#SBATCH -n 2", json!({"num_tasks": null})),
        ("#SBATCH\n\n#!x\n#SBATCH-N1 -n 4\t-Ca100 \\", json!({"num_tasks": 4, "features": "a100"})),
        ("#SBATCH -C\n#SBATCH --mem=1G", json!({"features": "--mem=1G", "mem_per_node": null})),
        ("#SBATCH -J 'run #1' -A a\\ b", json!({"name": "run #1", "account": "a b"})),
        ("#SBATCH --part=a --tasks=2 -t 0:10:30", json!({"ntasks_per_node": 2, "time_limit": 11})),
        (
            "#PBS -l mem=16gb -q a\n#SBATCH --mem=8G",
            json!({"mem_per_node": 16384, "partition": "a"}),
        ),
        ("#SBATCH -w n3,n[1-2],n2,m09", json!({"req_nodes": "m09,n[1-3]", "min_nodes": 4})),
        ("#SBATCH -G 4 --gres=gpu:2", json!({"min_nodes": 2, "max_nodes": 2})),
    ] {
        assert_has(&submit(&script(header), "", &[]).unwrap().components[0], &expected);
    }
}

#[test]
fn the_command_line_outweighs_variables_and_they_the_script() {
    let env = [("SBATCH_QOS", "env"), ("SBATCH_ACCOUNT", "env"), ("SBATCH_MEM_PER_CPU", "1G")];
    let job = submit(&script("#SBATCH -p s -q s -A s --mem=2G"), "-A cli a/job.sh -p x", &env);
    let expected = json!({
        "partition": "s", "qos": "env", "account": "cli", "name": "job.sh",
        "mem_per_node": 2048, "mem_per_cpu": null,
    });
    assert_has(&job.unwrap().components[0], &expected);
}

#[test]
fn only_some_options_carry_over_to_the_next_component() {
    let job = submit(&script("#SBATCH --mem=1G -C a -w n1\n#SBATCH hetjob\n#SBATCH -n 4"), "", &[]);
    let expected =
        json!({"het_job_offset": 1, "mem_per_node": 1024, "features": null, "exc_nodes": "n1"});
    assert_has(&job.unwrap().components[1], &expected);
}

#[test]
fn the_environment_is_the_one_that_sbatch_sends() {
    let env = [("LANG", "fr"), ("LOADEDMODULES", "a"), ("SLURM_X", "1")];
    let sent = |args| {
        let job = submit(&script(""), args, &env).unwrap();
        job.components[0].env.keys().cloned().collect::<Vec<_>>().join(" ")
    };
    assert_eq!(sent("--gpus-per-node=1"), "LANG LOADEDMODULES SLURM_GPUS_PER_NODE SLURM_X");
    assert_eq!(sent("--export=NONE"), "SLURM_X");
    assert_eq!(sent("--export=LANG,TAILOR_QUIET=1"), "LANG SLURM_X TAILOR_QUIET");
}

#[test]
fn a_refusal_names_its_line_and_cause() {
    let headers = [
        "#SBATCH --gres=gpu:1 one GPU",
        "#SBATCH --mem = 16G",
        "#SBATCH --partition= gpu",
        "#SBATCH -c=4",
        "#SBATCH -mem=16G",
        "#SBATCH --exclusive user",
        "#SBATCH -J 'a",
        "#SBATCH --mem=$MEM",
        "#SBATCH --mem=1.5G",
        "#SBATCH --time=2h",
        "#SBATCH --gres=gpu:t4:1.",
        "#SBATCH --cpus=4",
        "#SBATCH --cpus_per_task=4",
        "#SBATCH --pty",
        "#SBATCH --mem=16G\n#SBATCH --mem-per-cpu=4G",
        "#SBATCH -G 3 --gpus-per-task=2",
        "#SBATCH -n 1\n#SBATCH --mem=16G\r",
        "#SBATCH\u{a0}--mem=16G",
        "#SBATCH –mem=16G",
        "#SBATCH -–mem=16G",
        "#SBATCH -n 1 : -n 4",
        "#SBATCH -n",
        "#PBS -X",
    ];
    let files = ["\u{feff}#!/bin/sh\n", "\n#!/bin/sh\n", " \n"].map(str::to_owned);
    let refusals = headers
        .map(script)
        .into_iter()
        .chain(files)
        .map(|text| format!("{text:?}\n    {}\n", submit(&text, "", &[]).unwrap_err()));
    insta::assert_snapshot!(refusals.collect::<String>());
}

fn remarks_on(text: &str) -> Vec<String> {
    let env = Environment::from([("SBATCH_QOS".to_owned(), "low".to_owned())]);
    let script = Some(text.as_bytes());
    let invocation = Invocation { script, env: &env, ..Invocation::new(Program::Sbatch, &[]) };
    remarks(&invocation, tailor_core::Language::English).iter().map(Remark::to_string).collect()
}

#[test]
fn slips_get_a_remark() {
    let text = "#!/bin/sh\n  #SBATCH -n 2\n# SBATCH -n 2\n#sbatch -n 2\n#SBACTH -n 2\n\
        #SBATCH -partition=gpu\n#SBATCH -C=a100\n#SBATCH -C mps\n#SBATCH -A $PROJECT\n\
        #SBATCH --tasks=1 --qos=high\n#SBATCH -J\n#SBATCH --mem=1G\n#SLURM --wrap=x\n\
        #SBATCH --comment=“a”\n#SBATCH hetjob -n 2\n\u{a0}\n#SBATCH -n 2\n";
    insta::assert_snapshot!(remarks_on(text).join("\n"));
}

#[test]
fn what_is_meant_gets_no_remark() {
    let text = "#!/bin/sh\n##SBATCH -n 2\n# #SBATCH -n 2\n#SBATCH\n# sbatch -p a job.sh\n\
        #SBATCH --mail-type=END -n 1\n#SBATCH --mail-type=END -n 1 --comment='costs 5 $'\n\
        # The #SBATCH lines - above - are read first\nsbatch <<'EOF'\n#SBATCH -n 2\nEOF\n\
        echo '#!/bin/sh\n#SBATCH -n 2' | sbatch\n";
    assert_eq!(remarks_on(text), [""; 0]);
}

#[test]
fn mail_types_add_up_before_25_05() {
    let script = Some(&b"#!/bin/sh\n#SBATCH --mail-type=END\n#SBATCH --mail-type=FAIL\n"[..]);
    for (year, month, events, remarked) in [(24, 11, "END,FAIL", 0), (25, 5, "FAIL", 1)] {
        let release = tailor_core::Release::new(year, month);
        let invocation = Invocation { script, release, ..Invocation::new(Program::Sbatch, &[]) };
        let sent = invocation.submit().unwrap().components.remove(0).fields.mail_type;
        assert_eq!(sent.as_deref(), Some(events));
        assert_eq!(remarks(&invocation, tailor_core::Language::English).len(), remarked);
    }
}

#[test]
fn requeue_takes_any_value_in_25_11_alone() {
    let script = Some(&b"#!/bin/sh\n#SBATCH --requeue=1\n"[..]);
    for (year, month, is_taken) in [(25, 5, false), (25, 11, true), (26, 5, false)] {
        let release = tailor_core::Release::new(year, month);
        let invocation = Invocation { script, release, ..Invocation::new(Program::Sbatch, &[]) };
        assert_eq!(invocation.submit().is_ok(), is_taken, "{release}");
    }
}

fn sent_by(program: Program, (year, month): (u8, u8), options: &str) -> tailor_core::JobFields {
    let arguments: Vec<_> = options.split(' ').map(str::to_owned).collect();
    let release = Release::new(year, month);
    let invocation = Invocation { release, ..Invocation::new(program, &arguments) };
    invocation.submit().unwrap().components.remove(0).fields
}

#[test]
fn cpus_in_tres_per_task_need_a_colon_in_23_11() {
    for (release, options, cpus, list) in [
        ((23, 11), "cpu:2", Some(2), "cpu:2"),
        ((23, 11), "cpu=2", None, "cpu=2"),
        ((23, 11), "cpu=2 -c2", Some(2), "cpu=2"),
        ((23, 11), "cpu=2 -c3", Some(3), "cpu:3"),
        ((24, 5), "cpu=2", Some(2), "cpu=2"),
    ] {
        let sent = sent_by(Program::Salloc, release, &format!("--tres-per-task={options}"));
        assert_eq!((sent.cpus_per_task, sent.tres_per_task.as_deref()), (cpus, Some(list)));
    }
}

#[test]
fn srun_drops_uneven_tasks_per_node_before_24_05() {
    for (release, per_node) in [((22, 5), None), ((23, 11), None), ((24, 5), Some(4))] {
        let sent = sent_by(Program::Srun, release, "-N2 -n4 --ntasks-per-node=4 true");
        assert_eq!(sent.ntasks_per_node, per_node, "{release:?}");
    }
}

fn any_option() -> impl Strategy<Value = String> {
    let value = "([-0-9]{0,3}|4294967295|gpu|[kG:,=\\[\\]é*/ '\"\\\\#]){0,5}";
    (prop::sample::select(options::TABLE.iter().collect::<Vec<_>>()), value)
        .prop_map(|(spec, value)| format!("--{}={value}", spec.name))
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 2000,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn any_option_gives_a_request_or_a_refusal_of_one_line(
        args in prop::collection::vec(any_option(), 1..3),
        release in prop::sample::select(&[OLDEST, NEWEST_RELEASE][..]),
    ) {
        let text = script(&format!("#SBATCH {}", args.join(" ")));
        let typed = Invocation { release, ..Invocation::new(Program::Srun, &args) };
        let written = Invocation { script: Some(text.as_bytes()), release, ..Invocation::new(Program::Sbatch, &[]) };
        remarks(&written, tailor_core::Language::French);
        for invocation in [typed, written] {
            match invocation.submit() {
                Ok(job) => prop_assert!(job.components[0].fields.min_cpus.is_some()),
                Err(refusal) => prop_assert!(!refusal.message.contains(char::is_control)),
            }
        }
    }
}
