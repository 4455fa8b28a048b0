//! What the SPANK half adds to the launch of a step that needs none of it.
//!
//! Three clusters take turns, so that the machine's moods touch all alike: one has the plugin in
//! plugstack.conf, two have not. The difference between those two shows the method's own noise.

#![allow(clippy::unwrap_used, reason = "a benchmark that cannot run should stop")]

use std::io::{BufRead, BufReader, Write};
use std::process::{Child, ChildStdout};

use tailor_testkit::{Cluster, Node};

const WARM_UP: usize = 10;
const ROUNDS: usize = 200;

/// For each line read, runs srun and prints the microseconds until its task ran.
const TIMER: &str = r#"while read -r _; do
    start=${EPOCHREALTIME/./}
    echo $(($(srun "$@" date +%s%6N </dev/null) - start))
    [[ $SLURM_JOB_ID ]] || while [[ $(squeue -ho %i) ]]; do :; done
done"#;

/// What is timed, the allocation that it runs in, and srun's options.
const CASES: [(&str, &str, &str); 4] = [
    ("step of a running job", "salloc -Q", ""),
    ("step of a running GPU job", "salloc -Q -G1", ""),
    ("srun as a new job", "", ""),
    ("srun as a new GPU job", "", "-G1"),
];

struct Timer {
    shell: Child,
    answers: BufReader<ChildStdout>,
}

impl Timer {
    fn start(cluster: &Cluster, allocation: &str, options: &str) -> Self {
        let line = format!(r#"{allocation} bash -c "$0" timer {options}"#);
        let mut shell = cluster.sh(&line).arg(TIMER).into_std().spawn().unwrap();
        let answers = BufReader::new(shell.stdout.take().unwrap());
        Self { shell, answers }
    }

    fn launch_ms(&mut self) -> f64 {
        writeln!(self.shell.stdin.as_ref().unwrap()).unwrap();
        let mut answer = String::new();
        self.answers.read_line(&mut answer).unwrap();
        answer.trim().parse::<f64>().unwrap() / 1000.0
    }
}

impl Drop for Timer {
    fn drop(&mut self) {
        // Waiting closes its input first.
        self.shell.wait().unwrap();
    }
}

/// The median and its 95% confidence interval, from order statistics, and the quartiles.
fn spread(samples: impl Iterator<Item = f64>) -> String {
    let mut sorted: Vec<_> = samples.collect();
    sorted.sort_by(f64::total_cmp);
    let count = sorted.len() as f64;
    let margin = 0.98 / count.sqrt();
    let [median, low, high, first, third] =
        [0.5, 0.5 - margin, 0.5 + margin, 0.25, 0.75].map(|rank| sorted[(rank * count) as usize]);
    format!("{median:6.2} ms   95%: {low:.2} to {high:.2}   quartiles: {first:.2} and {third:.2}")
}

fn main() {
    let site = || Cluster::builder().node(Node::new("n1").gres("gpu:4")).without_plugin();
    let clusters = [site().start(), site().spank("").start(), site().start()];
    let (year, month) = clusters[0].release();
    println!(
        "From the start of srun to the start of its task; Slurm {year}.{month:02}, {ROUNDS} rounds"
    );

    for (case, allocation, options) in CASES {
        let mut timers = clusters.each_ref().map(|c| Timer::start(c, allocation, options));
        let mut rounds = vec![[0.0; 3]; WARM_UP + ROUNDS];
        for (index, round) in rounds.iter_mut().enumerate() {
            for turn in [0, 1, 2].map(|offset| (index + offset) % 3) {
                round[turn] = timers[turn].launch_ms();
            }
        }
        let rounds = || rounds[WARM_UP..].iter();
        println!("\n{case}");
        println!("  without the plugin {}", spread(rounds().map(|[plain, ..]| *plain)));
        println!("  added by it        {}", spread(rounds().map(|[plain, with, _]| with - plain)));
        println!("  noise              {}", spread(rounds().map(|[plain, _, twin]| twin - plain)));
    }
}
