//! Seeded requests for the site, of which about half cannot run. None contradicts itself.

use crate::dice::Dice;

impl Dice {
    fn word<'w>(&mut self, words: &'w str) -> &'w str {
        self.pick(&Vec::from_iter(words.split(' ')))
    }

    /// In `percent` of cases, one of `forms` with one of `values` for its `#`.
    fn option(&mut self, percent: u64, forms: &str, values: &str) -> Option<String> {
        let option = self.word(forms).replace('#', self.word(values)).replace('+', " ");
        (self.below(100) < percent).then_some(option)
    }

    /// A client and its options, each of which is one word.
    pub(super) fn request(&mut self) -> Vec<String> {
        let client = self.word("sbatch sbatch sbatch sbatch salloc");
        let has_gpus = self.below(3) == 0;
        let mut layout = self.option(
            50,
            "#",
            "--ntasks=2 --ntasks=4 --ntasks=12 --ntasks=30 --ntasks=60 --nodes=1 --nodes=2 \
             --nodes=2 --nodes=3 --nodes=5 --nodes=1-3 --nodes=1+--ntasks=6 --nodes=1+--ntasks=20 \
             --nodes=2+--ntasks=10 --nodes=2+--ntasks-per-node=2 --ntasks-per-node=10 \
             --nodes=2+--ntasks=8+--ntasks-per-node=4 --ntasks=6+--ntasks-per-node=3",
        );
        let mut options = Vec::new();
        if has_gpus {
            let (forms, counts) = match layout.as_deref() {
                None if client == "sbatch" => {
                    ("--gres=gpu:# --gpus=# --gpus-per-node=#", "1 2 3 5 7")
                }
                None => ("--gres=gpu:# --gpus=#", "1 2 3 5 7"),
                Some("--ntasks=2" | "--ntasks=4") => ("--gpus-per-task=#", "1 1 2 3"),
                Some(_) => ("--gres=gpu:#", "1 1 2 4"),
            };
            let kind = self.word("    a100: a100: v100: v100: A100: h100:");
            options.push(self.option(100, &forms.replace('#', &format!("{kind}#")), counts));
            options.push(self.option(
                85,
                "--partition=#",
                "gpu gpu gpu gpu mixed mixed GPU fast,gpu",
            ));
            options.push(self.option(35, "--cpus-per-task=# --cpus-per-gpu=#", "2 2 4 6 12"));
            options.push(self.option(40, "--mem=# --mem-per-gpu=#", "4G 8G 20G 40G 80G 200G"));
            layout = layout.filter(|_| self.below(2) == 0 || forms.contains("task"));
        } else {
            let partitions = "fast fast long long long long mixed capped capped whole bio lab veiled gpu \
                              lnog fast,long capped,bio";
            options.push(self.option(75, "--partition=#", partitions));
            options.push(self.option(35, "--cpus-per-task=#", "2 2 3 4 8 12 20"));
            let memory = "--mem=2G --mem=12G --mem=20G --mem=60G --mem=200G --mem=0 \
                          --mem-per-cpu=1G --mem-per-cpu=3G --mem-per-cpu=6G --mem-per-cpu=40G";
            options.push(self.option(45, "#", memory));
        }
        options.extend([
            layout,
            self.option(55, "--time=#", "10 10 20 40 100 300 2-0 9-0"),
            self.option(
                28,
                "--qos=#",
                "normal brief brief strict strict free free shared double secret breif",
            ),
            self.option(14, "--account=#", "physics course course course biology phisics"),
            self.option(14, "--constraint=#", "intel amd ib fat amd&ib intel&fat intel|amd itnel"),
            self.option(5, "--licenses=#", "matlab matlab:4 matlab:9 mathlab:1"),
            self.option(5, "--exclusive --hint=nomultithread", ""),
            self.option(2, "--tmp=#", "1G"),
            self.option(4, "--exclude=#", "c1 c[1-2] g1 x9"),
            self.option(4, "--reservation=#", "ours ours theirs ourz"),
        ]);
        let says = |name: &str| options.iter().flatten().any(|option| option.contains(name));
        let (has_nodes, has_gres) = (says("--n") || says("--exclude"), says("--gres"));
        options.push(self.option(
            if has_nodes { 0 } else { 7 },
            "--nodelist=#",
            "c1 t1 g1 c[1-2] c7",
        ));
        options.push(self.option(if has_gres { 0 } else { 3 }, "--gres=nvme:#", "1 9"));
        let options = options.iter().flatten().flat_map(|option| option.split(' '));
        [client].into_iter().chain(options).map(str::to_owned).collect()
    }
}
