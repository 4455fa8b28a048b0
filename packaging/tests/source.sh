#!/usr/bin/env bash
# Builds and installs the source archive on a controller with no network, with Debian's own Rust.
# Writes the packages that it then makes to standard output, as a tar archive.
# shellcheck source-path=SCRIPTDIR
source "$(dirname "$0")/lib.sh"

# Optimizing takes most of a release build's time, and none of what is tested here depends on it.
export CARGO_PROFILE_RELEASE_OPT_LEVEL=0 CARGO_PROFILE_RELEASE_LTO=off

plugins=$(echo /usr/lib/*/slurm-wlm)
cd /home/alice
as_alice tar --extract --file=/opt/source.tar.gz
cd slurm-tailor-*

step "this is the oldest Rust that Cargo.toml allows, with GNU ld"
says "rustc $(sed -n 's/^rust-version = "\(.*\)"/\1/p' Cargo.toml)." rustc --version
says "GNU ld" ld --version

step "the archive builds offline"
quietly as_alice make build
[[ $(readelf --string-dump=.comment target/release/libslurm_tailor.so) != *LLD* ]]

step "make install takes a user's build as it is, and enables nothing"
write_policy
site=$(site_files)
quietly make install CARGO=false
has_everything /usr/local "$plugins"
same "$(site_files)" "$site"

step "what it installed corrects a job"
enable_plugin
job_is_corrected

step "make uninstall leaves nothing"
disable_plugin
quietly make uninstall
same "$(our_files)" ""

step "PREFIX and DESTDIR, with a Slurm under another prefix"
slurm="/opt/slurm 2"
install -D -t "$slurm/include/slurm" /usr/include/slurm/*.h
install=(make install PREFIX=/opt/tailor DESTDIR="/tmp/a stage" SLURM_INCLUDE_DIR="$slurm/include")
refuses "Set SLURM_PLUGIN_DIR" "${install[@]}"
install -D -t "$slurm/lib64/slurm" "$plugins/select_cons_tres.so"
quietly "${install[@]}"
has_everything "/tmp/a stage/opt/tailor" "/tmp/a stage$slurm/lib64/slurm"
same "$(our_files; find /opt -maxdepth 1 -name tailor; find "$slurm" -name '*tailor*')" ""

step "SLURM_PLUGIN_DIR"
quietly "${install[@]}" SLURM_PLUGIN_DIR=/srv/plugins
has_everything "/tmp/a stage/opt/tailor" "/tmp/a stage/srv/plugins"

step "a build for another series is not installed"
rm -r "/tmp/a stage"
sed -i 's/\(define SLURM_VERSION_NUMBER\) .*/\1 0x630502/' "$slurm/include/slurm/slurm_version.h"
refuses "is of Slurm 99.05, so nothing was installed" "${install[@]}"
[[ ! -e "/tmp/a stage" ]]

step "make deb and make rpm, twice over for the upgrades"
quietly as_alice make deb rpm
quietly as_alice make deb rpm PACKAGE_RELEASE=2
tar --create dist
