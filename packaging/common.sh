#!/usr/bin/env bash
# What the packaging scripts share. Sourcing it moves to the top of the source tree.
# shellcheck disable=SC2034 # the constants are for those scripts
set -euo pipefail
umask 022
cd "$(dirname "${BASH_SOURCE[0]}")/.."

VERSION=$(sed -n 's/^version = "\(.*\)"$/\1/p' Cargo.toml)
readonly VERSION
readonly CARGO=${CARGO:-cargo}
readonly BUILT=${CARGO_TARGET_DIR:-target}/release
readonly LIBRARY=$BUILT/libslurm_tailor.so
readonly PACKAGE_RELEASE=${PACKAGE_RELEASE:-1}
# Both formats insist on an address. This one is reserved, and reaches no one.
readonly PACKAGER=${PACKAGER:-slurm-tailor local build <packager@example.org>}

die() {
    printf '%s\n' "$@" >&2
    exit 1
}

# need PROGRAM PACKAGE
need() {
    command -v "$1" >/dev/null || die "$1 is missing: install $2."
}

# Sets SCRATCH to a folder that is removed when the script ends.
make_scratch() {
    SCRATCH=$(mktemp -d)
    trap 'rm -rf "$SCRATCH"' EXIT
}

# The Slurm series that the library was built for, which is written in it: 24.11.
built_series() {
    [[ -f $LIBRARY ]] || die "$LIBRARY is missing: run make build."
    grep -aoE "slurm-tailor $VERSION for Slurm [0-9]+\.[0-9]+" "$LIBRARY" | sed -n '1s/.* //p' ||
        die "$LIBRARY is not a build of version $VERSION: run make build."
}

# The series of the Slurm headers in an include folder: 24.11.
header_series() {
    local number
    number=$(sed -n 's/^#define[[:space:]]*SLURM_VERSION_NUMBER[[:space:]]*\(0x[[:xdigit:]]*\).*/\1/p' \
        "$1"/slurm/slurm*.h)
    [[ -n $number ]] || die "The headers in $1 state no Slurm version."
    printf '%d.%02d\n' $((number >> 16)) $((number >> 8 & 0xff))
}

# The least version above every release of a series: 24.12 for 24.11.
series_end() {
    printf '%s.%02d\n' "${1%.*}" $((10#${1#*.} + 1))
}

is_checkout() {
    [[ -e .git ]] && git rev-parse HEAD &>/dev/null
}

# When the source last changed. Archives and packages carry this date, so that they can be reproduced.
source_date() {
    if [[ -n ${SOURCE_DATE_EPOCH:-} ]]; then
        echo "$SOURCE_DATE_EPOCH"
    elif is_checkout; then
        git log -1 --format=%ct
    else
        date --reference=Cargo.toml +%s
    fi
}
