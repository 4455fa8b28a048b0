#!/usr/bin/env bash
# Builds slurm-tailor and shows it at work on a throwaway cluster. With --shell, opens a prompt there.
set -euo pipefail
cd "$(dirname "$0")"

command -v "${CARGO:-cargo}" >/dev/null || { echo "cargo is not on the path: install Rust 1.85 or later." >&2; exit 1; }
echo "Building slurm-tailor..."
built=$(./build.sh /usr/include)

site=$(mktemp -d)
trap 'rm -rf "$site"' EXIT
mkdir -p "$site"/{etc/slurm,home,usr/local/{bin,lib/slurm}}
ln -s "$PWD"/demo/{site.conf,tailor.toml} "$site/etc/slurm/"
ln -s "$PWD/demo/jobs" "$site/home/alice"
ln -s "$PWD/demo/tour.sh" "$site/usr/local/bin/tour"
ln -s /bin/true "$site/usr/local/bin/module"
ln -s "$built/tailor" "$site/usr/local/bin/"
ln -s "$built/libslurm_tailor.so" "$site/usr/local/lib/slurm/job_submit_tailor.so"

echo "Starting a real Slurm cluster with stand-in GPUs, in private namespaces (this needs root)..."
./cluster.sh / "$site" tour "$@"
echo "The cluster is gone."
