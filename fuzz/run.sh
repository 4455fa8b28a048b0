#!/usr/bin/env bash
# Fuzzes the TARGETs, or all, one for each core at a time. Prints the time that each got and what it did with it.
#
#   fuzz/run.sh SECONDS [TARGET...]
#
# The corpus grows in fuzz/corpus. An input that fails is left in fuzz/artifacts, beside the logs.
set -euo pipefail
seconds=${1:?usage: $0 SECONDS [TARGET...]}
shift
cd "$(dirname "$0")"
targets=("$@")
[[ $# -gt 0 ]] || mapfile -t targets < <(basename -s .rs src/bin/*.rs)
built=$(rustc --print host-tuple)/release

# Only the plugin has unsafe code for AddressSanitizer to watch; the others run faster without.
build() {
    if [[ $1 == entry_points ]]; then
        # RUSTC_BOOTSTRAP lets a stable compiler take the sanitizer's flag.
        RUSTC_BOOTSTRAP=1 CARGO_PROFILE_RELEASE_OPT_LEVEL=1 \
            cargo fuzz build --codegen-units 16 --features plugin --target-dir target/asan "$1"
    else
        cargo fuzz build --codegen-units 16 --sanitizer none "$1"
    fi
}

fuzz() {
    local target=$1 log=artifacts/$1.log outcome=ok TIMEFORMAT='%0R %0U %0S' wall user system
    mkdir -p "corpus/$target"
    [[ $target != policy ]] || cp ../config/*.toml ../tests/every-field.toml corpus/policy/
    [[ ! -d seeds/$target ]] || cp "seeds/$target"/* "corpus/$target/"
    local program=target/$built/$target
    [[ $target != entry_points ]] || program=target/asan/$built/$target
    { time "$program" "corpus/$target" -max_total_time="$seconds" -max_len=4096 \
        -timeout=120 -rss_limit_mb=1024 -print_final_stats=1 -artifact_prefix="artifacts/$target-" \
        2>"$log"; } 2>"$log.time" || outcome="FAILED: see fuzz/$log"
    read -r wall user system < <(tail -n 1 "$log.time")
    printf '| %s | %s s | %s s | %s | %s |\n' "$target" "$wall" $((user + system)) \
        "$(sed -n 's/^stat::number_of_executed_units: *//p' "$log")" "$outcome"
    [[ $outcome == ok ]]
}

mkdir -p artifacts
for target in "${targets[@]}"; do
    build "$target"
done
printf '| Target | Wall time | CPU time | Inputs | Outcome |\n|---|--:|--:|--:|---|\n'
status=0 running=0
for target in "${targets[@]}"; do
    if ((running == $(nproc))); then
        wait -n || status=1
        running=$((running - 1))
    fi
    fuzz "$target" &
    running=$((running + 1))
done
for ((; running > 0; running--)); do
    wait -n || status=1
done
exit $status
