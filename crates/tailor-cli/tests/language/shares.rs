//! What one GPU is worth.

use tailor_core::vocabulary::Resource;

use crate::{expect, parse, policy};

#[test]
fn memory_follows_the_slice_in_every_spelling() {
    expect(
        &policy(&["default = { mem-per-gpu = 'share' }"]),
        &[
            ("-p gpu --gres=gpu:1g.5gb:1", "mem-per-gpu=35G"),
            ("-p gpu --gres=gpu:7g.40gb:1", "mem-per-gpu=250G"),
            ("-p gpu --gres=gpu:a100_3g.19gb:2", "mem-per-gpu=125G"),
            ("-p gpu -G 3g.20gb:6", "mem-per-gpu=125G"),
            ("-p gpu --gpus-per-node=3g.20gb:1 -N2", "mem-per-gpu=125G"),
            ("-p gpu --gpus-per-task=3g.20gb:1 -n2", "mem-per-gpu=125G"),
            ("-p gpu --gpus-per-socket=3g.20gb:1 --sockets-per-node=2", "mem-per-gpu=125G"),
            ("-p gpu --ntasks-per-gpu=2 -n4", "mem-per-gpu=250G"),
            ("-p gpu --gres=gpu:half:1", "gres=gpu:3g.20gb:1 mem-per-gpu=125G"),
            ("-p gpu --gres=gpu:1g.5gb:2,gpu:3g.20gb:1", "mem=195G"),
            ("-p gpu --gres=gpu:1g.5gb:1 --exclusive", "mem=0"),
            ("srun -p gpu --gres=gpu:3g.20gb:1", "mem-per-gpu=125G"),
            ("-p gpu,big --gres=gpu:1", "mem-per-gpu=250G"),
            ("-p gpu,big --gres=gpu:4", "mem-per-gpu=300G"),
            ("-p gpu --gres=gpu:3g.20gb:1 --mem-per-cpu=1G", ""),
            ("-p gpu --gres=gpu:3g.20gb:5", ""),
            ("-p elsewhere --gres=gpu:1", ""),
            ("-p gpu --gres=gpu:0", ""),
        ],
    );
}

#[test]
fn cpus_per_task_divide_the_cores_of_the_gpus() {
    expect(
        &policy(&["default = { cpus-per-task = 'share' }"]),
        &[
            ("-p gpu --gres=gpu:1", "cpus-per-task=32 ntasks=1"),
            ("-p gpu --gres=gpu:1 --hint=nomultithread", "cpus-per-task=16 ntasks=1"),
            ("-p big --gres=gpu:4 -N2 --ntasks-per-node=4", "cpus-per-task=24"),
            ("-p big --gres=gpu:1 -N1-2", "cpus-per-task=24 ntasks-per-node=1"),
            ("-p big --gpus-per-task=1 -n6", "cpus-per-task=24"),
            ("-p big --gres=gpu:1 --ntasks-per-node=5", "cpus-per-task=4"),
            ("srun -p big --gres=gpu:1", "cpus-per-task=24"),
            ("-p big --gres=gpu:1 --ntasks-per-node=48", ""),
            ("-p big -G 6", ""),
            ("-p big --gres=gpu:2 -n8", ""),
            ("-p big --gres=gpu:1 --cpus-per-gpu=2", ""),
            ("-p big --gres=gpu:1 --mincpus=2", ""),
            ("-p big --gres=gpu:4 --exclusive", ""),
            ("-p big --gres=gpu:4 -N2 << srun --ntasks-per-node=4 a.out", ""),
        ],
    );
}

#[test]
fn bounds_go_by_the_share_that_spares_the_job() {
    expect(
        &policy(&["limit = { mem-per-gpu = { min = '50% share', max = 'share' } }"]),
        &[
            ("-p gpu,big --gres=gpu:1 --mem=125G", ""),
            ("-p gpu,big --gres=gpu:1 --mem=300G", ""),
            ("-p gpu,big --gres=gpu:1 --mem=124G", "refused:a"),
            ("-p gpu,big --gres=gpu:1 --mem=301G", "refused:a"),
            ("-p gpu --gres=gpu:2 -c10 --mem-per-cpu=50G", ""),
            ("-p gpu --gres=gpu:2 -c10 --mem-per-cpu=51G", "refused:a"),
            ("-p gpu --gres=gpu:1 --mem=0", "refused:a"),
            ("-p gpu --gres=gpu:1g.5gb:1 --mem=0 --exclusive", ""),
            ("-p gpu --gres=gpu:1g.5gb:1 --mem-per-gpu=35G --exclusive", ""),
            ("-p gpu --gres=gpu:1g.5gb:1 --mem=35G --exclusive", "refused:a"),
            ("-p gpu --gres=gpu:1", ""),
        ],
    );
}

#[test]
fn any_card_is_cut_by_the_same_arithmetic() {
    for (keys, gpu_type, gib) in [
        ("vram = '40G'", "1g.10gb", 70),
        ("vram = '80G'", "nvidia_h100_80gb_hbm3_1g.10gb", 40),
        ("vram = '141G'", "1g.35gb", 70),
        ("vram = '80G'", "3g.39gb", 140),
        ("vram = '40G'", "1c.3g.20gb", 46),
        ("vram = '40G'\nmig-share = 'compute'", "3g.20gb", 120),
        ("vram = '40G'\nmig-share = 'memory'", "4g.20gb", 140),
        ("vram = '24G'\nmig-slices = 4", "2g.12gb", 140),
        ("share.'5gb' = { mem = '1G' }\nshare.'1g.5gb' = { mem = '36G' }", "a100_1g.5gb", 36),
    ] {
        let policy = parse(&format!("[[pool]]\nname = 'p'\nmem = '560G'\ncards = 2\n{keys}"));
        assert_eq!(
            policy.pools[0].share(gpu_type, Resource::Memory),
            Some(gib * 1024),
            "{gpu_type}"
        );
    }
}

#[test]
fn a_sites_own_figures_stop_at_the_node() {
    let policy = parse(
        "[[pool]]\nname = 'p'\nmem = '500G'\ncards = 2\ngpu-types = ['1g.5gb', '7g.40gb']
         share.'1g.5gb' = { mem = '36G' }
         [[rule]]\nid = 'a'\nwhen = { mig = true }\ndefault = { mem-per-gpu = 'share' }",
    );
    expect(
        &policy,
        &[
            ("--gres=gpu:1g.5gb:13", "mem-per-gpu=36G"),
            ("--gres=gpu:1g.5gb:14", "mem-per-gpu=35G"),
            ("--gres=gpu:1", "mem-per-gpu=36G"),
            ("--gres=gpu:gg.51b:1", "gres=gpu:1g.5gb:1 mem-per-gpu=36G"),
        ],
    );
}
