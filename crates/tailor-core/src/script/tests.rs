use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use super::*;

fn commands(script: &str) -> Vec<String> {
    let mut seen = Vec::new();
    Script::read(script.as_bytes()).runs(|command| {
        seen.push(command.to_owned());
        false
    });
    seen
}

fn modules(script: &str) -> Vec<String> {
    let mut seen = Vec::new();
    Script::read(script.as_bytes()).loads(|module| {
        seen.push(module.to_owned());
        false
    });
    seen
}

fn runs_mpirun(script: impl AsRef<[u8]>) -> Search {
    Script::read(script.as_ref()).runs(|command| command.starts_with("mpirun"))
}

fn judged(script: &[u8], inherited: &str, is_sticky: bool, tools: &[Tool]) -> Arch {
    let known = [("arch/a100", true), ("cpuarch/amd", true), ("arch/h100", false)]
        .map(|(name, suits)| ArchModule { name, suits, is_sticky });
    Script::read(script).arch_module(&known, inherited, tools)
}

fn on_a100(script: impl AsRef<[u8]>, inherited: Option<&str>) -> Arch {
    judged(script.as_ref(), inherited.unwrap_or_default(), false, Tool::candidates(|_| false))
}

#[test]
fn commands_are_cut_as_the_shell_cuts_them() {
    let cases: &[(&str, &[&str])] = &[
        ("a 1; b  2 && c || d | e |& f & g", &["a 1", "b 2", "c", "d", "e", "f", "g"]),
        ("# a\n  # b\nc # d; e\nf#g $# ${#h}", &["c", "f#g $# ${#h}"]),
        ("a 'b; c' \"d # e\" f\\;g $'h\\'i' \"j\\\"k\"", &["a b; c d # e f;g h\\'i j\"k"]),
        ("a \\\n  b\\\nc\nd &&\n e", &["a bc", "d", "e"]),
        ("a 1\r\nb \\\r\n 2\r\n", &["a 1", "b 2"]),
        ("echo 'one\nmpirun x'\nb", &["echo one\nmpirun x", "b"]),
        ("a <<EOF | b\nx'\n EOF\nEOF\nc", &["a", "b", "c"]),
        ("a <<-'X' <<\"Y\"\n\tx\n\tX\ny\nY\nc <<<d\ne", &["a", "c", "e"]),
        ("a <<EOF\nnever closed", &["a"]),
        ("a >o 2>&1 b <i &>>l 2 >|p; >x c", &["a b 2", "c"]),
        ("x=$(a \"$(b 1)\" | c) d `e 2`", &["b 1", "a $(...)", "c", "e 2", "d $(...)"]),
        ("a <(b) \"$(c ')')\"; (d; e)", &["b", "c )", "a $(...) $(...)", "d", "e"]),
        ("a $((1 << 2))\n((x <<= 1))\nb ${c:-\"}\"}", &["a $((1 << 2))", "b ${c:-\"}\"}"]),
        ("if a; then b; elif ! c; then d; else e; fi", &["a", "b", "c", "d", "e"]),
        ("for x in a $(b); do c; done; while d\ndo e\ndone <f", &["b", "c", "d", "e"]),
        ("for ((i = 0; i < 2; i++)); do a; done; for x do b; done", &["a", "b"]),
        ("case $x in\n a|b) c;;\n (d) e ;&\n *) f\nesac; g", &["c", "e", "f", "g"]),
        ("x=$(case a in b) c;; esac); d", &["c", "d"]),
        ("f() { a; }; function g { b; }; function h () (c); f", &["a", "b", "c", "f"]),
        ("[[ a < b && $c =~ ^(d|e)$ ]]&& f; [ g ]", &["f", "[ g ]"]),
        ("x=(a # it's\n b); y+=(c) z[1]=2; rm !(d|e)", &["rm !$(...)"]),
        ("echo if then done; 'if' a", &["echo if then done", "if a"]),
        ("A=1 time -p env -u B C=2 /opt/bin/a /b; exec $HOME/c", &["a /b", "c"]),
        ("/usr/bin/time -o log a; env | b", &["a", "env", "b"]),
        ("a || exit 1; b\nexit\nc '", &["a", "exit 1", "b"]),
    ];
    for (script, expected) in cases {
        assert_eq!(commands(script), *expected, "{script}");
        assert_eq!(runs_mpirun(script), Search::Absent, "{script}");
    }
}

#[test]
fn what_srun_launches_is_a_command() {
    for (options, launched) in [
        ("a -n 1", &["a -n 1"][..]),
        ("-n 4 -c2 -lu --mpi pmix --gres=gpu:1 --exclusive -K ./a b", &["a b"]),
        ("-ln 4 --unbuf --wait 5 -- env X=1 a", &["a"]),
        ("-n $N $OPTIONS $HOME/bin/a", &["a"]),
        ("-n1 a : -n 2 b c", &["a", "b c"]),
        ("--version", &[]),
    ] {
        assert_eq!(commands(&format!("srun {options}"))[1..], *launched, "{options}");
    }
}

