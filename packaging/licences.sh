#!/usr/bin/env bash
# The licences of the crates that we depend on.
#
#   packaging/licences.sh check [CARGO OPTION...]   fails unless each goes with GPL-3.0-or-later
#   packaging/licences.sh notices                   prints those that a binary package must carry
# shellcheck source-path=SCRIPTDIR
source "$(dirname "$0")/common.sh"

readonly ALLOWED=(
    0BSD Apache-2.0 Apache-2.0+LLVM-exception BSD-2-Clause BSD-3-Clause GPL-3.0-or-later
    ISC MIT Unicode-3.0 Unlicense Zlib
)

# Prints NAME VERSION EXPRESSION for each crate.
crates() {
    "$CARGO" tree --quiet --locked --prefix none --format '{p}|{l}|' "$@" |
        sed -nE 's/^([^ ]+) v([^ |]+)[^|]*\|([^|]*)\|.*/\1 \2 \3/p' | LC_ALL=C sort -u
}

# Works out an SPDX expression as arithmetic, in which an allowed licence is 1.
is_allowed() {
    local word words formula=
    read -ra words < <(sed 's/ WITH /+/g; s|/| OR |g; s/[()]/ & /g' <<<"$1")
    for word in "${words[@]}"; do
        case $word in
            AND) formula+=' &&' ;;
            OR) formula+=' ||' ;;
            \( | \)) formula+=" $word" ;;
            *) [[ " ${ALLOWED[*]} " == *" $word "* ]] && formula+=' 1' || formula+=' 0' ;;
        esac
    done
    ((formula))
}

check() {
    local list name version expression refused=()
    list=$(crates --workspace --target all --edges normal,build,dev "$@")
    while read -r name version expression; do
        is_allowed "$expression" || refused+=("$name $version: ${expression:-no licence stated}")
    done <<<"$list"
    [[ ${#refused[@]} -eq 0 ]] || die "These licences are not among those that $0 allows:" "${refused[@]}"
    echo "The licences of all $(wc -l <<<"$list") crates go with GPL-3.0-or-later."
}

notices() {
    local list host manifests name version expression manifest file digest
    local -A printed
    list=$(crates --package slurm-tailor --package tailor-cli --edges normal,no-proc-macro)
    host=$("$CARGO" --version --verbose | sed -n 's/^host: //p')
    manifests=$("$CARGO" metadata --quiet --locked --format-version 1 --filter-platform "$host" |
        grep -oP '"manifest_path":"\K[^"]*')
    echo "The programs hold Rust's standard library (MIT OR Apache-2.0) and these crates."
    while read -r name version expression; do
        # Our own crates are in no such folder.
        manifest=$(grep -F -m 1 "/$name-$version/Cargo.toml" <<<"$manifests") || continue
        printf '\n======== %s %s: %s\n' "$name" "$version" "$expression"
        for file in "${manifest%/*}"/{LICEN[CS]E,COPYING,COPYRIGHT,NOTICE}*; do
            [[ -f $file ]] || continue
            digest=$(sha256sum <"$file")
            if [[ -n ${printed[$digest]:-} ]]; then
                printf '\n-------- %s: as for %s\n' "${file##*/}" "${printed[$digest]}"
            else
                printf '\n-------- %s\n\n' "${file##*/}"
                tr -d '\r' <"$file"
                printed[$digest]=$name
            fi
        done
    done <<<"$list"
}

case ${1:-} in
    check | notices) "$@" ;;
    *) die "usage: $0 check [CARGO OPTION...] | notices" ;;
esac
