#!/usr/bin/env bash
# Prints the path of a Debian root that holds the Slurm of SUITE, and builds it first if need be.
#
#   scripts/root.sh SUITE [PACKAGE...]
#
# With PACKAGEs, the root is a copy of the plain one with those in the place of accounting. Roots
# are cached outside the checkout and appear whole or not at all; one that lacks a package is
# completed. Treat them as read-only; delete one to refresh it.
set -euo pipefail

readonly SLURM_PACKAGES=(slurmctld slurmd slurm-client libslurm-dev slurm-wlm-basic-plugins munge iproute2)
readonly ACCOUNTING_PACKAGES=(slurmdbd slurm-wlm-mysql-plugin mariadb-server)
readonly CACHE=${TAILOR_CACHE:-${XDG_CACHE_HOME:-$HOME/.cache}/slurm-tailor}

# The mirror that this machine already gets Debian from.
mirror() {
    # shellcheck disable=SC2016 # apt expands this, not the shell
    apt-get indextargets --format '$(REPO_URI)' 'Label: Debian' | sort -u | head -n 1 | grep .
}

bootstrap() {
    local root=$1 suite=$2 mirror
    mirror=$(mirror) || { echo "apt knows no Debian mirror: run apt-get update"; return 1; }
    # The sid script also serves suites that are newer than the host's debootstrap.
    debootstrap --variant=minbase "$suite" "$root" "$mirror" /usr/share/debootstrap/scripts/sid
    printf '#!/bin/sh\nexit 101\n' >"$root/usr/sbin/policy-rc.d"
    chmod +x "$root/usr/sbin/policy-rc.d"
    echo force-unsafe-io >"$root/etc/dpkg/dpkg.cfg.d/unsafe-io"
    apt-config dump | grep -iE '^Acquire::(Check-Valid-Until|Check-Date|https?::Proxy)' >"$root/etc/apt/apt.conf.d/90host" || true
}

add_packages() {
    local root=$1
    shift
    mount -t proc proc "$root/proc"
    mount --rbind /dev "$root/dev"
    cp --dereference /etc/resolv.conf /etc/hosts "$root/etc/"
    export DEBIAN_FRONTEND=noninteractive LC_ALL=C
    chroot "$root" apt-get update
    chroot "$root" apt-get install --yes --no-install-recommends --autoremove --purge "$@"
    chroot "$root" apt-get clean
}

# Runs in mount and PID namespaces of its own, so that no mount or process outlives it.
if [[ ${1:-} == --fill ]]; then
    root=$2 suite=$3
    shift 3
    [[ -d $root ]] || bootstrap "$root" "$suite"
    add_packages "$root" "$@"
    exit
fi

if [[ $# -eq 0 || $1 == -* ]]; then
    echo "usage: $0 SUITE [PACKAGE...]" >&2
    exit 2
fi
suite=$1
shift
root=$CACHE/roots/$suite
[[ $# -eq 0 ]] || root+=-$(printf '%s\n' "$@" | sort | sha256sum | cut -c 1-8)

if [[ $# -eq 0 ]]; then
    wanted=("${SLURM_PACKAGES[@]}" "${ACCOUNTING_PACKAGES[@]}") unwanted=()
else
    wanted=("${SLURM_PACKAGES[@]}" "$@") unwanted=("${ACCOUNTING_PACKAGES[@]}")
fi

is_complete() {
    local states
    states=$(dpkg-query --admindir="$root/var/lib/dpkg" --show --showformat='${db:Status-Status}\n' \
        "${wanted[@]}" 2>/dev/null) && [[ $(sort -u <<<"$states") == installed ]]
}

if ! is_complete; then
    mkdir -p "$CACHE/roots"
    [[ $EUID -eq 0 ]] || exec sudo env TAILOR_CACHE="$CACHE" "$0" "$suite" "$@"
    exec 9>"$root.lock"
    flock 9
fi
if ! is_complete; then
    rm -rf --one-file-system "$root.partial"
    if [[ -d $root ]]; then
        mv "$root" "$root.partial"
    elif [[ $# -gt 0 ]]; then
        plain=$("$0" "$suite")
        cp -a --reflink=auto "$plain" "$root.partial"
    fi
    echo "Building a Debian $suite root in $root, once, with: ${wanted[*]}" >&2
    if ! unshare --mount --pid --fork --kill-child "$0" --fill "$root.partial" "$suite" \
        "${wanted[@]}" "${unwanted[@]/%/-}" >"$root.log" 2>&1; then
        tail -n 20 "$root.log" >&2
        echo "Could not build $root; the whole log is $root.log" >&2
        exit 1
    fi
    mv "$root.partial" "$root"
fi
echo "$root"
