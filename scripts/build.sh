#!/usr/bin/env bash
# Builds the plugin for the Slurm whose headers are in INCLUDE_DIR, and the command.
# Prints the folder that holds both.
#
#   scripts/build.sh INCLUDE_DIR [dev|release]
#
# Every Slurm shares one target folder, so that only the plugin's own crate is compiled again.
# The results are copied out of it, where the next build cannot overwrite them.
set -euo pipefail
include_dir=${1:?usage: $0 INCLUDE_DIR [dev|release]} profile=${2:-dev}
cd "$(dirname "$0")/.."

cargo=${CARGO:-cargo}
target=$("$cargo" metadata --no-deps --format-version 1 | sed 's/.*"target_directory":"\([^"]*\)".*/\1/')
built=$target/${profile/dev/debug}
out=$built/slurm$include_dir
mkdir -p "$out"
exec 9>"$built/slurm/lock"
flock 9

[[ $include_dir == /usr/include ]] || export SLURM_INCLUDE_DIR=$include_dir
"$cargo" build --workspace --profile "$profile" >&2 9>&-

for file in libslurm_tailor.so tailor; do
    cmp -s "$built/$file" "$out/$file" && continue
    cp "$built/$file" "$out/$file.new"
    mv "$out/$file.new" "$out/$file"
done
echo "$out"
