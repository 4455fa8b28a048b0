#!/bin/bash
# The first process of a cluster.sh cluster, where it is installed as cluster-init.
#
#   cluster-init boot COMMAND...              starts the daemons, then runs COMMAND
#   cluster-init stop-slurmctld
#   cluster-init start-slurmctld [WRAPPER...]
#
# /etc/slurm/site.conf ends slurm.conf: it holds the nodes, the partitions and whatever else is
# wanted. A node with a Port= gets a slurmd, and the GPUs of its Gres= get stand-in devices.
# Plugins are also looked for in /usr/local/lib/slurm. The users are alice and bob.
set -euo pipefail
export SLURM_CONF=/etc/slurm/slurm.conf
readonly LOGS=/var/log/slurm PATIENCE=120

[[ -n ${CLUSTER_PID:-} || -e /run/cluster ]] || { echo "$0 only runs inside cluster.sh" >&2; exit 2; }

fail() {
    echo "cluster: $1" >&2
    tail -n 20 "$LOGS"/*.stderr >&2
    exit 1
}

# await WHAT COMMAND...
await() {
    local what=$1 deadline=$((SECONDS + PATIENCE))
    shift
    until "$@"; do
        ((SECONDS < deadline)) || fail "gave up waiting for $what"
        sleep 0.02
    done
}

create_network() {
    hostname head
    rm -f /etc/hosts /etc/resolv.conf
    echo "127.0.0.1 localhost head" >/etc/hosts
    ip link set lo up
    # Slurm resolves with AI_ADDRCONFIG, for which 127.0.0.1 does not count as an address.
    ip address add 127.0.0.2/8 dev lo
}

create_users() {
    cat >/etc/passwd <<-END
	root:*:0:0::/root:/bin/bash
	slurm:*:64030:64030::/nonexistent:/usr/sbin/nologin
	nobody:*:65534:65534::/nonexistent:/usr/sbin/nologin
	alice:*:2001:2001::/home/alice:/bin/bash
	bob:*:2002:2002::/home/bob:/bin/bash
	END
    printf '%s\n' root:x:0: tty:x:5: slurm:x:64030: nogroup:x:65534: \
        physics:x:2001: biology:x:2002: gpu-users:x:2003:alice >/etc/group
    printf '%s: files\n' passwd group hosts >/etc/nsswitch.conf
    mkdir -p /home/{alice,bob} /run/munge "$LOGS" /var/spool/slurmctld
    chown -R alice: /home/alice
    chown -R bob: /home/bob
    chown -R slurm: "$LOGS" /var/spool/slurmctld
}

nodes_with_slurmd() {
    sed -n 's/^NodeName=\([^ ]*\) .*\bPort=.*/\1/p' /etc/slurm/site.conf
}

