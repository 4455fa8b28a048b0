#!/usr/bin/env bash
# Assertions, and what the stages do in their cluster. Progress goes to standard error.
set -Eeuo pipefail
trap 'echo "FAILED at ${BASH_SOURCE[0]}:$LINENO: $BASH_COMMAND" >&2' ERR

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

write_policy() {
    printf '%s\n' 'version = 1' '[[rule]]' 'id = "time"' 'default = { time = "0:42:00" }' >/etc/slurm/tailor.toml
}

# enable_plugin [FOLDER]: the folder is for a slurmd that does not have it in its PluginDir.
# shellcheck disable=SC2120
enable_plugin() {
    echo JobSubmitPlugins=tailor >>/etc/slurm/slurm.conf
    # If it did not load, no job would run.
    echo "required ${1:+$1/}spank_tailor.so" >/etc/slurm/plugstack.conf
    restart_slurmctld
}

disable_plugin() {
    sed -i /^JobSubmitPlugins=/d /etc/slurm/slurm.conf
    rm /etc/slurm/plugstack.conf
    restart_slurmctld
}

# Runs a job that prints the time limit that it was given.
run_job() {
    # shellcheck disable=SC2016 # the job expands this
    as_alice timeout 120 srun --chdir=/tmp sh -c 'squeue --noheader --job=$SLURM_JOB_ID --format=limit=%l'
}

job_is_corrected() {
    says limit=42:00 run_job
    [[ $output == *"tailor: added --time="*"[time]"* ]] || fail "the user was not told" "$output"
}

job_is_untouched() {
    says limit=UNLIMITED run_job
    [[ $output != *tailor* ]] || fail "the plugin spoke" "$output"
}

# has_everything PREFIX PLUGIN_DIR
has_everything() {
    quietly ls -L "$2"/{job_submit,spank}_tailor.so "$1"/share/man/man1/tailor{,-check}.1* \
        "$1"/share/{bash-completion/completions/tailor,fish/*/tailor.fish,zsh/*/_tailor} \
        "$1"/share/{slurm-tailor/tailor.schema.json,doc/slurm-tailor/packages.md}
    quietly "$1/bin/tailor" test "$1/share/slurm-tailor/examples/jean-zay.toml"
}
