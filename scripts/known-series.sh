#!/usr/bin/env bash
# Prints the series of the Slurm in ROOT if slurm-tailor builds for it. Otherwise it prints nothing
# and says why on standard error, but succeeds: a Debian suite may move on any day.
#
#   scripts/known-series.sh ROOT
# shellcheck source-path=SCRIPTDIR
root=$(realpath "${1:?usage: $0 ROOT}")
source "$(dirname "$0")/../packaging/common.sh"

series=$(header_series "$root/usr/include")
grep -Fx "$series" slurm-series.txt ||
    echo "NOT TESTED: $root holds Slurm $series, which slurm-series.txt does not list." >&2