#[test]
fn module_commands_are_also_seen_in_their_plain_form() {
    assert_eq!(commands("ml -a1 b c"), ["ml -a1 b c", "module unload a1", "module load b c"]);
    assert_eq!(commands("module --force purge"), ["module --force purge", "module purge"]);
    assert_eq!(commands("module load a; ml"), ["module load a", "ml"]);
}

#[test]
fn modules_are_found_in_every_spelling() {
    let script = "module -q load a 'b/1' 2>/dev/null; module add c; ml d -x; ml load e\n\
        module swap y f; module switch g; ml list; ml av z; module unload z; echo module load z";
    assert_eq!(modules(script), ["a", "b/1", "c", "d", "e", "f", "g"]);
}

#[test]
fn bytes_that_are_not_utf8_hide_no_command() {
    let script = b"#!/bin/bash\ncat <<E\n\xff\nE\necho '\n\xfe'\nX=1 \\\n mpirun \xe9\nml a \\\n b";
    assert_eq!(runs_mpirun(script), Search::Found);
    assert_eq!(Script::read(script).loads(|name| name == "b"), Search::Found);
}

#[test]
fn what_is_out_of_sight_is_unknown() {
    for script in [
        "source env.sh",
        ". ~/.bashrc; module purge",
        "eval \"$command\"",
        "$LAUNCHER ./a",
        "srun $COMMAND",
        "srun bash -lc 'mpirun a'",
        "echo 'never closed",
        "echo $(never closed",
        "#!/usr/bin/env python3\nmpirun = 1",
        "#!/bin/tcsh\nmpirun a",
    ] {
        assert_eq!(runs_mpirun(script), Search::Unknown, "{script}");
    }
    for script in [
        "#!/usr/bin/env -S bash -l\nsource $WORK/venv/bin/activate",
        "#! /bin/sh\n. \"$(conda info --base)/etc/profile.d/conda.sh\"; source activate x",
        "eval \"$(/opt/bin/conda shell.bash hook)\"",
    ] {
        assert_eq!(runs_mpirun(script), Search::Absent, "{script}");
    }
}

#[test]
fn any_module_may_be_loaded_until_the_next_purge() {
    let cuda = |script: &str| Script::read(script.as_bytes()).loads(|name| name == "cuda");
    assert_eq!(cuda("source x; module purge; ./a"), Search::Absent);
    assert_eq!(cuda("ml '$x'"), Search::Absent);
    for script in ["ml purge; source x", "ml $x", "module restore", "source x; ./a; ml purge"] {
        assert_eq!(cuda(script), Search::Unknown, "{script}");
    }
}

#[test]
fn the_arch_module_holds() {
    for script in [
        "./a.out",
        "module purge; module list",
        "module purge\nmodule load arch/a100\nmodule load python",
        "module load cpuarch/amd python cuda",
        "ml arch/h100; module swap arch/a100; ml python",
        "ml arch/h100; ml arch/a100; ml python",
        "ml arch/a100; module rm arch/h100; ml python",
        "ml sl; ml -w 200 avail; module tryload arch@a100; ml python",
        "ml arch/a100 python; ./a.out; ml -python; ml -arch; echo done",
        "ml purge && ml arch/a100/2 python; source x",
        "module load python\nmodule purge\nmodule load arch/a100 python",
        "module load python; module purge; ./a.out",
        "ml arch/h100; module swap arch/h100 arch/a100; ml python",
        "if a; then ml arch/h100; else ml arch/a100; fi; ml python",
        "[ $g = a ] && ml arch/a100; [[ $g = h ]] &&\n ml arch/h100; ml python",
        "case $g in a) ml arch/a100;; h) ml arch/h100;; esac; ml python",
        "ml arch/a100 python; ./a.out; exit 0\nml purge; ml python",
    ] {
        assert_eq!(on_a100(script, None), Arch::Holds, "{script}");
    }
    assert_eq!(on_a100("ml python", Some("arch/a100:gcc/12")), Arch::Holds);
}

#[test]
fn the_arch_module_is_unknown() {
    for script in [
        "source env.sh; ml python",
        "ml purge; ml arch/$GPU; ml python",
        "module restore mine; ml python",
        "setup() { ml python; }; ml arch/a100; setup",
        "if a; then ml purge; ml arch/a100 python; else ml purge; ml python; fi",
        "#!/usr/bin/python\nmodule load python",
    ] {
        assert_eq!(on_a100(script, None), Arch::Unknown, "{script}");
    }
    assert_eq!(on_a100("ml reset; ml python", Some("arch/a100")), Arch::Unknown);
}

