//! Four real controllers take turns, so that the machine's moods touch all alike. Two have no
//! plugin: the difference between those shows the method's own noise.

use std::path::Path;
use std::process::Command;
use std::time::{Duration, Instant};
use std::{fs, thread};

use tailor_testkit::Generation;

use crate::chart;
use crate::rival::{CLIENTS, Rival, compile_client};
use crate::samples::Samples;

const PLUGINS: [Option<&str>; 4] = [None, Some("tailor"), None, Some("lua")];
const HEADER: &str = "No plugin | tailor | Lua | tailor ÷ none | none ÷ none | Lua ÷ tailor |\n\
    |---|--:|--:|--:|--:|--:|--:|";

/// One measurement of each rival.
type Round = [f64; 4];

/// Queue depths, each with how many submissions are timed there; and the jobs of one burst.
const FULL: ([(usize, usize); 5], usize) =
    ([(0, 160), (2_000, 16), (10_000, 16), (24_000, 16), (50_000, 160)], 1_000);
const QUICK: ([(usize, usize); 5], usize) = ([(0, 2), (80, 2), (160, 2), (320, 2), (640, 2)], 80);

pub fn run(is_quick: bool) {
    let (depths, burst) = if is_quick { QUICK } else { FULL };
    let folder = tempfile::tempdir().unwrap();
    let client = compile_client(folder.path());
    let mut rivals = PLUGINS.map(|plugin| Rival::start(plugin, &client));
    let (year, month) = rivals[0].cluster.release();
    println!("\nSlurm {year}.{month:02}. Medians, each with its 95% confidence interval.");

    println!("\n| Round trip, ms, at a depth of | {HEADER}");
    let (mut bursts, mut points, mut resident) = (Vec::new(), Vec::new(), None);
    for (depth, count) in depths {
        // The bursts are what fills the queues.
        while bursts.len() * burst < depth {
            let mut round = [0.0; 4];
            for index in order(bursts.len()) {
                round[index] = rivals[index].burst(burst);
            }
            bursts.push(round);
        }
        let rounds = one_job_a_second(&mut rivals, count);
        print_row(&depth.to_string(), &rounds);
        points.push((depth, [0, 1, 3].map(|rival| column(&rounds, |round| round[rival]).median())));
        resident.get_or_insert_with(|| rivals.each_ref().map(Rival::resident));
    }

    println!("\n| Jobs a second from {CLIENTS} clients | {HEADER}");
    let shallow = depths[2].0;
    print_row(&format!("Up to {shallow} deep"), &bursts[..shallow / burst]);
    print_row(&format!("All {} bursts", bursts.len()), &bursts);

    let [none, tailor, twin, lua] = resident.unwrap();
    println!(
        "\nResident MB, short queue: no plugin {none:.1} and {twin:.1}, tailor {tailor:.1}, Lua {lua:.1}"
    );
    println!("Stripped library: {:.2} MB", stripped_size(folder.path()));

    let chart = Path::new(env!("CARGO_TARGET_TMPDIR")).join("latency.svg");
    fs::write(&chart, chart::svg(&points, &format!("Slurm {year}.{month:02}"))).unwrap();
    println!("Chart: {}", chart.display());
}

/// Over four turns, each rival comes once in each place and once after each of the others.
fn order(turn: usize) -> [usize; 4] {
    [0, 1, 3, 2].map(|first| (first + turn) % 4)
}

/// The rivals have a quarter of each second, in an order that changes four times.
fn one_job_a_second(rivals: &mut [Rival; 4], count: usize) -> Vec<Round> {
    let mut rounds = vec![[0.0; 4]; count];
    for (turn, block) in rounds.chunks_mut(count.div_ceil(4)).enumerate() {
        // No rival is asked again within a second, even when the order changes.
        let mut due = Instant::now() + Duration::from_secs(1);
        for round in block {
            for index in order(turn) {
                thread::sleep(due.saturating_duration_since(Instant::now()));
                due = Instant::now() + Duration::from_millis(250);
                round[index] = rivals[index].round_trip();
            }
        }
    }
    rounds
}

fn column(rounds: &[Round], of: impl Fn(&Round) -> f64) -> Samples {
    rounds.iter().map(of).collect()
}

/// Ratios are taken round by round.
fn print_row(label: &str, rounds: &[Round]) {
    let [none, tailor, lua] = [0, 1, 3].map(|rival| column(rounds, |round| round[rival]));
    let [cost, noise, lead] =
        [(1, 0), (2, 0), (3, 1)].map(|(a, b)| column(rounds, |round| round[a] / round[b]));
    println!("| {label} | {none} | {tailor} | {lua} | {cost} | {noise} | {lead} |");
}

fn stripped_size(folder: &Path) -> f64 {
    let (library, stripped) = (Generation::current().library(), folder.join("stripped.so"));
    assert!(
        Command::new("strip").arg(library).arg("-o").arg(&stripped).status().unwrap().success()
    );
    stripped.metadata().unwrap().len() as f64 / 1e6
}
