#!/usr/bin/env bash
# Builds the plugin for the Slurm of ROOT, and the command. Prints the folder that holds both.
#
#   scripts/build.sh ROOT [dev|release]
#
# Every root shares one target folder, so that only the plugin's own crate is compiled again.
# The results are copied out of it, where the next build cannot overwrite them.
set -euo pipefail
root=${1:?usage: $0 ROOT [dev|release]} profile=${2:-dev}
cd "$(dirname "$0")/.."

cargo=${CARGO:-cargo}
target=$("$cargo" metadata --no-deps --format-version 1 | sed 's/.*"target_directory":"\([^"]*\)".*/\1/')
built=$target/${profile/dev/debug}
name=host
[[ $root == / ]] || name=$(basename "$root")
out=$built/slurm/$name
mkdir -p "$out"
exec 9>"$built/slurm/lock"
flock 9

[[ $root == / ]] || export SLURM_INCLUDE_DIR=$root/usr/include
"$cargo" build --workspace --profile "$profile" >&2 9>&-

for file in libslurm_tailor.so tailor; do
    cmp -s "$built/$file" "$out/$file" && continue
    cp "$built/$file" "$out/$file.new"
    mv "$out/$file.new" "$out/$file"
done
echo "$out"
