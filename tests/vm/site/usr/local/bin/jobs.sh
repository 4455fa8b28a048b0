#!/bin/bash
# Runs the jobs of the virtual machine, and prints what each wrote under "== NAME".
# shellcheck disable=SC2016 # the jobs expand their own variables
cd /home/alice || exit

as_alice() {
    setpriv --reuid=2001 --regid=2001 --clear-groups "$@"
}

# Asks less often when asking is slow, so that a starved machine spends its time on the jobs.
await_idle() {
    local asked
    while asked=$SECONDS && [[ -n $(squeue --noheader --format=%i) ]]; do
        sleep "$((2 * (SECONDS - asked))).5"
    done
}

# batch NAME SCRIPT OPTION...
batch() {
    as_alice sbatch --quiet --job-name="$1" --output="$1.out" --wrap="$2" "${@:3}"
}

# interactive NAME COMMAND...
interactive() {
    as_alice "${@:2}" </dev/null >"$1.out" 2>&1
}

readonly EAT='tail /dev/zero'

batch mem "$EAT" -w n1 --mem=60M
batch per-cpu "$EAT" -w n1 -c2 --mem-per-cpu=30M
LANG=fr_FR.UTF-8 batch per-gpu "$EAT" -w n1 -G2 --mem-per-gpu=30M
batch small-node "$EAT" -w n2 --mem=60M
await_idle
batch several-kills "srun $EAT; $EAT; true" -w n1 -n2 --mem=60M
batch step-limit "srun --mem=40M $EAT" -w n1 --mem=200M
batch other-kill 'kill -KILL $$' -w n1 --mem=60M
TAILOR_QUIET=oom batch quiet "$EAT" -w n1 --mem=60M
interactive srun srun -w n1 -G1 --mem-per-gpu=60M tail /dev/zero
await_idle

# More than the machine really has.
batch full-node "$EAT" -w n1 --mem=4G
await_idle

batch short 'head -c 30M /dev/zero | tail -c 30M >/dev/null' -w n1 -c4 --mem=4G
await_idle

# These become long enough to judge, in no time.
batch long 'touch long.started; until [ -e later ]; do sleep 0.2; done' -w n1 -c4 --mem=4G
batch two-nodes 'touch two.started; until [ -e later ]; do sleep 0.2; done' -N2 --mem=100M
until [[ -e long.started && -e two.started ]]; do sleep 0.2; done
date --set='+90 seconds' >/dev/null
touch later
await_idle

batch neighbour 'touch neighbour.started; until [ -e done ]; do sleep 0.5; done' -w n1 -G2
until [[ -e neighbour.started ]]; do sleep 0.2; done
interactive mps salloc --quiet -J mps -w n1 -G2 --mem=200M bash -c '
    srun --exact -G1 client
    srun client
    pid=$(cat /run/slurm-tailor/$SLURM_JOB_ID.n1/pipe/*.pid)
    grep -E "^0::/.|memory|devices" /proc/$pid/cgroup
    srun bash -c "[[ /proc/$pid/ns/mnt -ef /proc/self/ns/mnt ]] && echo same mounts"
    cat /run/slurm-tailor/$SLURM_JOB_ID.n1/log/devices.log'
touch 'done'
await_idle

{
    ls -A /run/slurm-tailor
    find /sys/fs/cgroup -type d \( -name 'job_*' -o -name tailor_mps -o -path '*.scope/s[0-9A-Z]*' \)
    grep -lsa 'cuda-mp[s]' /proc/[0-9]*/cmdline
    sinfo --noheader --format=%t
} >left.out

for output in *.out; do
    echo "== ${output%.out}"
    cat "$output"
done
