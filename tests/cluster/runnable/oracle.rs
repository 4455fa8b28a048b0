//! Generated requests go to a cluster, which shows which of them run. Then so do the remedies.

use std::io::Write;

use tailor_testkit::Cluster;

use crate::dice::Dice;

/// Submits each line of its input, and cancels what still waits once the cluster has fallen idle.
/// A job that waits behind another gets its turn first. It prints a line for each request.
const TRY_ALL: &str = r#"
    cd "$(mktemp -d)"
    count=0
    while read -ra words; do
        count=$((count + 1))
        if [[ ${words[0]} == sbatch ]]; then
            "${words[@]}" -J $count -o /dev/null --wrap "touch ran$count" &>said$count </dev/null
        else
            "${words[@]}" -J $count touch ran$count &>>said$count </dev/null &
        fi
    done
    idle=0
    while sleep 0.5; queue=$(squeue --all -h -o '%T %i %j %r'); [[ $queue || $(jobs -r) ]]; do
        # The two schedulers may take turns at a job's reason, so that is not compared.
        states=$(cut -d' ' -f1,2 <<<"$queue" | sort)
        [[ $states == "$before" ]] && idle=$((idle + 1)) || idle=0
        before=$states
        ((idle < 120)) || { echo "stuck: $queue $(jobs -r)"; exit; }
        ((idle >= 6)) && ! grep -qv ^PENDING <<<"$queue" || continue
        stuck=$(grep -Ev ' (Priority|None|Resources|Nodes required.*)$' <<<"$queue" || echo "$queue")
        while read -r _ id name why; do echo "waits for $why" >>said$name; done <<<"$stuck"
        scancel $(cut -d' ' -f2 <<<"$stuck")
    done
    for i in $(seq $count); do
        [[ -e ran$i ]] && printf ran
        printf '\t%s' "$(tr '\n' '\t' <said$i)"
        echo
    done"#;

struct Trial {
    words: Vec<String>,
    ran: bool,
    /// All that the client printed, with a tab after each line.
    said: String,
}

impl Trial {
    fn all(cluster: &Cluster, requests: Vec<Vec<String>>) -> Vec<Self> {
        let mut shell = cluster.sh(TRY_ALL).into_std().spawn().unwrap();
        let lines = String::from_iter(requests.iter().map(|words| words.join(" ") + "\n"));
        shell.stdin.take().unwrap().write_all(lines.as_bytes()).unwrap();
        let output = String::from_utf8(shell.wait_with_output().unwrap().stdout).unwrap();
        assert_eq!(output.lines().count(), requests.len(), "{output}");
        let trial = |(words, line): (_, &str)| {
            let (ran, said) = line.split_once('\t').unwrap();
            Self { words, ran: ran == "ran", said: said.to_owned() }
        };
        requests.into_iter().zip(output.lines()).map(trial).collect()
    }

    fn diagnosis(&self) -> Option<&str> {
        self.said.split('\t').find_map(|line| line.strip_suffix(" [can-run]"))
    }

    /// The request as its owner would retype it after each piece of advice.
    fn retyped(&self) -> Vec<Vec<String>> {
        let advice = self.diagnosis().and_then(|line| line.split_once("; "));
        let name = |option: &str| option.split('=').next().unwrap().to_owned();
        let retype = |advice: &str| {
            let (wanted, unwanted) = match advice.strip_prefix("remove ") {
                Some(unwanted) => ("", unwanted),
                None => advice.split_once(" instead of ").unwrap_or((advice, "")),
            };
            let mut words = self.words.clone();
            words.retain(|word| !unwanted.split(' ').any(|gone| name(gone) == name(word)));
            let wanted = wanted.split(' ').filter(|word| word.starts_with("--"));
            words.extend(wanted.map(|word| word.replace('\'', "")));
            words
        };
        advice.into_iter().flat_map(|(_, advice)| advice.split(", or ")).map(retype).collect()
    }
}

fn list<'t>(trials: impl IntoIterator<Item = &'t Trial>) -> String {
    let each = trials.into_iter().map(|it| format!("{}\n    {}\n", it.words.join(" "), it.said));
    each.collect()
}

fn agrees_with_slurm(enforce_part_limits: &str, seed: u64) {
    let cluster = super::site(enforce_part_limits);
    let cases = std::env::var("TAILOR_CASES").map_or(40, |count| count.parse().unwrap());
    let mut dice = Dice(seed + u64::from(cluster.release().0));
    let trials = Trial::all(&cluster, (0..cases).map(|_| dice.request()).collect());
    let remedies = Trial::all(&cluster, trials.iter().flat_map(Trial::retyped).collect());

    let (ran, stuck): (Vec<_>, Vec<_>) = trials.iter().partition(|trial| trial.ran);
    let wronged = Vec::from_iter(ran.iter().copied().filter(|it| it.diagnosis().is_some()));
    let (told, untold): (Vec<&Trial>, Vec<_>) =
        stuck.iter().partition(|it| it.diagnosis().is_some());
    let unhelped = Vec::from_iter(told.iter().copied().filter(|it| it.retyped().is_empty()));
    let failed = Vec::from_iter(remedies.iter().filter(|it| !it.ran || it.diagnosis().is_some()));
    println!(
        "{cases} requests: {} ran, of which {} were told that they cannot; {} did not, of which {} \
         were told why and {} what to type; {} remedies, of which {} did not run",
        ran.len(),
        wronged.len(),
        stuck.len(),
        told.len(),
        told.len() - unhelped.len(),
        remedies.len(),
        failed.len(),
    );
    println!("Wronged:\n{}Not told why:\n{}", list(wronged.clone()), list(untold.clone()));
    println!(
        "Remedies that failed:\n{}No remedy:\n{}",
        list(failed.clone()),
        list(unhelped.clone())
    );
    assert!(wronged.is_empty() && failed.is_empty());
    assert!(untold.len() <= (stuck.len() / 50).max(1), "fewer than 98% were told why");
    assert!(
        ran.len() * 10 >= cases && unhelped.len() * 4 <= told.len(),
        "the sample proves little"
    );
}

#[test]
fn agrees_with_a_slurm_that_lets_jobs_wait() {
    agrees_with_slurm("NO", 100);
}

#[test]
fn agrees_with_a_slurm_that_enforces_partition_limits() {
    agrees_with_slurm("ALL", 200);
}