# Prints gres.conf, and makes the devices that it names.
create_gpus() {
    local node gres item next
    while read -r node gres; do
        next=0
        for item in ${gres//,/ }; do
            [[ $item =~ ^gpu(:(.+))?:([0-9]+)$ ]] || continue
            for _ in $(seq "${BASH_REMATCH[3]}"); do
                [[ -e /dev/nvidia$next ]] || mknod -m 666 /dev/nvidia$next c 1 3
                echo "NodeName=$node Name=gpu ${BASH_REMATCH[2]:+Type=${BASH_REMATCH[2]}} File=/dev/nvidia$next"
                next=$((next + 1))
            done
        done
    done < <(sed -n '/\bPort=/s/^NodeName=\([^ ]*\) .*\bGres=\([^ ]*\).*/\1 \2/p' /etc/slurm/site.conf)
}

configure() {
    local plugins=(/usr/lib/*/slurm-wlm) setting
    mkdir -p /usr/local/lib/slurm
    # Slurm logs an error for a key that is given twice, so the site's own takes the place of ours.
    while read -r setting; do
        grep -qi "^${setting%%=*}=" /etc/slurm/site.conf || echo "$setting"
    done >$SLURM_CONF <<-END
	ClusterName=throwaway
	SlurmctldHost=head(127.0.0.1)
	SlurmUser=slurm
	PluginDir=/usr/local/lib/slurm:${plugins[0]}
	StateSaveLocation=/var/spool/slurmctld
	SlurmctldPidFile=/var/spool/slurmctld/pid
	SlurmctldLogFile=$LOGS/slurmctld.log
	SlurmdSpoolDir=/var/spool/slurmd-%n
	SlurmdPidFile=/run/slurmd-%n.pid
	SlurmdLogFile=$LOGS/slurmd-%n.log
	SlurmdParameters=config_overrides
	SelectType=select/cons_tres
	SelectTypeParameters=CR_Core_Memory
	GresTypes=gpu
	SchedulerParameters=batch_sched_delay=0,sched_min_interval=0,sched_interval=1
	ProctrackType=proctrack/linuxproc
	TaskPlugin=task/none
	MpiDefault=none
	MailProg=/bin/true
	ReturnToService=2
	MessageTimeout=30
	MinJobAge=3600
	END
    cat /etc/slurm/site.conf >>$SLURM_CONF
    [[ -e /etc/slurm/gres.conf ]] || create_gpus >/etc/slurm/gres.conf
    if [[ ! -e /etc/slurm/cgroup.conf ]]; then
        # "disabled" exists from 24.05; before, v1 touches nothing unless a plugin uses it.
        case $(slurmd -V) in
            *\ 2[23].*) echo CgroupPlugin=cgroup/v1 ;;
            *) echo CgroupPlugin=disabled ;;
        esac >/etc/slurm/cgroup.conf
    fi
}

start_munge() {
    (umask 077 && head -c 128 /dev/urandom >/etc/munge/munge.key)
    munged --force --log-file=/run/munge/log --seed-file=/run/munge/seed --group-update-time=-1
}

slurmctld_is_gone() {
    [[ ! -e /proc/$(</run/slurmctld.pid) ]]
}

slurmctld_answers() {
    ! slurmctld_is_gone || fail "slurmctld did not start"
    # A client that finds the port closed sleeps for a second or more before it tries again.
    grep -q ':1AA1 0*:0000 0A' /proc/net/tcp && scontrol ping 2>/dev/null | grep -q 'is UP'
}

start_slurmctld() {
    setsid setpriv --reuid=slurm --regid=slurm --clear-groups env -C "$LOGS" "$@" slurmctld -D -i \
        </dev/null >>"$LOGS/slurmctld.stderr" 2>&1 &
    echo $! >/run/slurmctld.pid
    await slurmctld slurmctld_answers
}

stop_slurmctld() {
    slurmctld_is_gone || kill "$(</run/slurmctld.pid)"
    await "slurmctld to stop" slurmctld_is_gone
}

is_idle() {
    [[ $(sinfo --noheader --Node --nodes="$1" --format=%t | sort -u) == idle ]]
}

start_slurmds() {
    local node
    for node in $(nodes_with_slurmd); do
        mkdir "/var/spool/slurmd-$node"
        setsid slurmd -D -N "$node" </dev/null >>"$LOGS/slurmd-$node.stderr" 2>&1 &
    done
    for node in $(nodes_with_slurmd); do
        await "node $node" is_idle "$node"
    done
}

action=${1:-}
shift || true
case $action in
    boot)
        touch /run/cluster
        create_network
        create_users
        configure
        start_munge
        start_slurmctld
        start_slurmds
        # Not exec: the first process has to stay, to reap the daemons' orphans.
        "$@"
        ;;
    start-slurmctld) start_slurmctld "$@" ;;
    stop-slurmctld) stop_slurmctld ;;
    *)
        echo "usage: $0 boot COMMAND... | stop-slurmctld | start-slurmctld [WRAPPER...]" >&2
        exit 2
        ;;
esac
