#!/usr/bin/env bash
# Runs COMMAND in a Slurm cluster inside a virtual machine, whose cgroups and memory are its own.
#
#   scripts/vm.sh ROOT SITE v1|v2 COMMAND
#
# ROOT and SITE are as for cluster.sh, and COMMAND is one path. Prints what COMMAND printed.
# The machine is emulated, has no network and no disk: it runs from an initramfs that holds Slurm,
# a few tools and their libraries. Debian's kernel is downloaded once, into the cache, and so is
# its emulator if this machine has none.
set -euo pipefail
umask 022

readonly CACHE=${TAILOR_CACHE:-${XDG_CACHE_HOME:-$HOME/.cache}/slurm-tailor}
readonly PATIENCE=1200
PROGRAMS=(
    munged slurmctld slurmd slurmstepd salloc sbatch scancel scontrol sinfo squeue srun
    bash sh cat chmod chown date dirname env find grep head hostname ip ln ls mkdir mkfifo mknod mount mv
    realpath rm sed seq setpriv setsid sleep sort stat tail touch true
)

if [[ $# -ne 4 ]]; then
    echo "usage: $0 ROOT SITE v1|v2 COMMAND" >&2
    exit 2
fi
[[ $EUID -eq 0 ]] || exec sudo env TAILOR_CACHE="$CACHE" "$0" "$@"
root=$1 site=$2 cgroups=$3 command=$4
scripts=$(dirname "$0")

work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
tree=$work/tree

memory=512 accounting=
if grep -qi '^AccountingStorageType=accounting_storage/slurmdbd' "$site/etc/slurm/site.conf"; then
    memory=1024 accounting=yes
    PROGRAMS+=(mariadbd slurmdbd sacct sacctmgr install)
fi

fetch_kernel() {
    local package
    package=$(apt-cache depends linux-image-cloud-amd64 | sed -n '/Depends: linux-image/{s/.* //p;q}')
    [[ -n $package ]] || { echo "apt knows no linux-image-cloud-amd64: run apt-get update" >&2; exit 1; }
    (cd "$work" && apt-get download -o APT::Sandbox::User=root --quiet=2 "$package") >&2
    dpkg-deb --fsys-tarfile "$work"/*.deb | tar --extract --to-stdout --wildcards '*/vmlinuz-*' >"$1.partial"
    mv "$1.partial" "$1"
}

# Unpacked, since installing it would remove a qemu-utils of another release, such as a backport.
fetch_emulator() {
    local package
    mkdir -p "$work/packages/partial"
    apt-get install --download-only --reinstall --no-install-recommends --yes --quiet=2 \
        -o APT::Sandbox::User=root -o Debug::NoLocking=1 -o Dir::Cache::archives="$work/packages" \
        qemu-system-x86 qemu-system-common qemu-system-data seabios >&2
    rm -rf "$1.partial"
    for package in "$work"/packages/*.deb; do
        dpkg-deb --extract "$package" "$1.partial"
    done
    mv "$1.partial" "$1"
}

has_emulator() {
    command -v qemu-system-x86_64 >/dev/null
}

emulate() {
    if has_emulator; then
        timeout --foreground $PATIENCE qemu-system-x86_64 "$@"
        return
    fi
    local libraries=("$emulator"/{,usr/}lib/*-linux-gnu*)
    local IFS=:
    LD_LIBRARY_PATH="${libraries[*]}" QEMU_MODULE_DIR=${libraries[-1]}/qemu \
        timeout --foreground $PATIENCE "$emulator/usr/bin/qemu-system-x86_64" \
        -L "$emulator/usr/share/qemu" -L "$emulator/usr/share/seabios" "$@"
}

# Prints the programs, Slurm's plugins and the libraries that they need, as ROOT names them.
needed_files() {
    # shellcheck disable=SC2016 # expanded inside ROOT
    chroot "$root" /usr/bin/env PATH=/usr/sbin:/usr/bin accounting="$accounting" bash -ec '
        files=($(type -P "$@") /usr/lib/*/libgcc_s.so.1)
        for plugin in /usr/lib/*/slurm-wlm/*.so; do
            case ${plugin##*/} in
                accounting_storage_mysql.so) [[ -z $accounting ]] || files+=("$plugin") ;;
                # Large, unused, or in need of libraries that are both.
                data_parser_* | openapi_* | rest_* | *_mysql.so | *_hdf5.so | *_influxdb.so) ;;
                *_elasticsearch.so | *_kafka.so | *_ipmi.so | *_xcc.so | *_rrd.so | gpu_rsmi.so | mpi_pmix*) ;;
                *) files+=("$plugin") ;;
            esac
        done
        printf "%s\n" "${files[@]}"
        [[ -z $accounting ]] || printf "%s\n" /usr/share/m*/{m*_system_tables.sql,english/errmsg.sys}
        ldd "${files[@]}" | grep -o "/[^ ]* (0x" | cut -d " " -f 1
    ' bash "${PROGRAMS[@]}" | sort -u
}

build_tree() {
    mkdir -p "$tree"/{dev,etc/munge,etc/slurm,proc,run,sys,tmp,usr/{bin,sbin,lib,lib64,local/sbin}}
    ln -s usr/{bin,sbin,lib,lib64} "$tree"
    chmod 1777 "$tree/tmp"
    needed_files | chroot "$root" tar --create --dereference --hard-dereference --absolute-names --files-from - |
        tar --extract --keep-directory-symlink --transform 's,^/,,' --absolute-names --directory "$tree"
    cp -R --dereference "$site/." "$tree"
    install "$scripts/cluster-init.sh" "$tree/usr/local/sbin/cluster-init"
    install "$scripts/vm-init.sh" "$tree/init"
}

kernel=$CACHE/vm/vmlinuz emulator=$CACHE/vm/emulator
mkdir -p "$CACHE/vm"
{
    flock 9
    [[ -e $kernel ]] || fetch_kernel "$kernel"
    has_emulator || [[ -e $emulator ]] || fetch_emulator "$emulator"
} 9>"$kernel.lock"

build_tree
(cd "$tree" && find . | cpio --create --format=newc --owner=0:0 --quiet) >"$work/initramfs"

# The machine ends with a reboot, which -no-reboot turns into an exit.
emulate -accel tcg -m "$memory" -nodefaults -display none -no-reboot \
    -kernel "$kernel" -initrd "$work/initramfs" \
    -append "console=ttyS0 quiet panic=-1 mitigations=off no_timer_check -- $cgroups $command" \
    -serial "file:$work/console" -serial "file:$work/output" </dev/null || true

tr -d '\r' <"$work/output"
if ! grep -q '^vm: success' "$work/console"; then
    echo "The virtual machine failed. The end of its console:" >&2
    sed '/Attempted to kill init/,$d' "$work/console" | tail -n 60 >&2
    exit 1
fi
