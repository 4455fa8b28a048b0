#!/bin/bash
# The first process of a cluster.sh cluster, where it is installed as cluster-init.
#
#   cluster-init boot COMMAND...              starts the daemons, then runs COMMAND
#   cluster-init stop-slurmctld
#   cluster-init start-slurmctld [WRAPPER...]
#   cluster-init stop-slurmdbd
#   cluster-init start-slurmdbd
#   cluster-init await-accounting             until slurmctld knows all that sacctmgr has changed
#
# /etc/slurm/site.conf ends slurm.conf: it holds the nodes, the partitions and whatever else is
# wanted. A node with a Port= gets a slurmd, and the GPUs of its Gres= get stand-in devices.
# With AccountingStorageType=accounting_storage/slurmdbd, MariaDB and slurmdbd run too.
# Plugins are also looked for in /usr/local/lib/slurm. The users are alice, bob, carol and olivia.
set -euo pipefail
export SLURM_CONF=/etc/slurm/slurm.conf
readonly LOGS=/var/log/slurm PATIENCE=120
readonly -A PORTS=([mariadbd]=3306 [slurmctld]=6817 [slurmdbd]=6819)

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
    echo "127.0.0.1 head localhost" >/etc/hosts
    ip link set lo up
    # Slurm resolves with AI_ADDRCONFIG, for which 127.0.0.1 does not count as an address.
    ip address add 127.0.0.2/8 dev lo
    # Slurm writes a message in two parts, and the second waits 40 ms for a delayed acknowledgement.
    ip route replace local 127.0.0.1 dev lo quickack 1
}

create_users() {
    local user
    cat >/etc/passwd <<-END
	root:*:0:0::/root:/bin/bash
	slurm:*:64030:64030::/nonexistent:/usr/sbin/nologin
	nobody:*:65534:65534::/nonexistent:/usr/sbin/nologin
	alice:*:2001:2001::/home/alice:/bin/bash
	bob:*:2002:2002::/home/bob:/bin/bash
	carol:*:2004:2004::/home/carol:/bin/bash
	olivia:*:2005:2005::/home/olivia:/bin/bash
	END
    printf '%s\n' root:x:0: tty:x:5: slurm:x:64030: nogroup:x:65534: \
        physics:x:2001: biology:x:2002: gpu-users:x:2003:alice faculty:x:2004: support:x:2005: >/etc/group
    printf '%s: files\n' passwd group hosts >/etc/nsswitch.conf
    mkdir -p /run/munge "$LOGS" /var/spool/slurmctld
    for user in alice bob carol olivia; do
        mkdir -p /home/$user
        chown -R $user: /home/$user
    done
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
    local prefix plugins setting
    prefix=$(realpath /usr/bin/scontrol)
    prefix=${prefix%/bin/scontrol}
    plugins=$(shopt -s nullglob && dirname "$prefix"/lib*/{,*/}slurm*/select_cons_tres.s[o] | head -n 1)
    mkdir -p /usr/local/lib/slurm
    # Slurm logs an error for a key that is given twice, so the site's own takes the place of ours.
    while read -r setting; do
        grep -qi "^${setting%%=*}=" /etc/slurm/site.conf || echo "$setting"
    done >$SLURM_CONF <<-END
	ClusterName=throwaway
	SlurmctldHost=head(127.0.0.1)
	SlurmUser=slurm
	PluginDir=/usr/local/lib/slurm:$plugins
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
    # The nodes share one munged, so a message to several looks like a replay. Only a Slurm built for
    # several slurmds on one machine forgives that; with --benchmark, munged does not look for replays.
    munged --benchmark --force --log-file=/run/munge/log --seed-file=/run/munge/seed --group-update-time=-1
}

is_gone() {
    [[ ! -e /proc/$(<"/run/$1.pid") ]]
}

# A client that finds the port closed sleeps for a second or more before it tries again.
listens() {
    local socket
    ! is_gone "$1" || fail "$1 did not start"
    printf -v socket ':%04X 0*:0000 0A' "${PORTS[$1]}"
    grep -q "$socket" /proc/net/tcp
}

