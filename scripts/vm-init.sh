#!/bin/bash
# The first process of a vm.sh machine: /init v1|v2 COMMAND
[[ $$ -eq 1 ]] || { echo "$0 only runs inside vm.sh" >&2; exit 2; }
set -eu
export PATH=/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin

mount -t proc proc /proc
mount -t sysfs sysfs /sys
mount -t devtmpfs devtmpfs /dev
ln -s /proc/self/fd /dev/fd
ln -s fd/0 /dev/stdin
mkdir -m 1777 /dev/shm

# What systemd would do.
case $1 in
    v1)
        mount -t tmpfs tmpfs /sys/fs/cgroup
        for controller in cpuacct cpuset devices freezer memory; do
            mkdir /sys/fs/cgroup/$controller
            mount -t cgroup -o $controller cgroup /sys/fs/cgroup/$controller
        done
        mkdir /sys/fs/cgroup/systemd
        mount -t cgroup -o none,name=systemd cgroup /sys/fs/cgroup/systemd
        ;;
    v2)
        mount -t cgroup2 cgroup2 /sys/fs/cgroup
        mkdir -p /sys/fs/cgroup/system.slice/slurmd.service
        for folder in /sys/fs/cgroup{,/system.slice}; do
            # Slurm 22.05 misreads the last name of the list, so it is one that Slurm does not use.
            echo +cpu +cpuset +memory +pids >"$folder/cgroup.subtree_control"
        done
        echo $$ >/sys/fs/cgroup/system.slice/slurmd.service/cgroup.procs
        ;;
esac

# With NVIDIA's number and no driver, a GPU that a process may open gives ENXIO, any other EPERM.
for gpu in 0 1 2 3; do
    mknod -m 666 /dev/nvidia$gpu c 195 $gpu
done

if CLUSTER_PID=1 cluster-init boot "$2" >/dev/ttyS1; then
    echo "vm: success"
else
    tail -n 20 /var/log/slurm/*.log
fi
# Lets the serial ports drain. Leaving makes the kernel panic, and so reboot.
sleep 1