#[test]
fn the_arch_module_fails() {
    for (script, purge_line, load_line) in [
        ("module load python", None, 1),
        ("module purge\n#module load arch/a100\nmodule load python\nml gcc", Some(1), 3),
        ("ml arch/a100\nml purge\nml python", Some(2), 3),
        ("source /usr/share/lmod/lmod/init/bash\nml python", None, 2),
        (". /etc/profile.d/modules.sh\nmodule pu\nmodule try python", Some(2), 3),
        ("ml arch/a100\nml -arch\nml python", None, 3),
        ("ml arch/a1000", None, 1),
        ("source ~/.bashrc\nml purge\nsource v/bin/activate\nml python\nsource x", Some(2), 4),
        ("ml reset\nml python\npython a.py\nml purge\necho done", Some(1), 2),
        ("if a; then\nml arch/h100\nfi\nml python", None, 4),
        ("echo module load arch/a100\ncat <<E\nml arch/a100\nE\nml python", None, 5),
    ] {
        assert_eq!(on_a100(script, None), Arch::Missing { purge_line, load_line }, "{script}");
    }
    let purged = on_a100("ml purge\nml python", Some("arch/a100"));
    assert_eq!(purged, Arch::Missing { purge_line: Some(1), load_line: 2 });
    let foreign = Arch::Foreign { module: "arch/h100".to_owned(), line: 2 };
    assert_eq!(on_a100("ml purge\nml arch/h100 python", None), foreign);
}

#[test]
fn a_late_arch_module_is_a_mistake_only_for_environment_modules() {
    let late = |variable| {
        judged(b"ml python &&\nml arch/a100", "", false, Tool::candidates(|name| name == variable))
    };
    assert_eq!(late("MODULES_CMD"), Arch::Missing { purge_line: None, load_line: 1 });
    assert_eq!((late("LMOD_CMD"), late("neither")), (Arch::Holds, Arch::Unknown));
}

#[test]
fn inherited_modules_count_unless_something_else_may_set_them_up() {
    let inherited = |module: &str| Arch::Inherited { module: module.into() };
    assert_eq!(on_a100("./a", Some("site/1:python/3")), inherited("python/3"));
    assert_eq!(on_a100("ml gcc", Some("arch/h100:python/3")), inherited("arch/h100"));
    for script in ["source env.sh; ./a", "srun ./run.sh", "bash run"] {
        assert_eq!(on_a100(script, Some("arch/h100:python/3")), Arch::Unknown, "{script}");
    }
    let with_site_defaults =
        |script: &[u8]| judged(script, "site/1:python/3", false, &[Tool::EnvironmentModules]);
    assert_eq!(with_site_defaults(b"ml arch/a100 gcc"), Arch::Holds);
    assert_eq!(with_site_defaults(b"ml arch/a100 python"), inherited("python/3"));
}

#[test]
fn only_a_forced_purge_removes_a_sticky_module() {
    let sticky = |script: &[u8]| judged(script, "arch/a100", true, Tool::candidates(|_| false));
    assert_eq!(sticky(b"ml purge; ml python"), Arch::Holds);
    assert!(matches!(sticky(b"ml --force purge; ml python"), Arch::Missing { .. }));
}

#[test]
fn versions_and_variants_are_not_modules() {
    assert_eq!(modules("module try a@1 +debug b @2 ~mpi"), ["a@1", "a/1", "b@2", "b/2"]);
}

#[test]
fn past_a_limit_facts_are_unknown_and_what_came_before_stays_found() {
    for filler in ["a\n", "$(", "(", "\"$(", "`", "'", "${", "# comment\n", "a ", "<<a ", "\\"] {
        let script = format!("mpirun a\nml python\n{}", filler.repeat((4 << 20) / filler.len()));
        assert_eq!(runs_mpirun(&script), Search::Found, "{filler}");
        assert_eq!(on_a100(&script, None), Arch::Unknown, "{filler}");
    }
    let nested = |depth| format!("{}mpirun{}", "( ".repeat(depth), " )".repeat(depth));
    assert_eq!(runs_mpirun(nested(MAX_NESTING)), Search::Found);
    assert_eq!(runs_mpirun(nested(MAX_NESTING + 1)), Search::Unknown);
    assert_eq!(runs_mpirun("a;".repeat(MAX_TOKENS) + "mpirun"), Search::Unknown);
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 2000,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn nothing_that_follows_hides_a_command(
        tail in "(ml |srun |case |in |esac|\\[\\[ |\\]\\]|<<|[-a=é \n'\"\\\\$`;&|<>(){}#]){0,40}",
        cut in 0..3usize,
    ) {
        let script = format!("mpirun\n\n\n{tail}").into_bytes();
        let script = &script[..script.len() - cut];
        prop_assert_eq!(runs_mpirun(script), Search::Found);
        on_a100(script, None);
    }
}
