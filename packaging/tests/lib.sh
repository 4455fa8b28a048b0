#!/usr/bin/env bash
# Assertions, and what the stages do in their cluster. Progress goes to standard error.
set -Eeuo pipefail
trap 'echo "FAILED at ${BASH_SOURCE[0]}:$LINENO: $BASH_COMMAND" >&2' ERR

readonly LOG=/var/log/slurm/slurmctld.log

step() {
    echo "  $1" >&2
}

fail() {
    printf '%s\n' "FAILED at ${BASH_SOURCE[-1]}:${BASH_LINENO[-2]}: $1" "${@:2}" >&2
    exit 1
}

# quietly COMMAND...: it succeeds. What it printed is left in `output`.
quietly() {
    output=$("$@" 2>&1) || fail "$*" "$output"
}

# says TEXT COMMAND...: it succeeds, and prints TEXT.
says() {
    quietly "${@:2}"
    [[ $output == *"$1"* ]] || fail "${*:2} did not say: $1" "$output"
}

# refuses TEXT COMMAND...: it fails, and prints TEXT.
refuses() {
    ! output=$("${@:2}" 2>&1) || fail "${*:2} succeeded" "$output"
    [[ $output == *"$1"* ]] || fail "${*:2} did not say: $1" "$output"
}

same() {
    [[ $1 == "$2" ]] || fail "these differ" "$(diff <(echo "$1") <(echo "$2") || true)"
}

as_alice() {
    setpriv --reuid=alice --regid=physics --clear-groups env HOME=/home/alice "$@"
}

site_files() {
    find /etc/slurm -printf '%p %u %m %T@\n' | sort
}

our_files() {
    find /usr /etc -name '*tailor*' -not -path '/etc/slurm/*' | sort
}

restart_slurmctld() {
    cluster-init stop-slurmctld
    cluster-init start-slurmctld
}

# It names no hardware, so only the cluster file can tell what a quarter of the node is.
write_policy() {
    printf '%s\n' 'version = 2' '[[rule]]' 'id = "quarter"' 'set = { mem = "25% share" }' >/etc/slurm/tailor.toml
}

# enable_plugin [FOLDER]: the folder is for a slurmd that does not have it in its PluginDir.
# shellcheck disable=SC2120
enable_plugin() {
    echo JobSubmitPlugins=tailor >>/etc/slurm/slurm.conf
    # If it did not load, no job would run.
    echo "required ${1:+$1/}spank_tailor.so" >/etc/slurm/plugstack.conf
    restart_slurmctld
    # The plugin finds the command by itself, and runs it.
    timeout 120 sh -c "until grep -q 'tailor: read ' $LOG; do sleep 0.1; done" ||
        fail "the plugin read no cluster file" "$(grep tailor $LOG)"
}

disable_plugin() {
    sed -i /^JobSubmitPlugins=/d /etc/slurm/slurm.conf
    rm /etc/slurm/plugstack.conf
    restart_slurmctld
}

# Runs a job that prints the memory that it was given.
run_job() {
    # shellcheck disable=SC2016 # the job expands this
    as_alice timeout 120 srun --chdir=/tmp --exclusive --mem=1G sh -c 'squeue --noheader --job=$SLURM_JOB_ID --format=memory=%m'
}

job_is_corrected() {
    says memory=3G run_job
    [[ $output == *"tailor: "*"--mem=3G"*"[quarter]"* ]] || fail "the user was not told" "$output"
}

job_is_untouched() {
    says memory=1G run_job
    [[ $output != *tailor* ]] || fail "the plugin spoke" "$output"
}

# has_everything PREFIX PLUGIN_DIR
has_everything() {
    quietly ls -L "$2"/{job_submit,spank}_tailor.so "$1"/share/man/man1/tailor{,-check,-sync}.1* \
        "$1"/share/{bash-completion/completions/tailor,fish/*/tailor.fish,zsh/*/_tailor} \
        "$1"/share/slurm-tailor/{tailor.schema.json,alerts.yml}
    quietly env --chdir="$1/share/doc/slurm-tailor" xargs --arg-file=/opt/tests/manual ls
    quietly "$1/bin/tailor" test "$1/share/slurm-tailor/examples/jean-zay.toml"
}
