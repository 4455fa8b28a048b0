#!/bin/bash
# Runs inside the demo cluster: four corrections and a diagnosis, or with --shell a prompt.
set -euo pipefail

if [[ $EUID -eq 0 ]]; then
    sacctmgr --immediate >/dev/null <<-END
	add qos course MaxTRES=mem=100G
	add account physics QOS=normal,course DefaultQOS=normal
	add user alice Account=physics
	END
    cluster-init await-accounting
    # The plugin would learn of these within its next interval. The tour waits until it has.
    file=/var/spool/slurmctld/tailor.cluster.json
    for _ in {1..100}; do
        setpriv --reuid=slurm --regid=slurm --init-groups tailor sync
        sleep 0.5
        if grep -q alice $file && grep -q "read $file: $(stat --format=%s $file) bytes" /var/log/slurm/slurmctld.log; then
            break
        fi
    done

    # The visitor is an ordinary user, but may edit the policy and read the decision log.
    install -m 640 -o slurm -g physics /dev/null /var/log/slurm/tailor.jsonl
    chown alice /etc/slurm /etc/slurm/tailor.toml
    exec setpriv --reuid=alice --regid=physics --init-groups \
        env --chdir=/home/alice HOME=/home/alice USER=alice SHELL=/bin/bash LANG=C.UTF-8 "$0" "$@"
fi

bold='' plain=''
[[ ! -t 1 ]] || bold=$'\e[1m' plain=$'\e[0m'

allocation() {
    local record waited=0
    until record=$(scontrol --details show job "$1") && [[ $record == *JobState=RUNNING* ]]; do
        ((++waited < 600)) || { printf 'The job did not start:\n%s\n' "$record" >&2; exit 1; }
        sleep 0.1
    done
    field() { grep -oP "$1\K[^ ,]+" <<<"$record" | tail -n 1; }
    printf 'allocation: node=%s cpus=%s mem=%s gres=%s' \
        "$(field ' NodeList=')" "$(field NumCPUs=)" "$(field 'TRES=\S*mem=')" "$(field JOB_GRES=)"
    [[ $record != *OverSubscribe=NO* && $record != *Exclusive=NODE* ]] || printf ' exclusive'
    echo
}

reason() {
    local why
    # Slurm gives a vaguer reason until its scheduler has seen the job.
    for _ in {1..600}; do
        why=$(squeue --noheader --jobs="$1" --format=%r)
        [[ $why == None || $why == PartitionConfig ]] || break
        sleep 0.1
    done
    echo "pending: $why"
}

# scene TITLE SBATCH_ARGUMENT...
scene() {
    local title=$1 submitted
    shift
    printf '\n%s\n\n$ sbatch %s\n' "$bold$title$plain" "$*"
    submitted=$(sbatch "$@")
    echo "$submitted"
    "${outcome:-allocation}" "${submitted##* }"
    scancel "${submitted##* }"
}

if [[ ${1:-} == --shell ]]; then
    cat <<-END

	${bold}You are alice, on a throwaway $(sinfo --version) cluster. It ends when you exit.$plain

	$(sinfo --Node --format='%8N %10P %5c %7m %10f %G')

	Try:
	  sbatch -p gpu --gres=gpu:3g.20gb:1 basecall.sh
	  sbatch -p gpu --gres=gpu:3g.20gb:1 --mem=16G basecall.sh
	  sbatch -p gpu --gres=gpu:3g.20gb:1 --qos=course basecall.sh
	  sbatch -C mps --gres=gpu:4 --ntasks-per-node=40 solver.sh
	  sbatch -C a100 --gres=gpu:1 -c 8 train.sh
	  sbatch --gres=gpu:1 --time=2-0 solver.sh
	  squeue; scontrol show job; scancel --me
	  tailor check -v train.sh -- -C a100 --gres=gpu:1

	You may edit the policy, /etc/slurm/tailor.toml. The logs are in /var/log/slurm.

	END
    # A terminal of the cluster's own: job control cannot reach across PID namespaces.
    script --quiet /dev/null || true
    exit
fi

# Messages go to standard error; keep them in order when the tour is piped.
exec 2>&1
echo "$(sinfo --version) is up, with the policy in scripts/demo/tailor.toml."
scene "1. A job on a MIG slice states no memory, and would get the site's default of 2G." \
    -p gpu --gres=gpu:3g.20gb:1 basecall.sh
scene "2. A job asks for MPS and forgets that it needs the node to itself." \
    -C mps --gres=gpu:4 --ntasks-per-node=40 solver.sh
scene "3. A job for the A100 nodes loads modules that were built for other processors." \
    -C a100 --gres=gpu:1 -c 8 train.sh
scene "4. The first job again, under a QoS that allows 100G: the whole share would make it wait for ever." \
    -p gpu --gres=gpu:3g.20gb:1 --qos=course basecall.sh
outcome=reason scene "5. A job asks for more time than its partition allows, and Slurm lets it wait for ever." \
    --gres=gpu:1 --time=2-0 solver.sh
printf '\nTo try your own jobs and rules: make demo-shell\n'
