#!/usr/bin/env bash
# Runs COMMAND in a real Slurm cluster that ends with it.
#
#   scripts/cluster.sh [--prefix PREFIX] ROOT SITE COMMAND...
#
# ROOT is a Debian system with Slurm: / or one from root.sh. The cluster sees it through an overlay
# in memory and has its own network and processes, so nothing that it does reaches the machine.
# SITE is a tree of files to lay over ROOT; cluster-init.sh says which it needs.
# PREFIX is a folder of this machine, from prefix.sh, whose Slurm takes the place of ROOT's.
# COMMAND runs as root, with the number to give `nsenter --target` in CLUSTER_PID.
set -euo pipefail
umask 022

if [[ ${1:-} != --unshared ]]; then
    if [[ $# -lt 3 ]]; then
        echo "usage: $0 [--prefix PREFIX] ROOT SITE COMMAND..." >&2
        exit 2
    fi
    [[ $EUID -eq 0 ]] || exec sudo "$0" "$@"
    exec unshare --net --pid --mount --uts --ipc --fork --kill-child "$0" --unshared "$@"
fi
shift
prefix=/usr
if [[ $1 == --prefix ]]; then
    prefix=$2
    shift 2
fi
root=$1 site=$2
shift 2

# /proc is still the machine's, and so is this number.
read -r pid _ </proc/self/stat

mount -t tmpfs tmpfs /run
mkdir /run/{upper,work,root}
new=/run/root
mount -t overlay overlay -o "lowerdir=$root,upperdir=/run/upper,workdir=/run/work" $new

# Hides whatever a Slurm of the machine's own keeps in these.
for folder in dev etc/slurm etc/munge home run sys var/log var/spool; do
    mkdir -p $new/$folder
    mount -t tmpfs -o mode=755 tmpfs $new/$folder
done
mount -t tmpfs tmpfs $new/tmp
mount -t proc proc $new/proc
mount -t sysfs -o ro sysfs $new/sys
mount -t tmpfs tmpfs $new/sys/fs/cgroup

cp -a /dev/{null,zero,full,random,urandom,tty,fd,stdin,stdout,stderr} $new/dev/
mkdir -m 1777 $new/dev/{pts,shm}
mount -t devpts -o newinstance,ptmxmode=666 devpts $new/dev/pts
ln -s pts/ptmx $new/dev/ptmx

if [[ $prefix != /usr ]]; then
    # An overlay of its own: it may be on another file system, or in a folder that was just hidden.
    inside=$new$(chroot $new realpath --canonicalize-missing "$prefix")
    mkdir -p /run/prefix/{upper,work} "$inside"
    mount -t overlay overlay -o "lowerdir=$prefix,upperdir=/run/prefix/upper,workdir=/run/prefix/work" "$inside"
    for folder in bin sbin; do
        ln --symbolic --force --target-directory=$new/usr/$folder "$prefix/$folder"/s*
    done
fi

cp -R --dereference --remove-destination "$site/." $new/
install "$(dirname "$0")/cluster-init.sh" $new/usr/local/sbin/cluster-init

exec chroot $new /usr/bin/env -i CLUSTER_PID="$pid" TERM="${TERM:-dumb}" \
    PATH=/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin cluster-init boot "$@"