# start DAEMON COMMAND...
start() {
    local daemon=$1
    shift
    setsid setpriv --reuid=slurm --regid=slurm --clear-groups env -C "$LOGS" "$@" \
        </dev/null >>"$LOGS/$daemon.stderr" 2>&1 &
    echo $! >"/run/$daemon.pid"
    await "$daemon" listens "$daemon"
}

stop() {
    is_gone "$1" || kill "$(<"/run/$1.pid")"
    await "$1 to stop" is_gone "$1"
}

slurmctld_answers() {
    listens slurmctld && scontrol ping 2>/dev/null | grep -q 'is UP'
}

start_slurmctld() {
    start slurmctld "$@" slurmctld -D -i
    await slurmctld slurmctld_answers
}

start_mariadb() {
    local data=/var/spool/mariadb
    local server=(
        mariadbd --no-defaults --datadir="$data" --socket="$data/socket" --skip-grant-tables
        --bind-address=127.0.0.1 --innodb-use-native-aio=0 --loose-innodb-snapshot-isolation=0
        # Small and quick to start. With TLS, MariaDB 11 spends a second on making a key.
        --skip-ssl --skip-name-resolve --innodb-buffer-pool-size=32M --innodb-log-file-size=8M
        --innodb-file-per-table=0 --innodb-autoextend-increment=4 --innodb-undo-tablespaces=0
        --innodb-doublewrite=0 --innodb-stats-persistent=0 --aria-pagecache-buffer-size=1M
    )
    install -d -o slurm $data
    # slurmdbd's stored procedures need the system tables, and nothing else of mariadb-install-db.
    # Left to create its own database, slurmdbd dies with the client library of MariaDB 11.8.
    printf '%s;\n' 'CREATE DATABASE '{slurm_acct_db,mysql} 'USE mysql' | cat - /usr/share/m*/m*_system_tables.sql |
        "${server[@]}" --user=slurm --bootstrap >>"$LOGS/mariadbd.stderr" 2>&1 || fail "MariaDB has no system tables"
    start mariadbd "${server[@]}"
}

start_accounting() {
    install -m 600 -o slurm /dev/stdin /etc/slurm/slurmdbd.conf <<-END
	DbdHost=localhost
	SlurmUser=slurm
	PidFile=/var/spool/slurmctld/slurmdbd.pid
	LogFile=$LOGS/slurmdbd.log
	StorageType=accounting_storage/mysql
	StorageHost=127.0.0.1
	StorageUser=slurm
	END
    start_mariadb
    start slurmdbd slurmdbd -D
    sacctmgr --immediate add cluster "$(sed -n 's/^ClusterName=//p' $SLURM_CONF)" >/dev/null
}

root_has_priority() {
    [[ $(scontrol show assoc_mgr flags=assoc users=root) == *"UserName=root(0) Partition= Priority=$1 "* ]]
}

# slurmctld takes changes in order, but after sacctmgr has returned. So make one more, to a figure
# that nothing reads, and wait to see it.
await_accounting() {
    local mark
    exec 9>>/run/accounting-marks
    flock 9
    echo >&9
    mark=$(stat --format=%s /run/accounting-marks)
    sacctmgr --immediate modify user root set Priority="$mark" >/dev/null
    await "slurmctld to hear from slurmdbd" root_has_priority "$mark"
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
        if grep -qi '^AccountingStorageType=accounting_storage/slurmdbd' $SLURM_CONF; then
            start_accounting
        fi
        start_slurmctld
        start_slurmds
        # Not exec: the first process has to stay, to reap the daemons' orphans.
        "$@"
        ;;
    start-slurmctld) start_slurmctld "$@" ;;
    stop-slurmctld) stop slurmctld ;;
    start-slurmdbd) start slurmdbd slurmdbd -D ;;
    stop-slurmdbd) stop slurmdbd ;;
    await-accounting) await_accounting ;;
    *)
        echo "usage: $0 boot COMMAND... | {start,stop}-{slurmctld,slurmdbd} | await-accounting" >&2
        exit 2
        ;;
esac
