#!/usr/bin/env bash
# Tests the source archive and the packages. Each stage but lint runs in a throwaway Debian 13
# cluster with no network. There is one build, in `source`; later stages use its packages.
#
#   packaging/tests/run.sh [licences|source|lint|deb|rpm]...
# shellcheck source-path=SCRIPTDIR
source "$(dirname "$0")/../common.sh"

readonly SUITE=trixie
readonly BUILD_TOOLS=(cargo dpkg-dev file libclang-dev logrotate make rpm)
readonly SITE=${CARGO_TARGET_DIR:-target}/tmp/packages

# in_cluster SCRIPT [PACKAGE...]
in_cluster() {
    local script=$1 root
    shift
    root=$(scripts/root.sh $SUITE "$@")
    mkdir -p "$SITE"/{etc/slurm,opt/tests}
    cp packaging/tests/*.sh "$SITE/opt/tests"
    find docs -type f -printf '%P\n' >"$SITE/opt/tests/manual"
    printf '%s\n' 'NodeName=n1 NodeAddr=127.0.0.1 Port=7001 CPUs=2 RealMemory=12288' \
        'PartitionName=main Nodes=n1 Default=YES' >"$SITE/etc/slurm/site.conf"
    scripts/cluster.sh "$root" "$SITE" "/opt/tests/$script" </dev/null
}

stages=("$@")
[[ $# -gt 0 ]] || stages=(licences source lint deb rpm)
for stage in "${stages[@]}"; do
    if [[ $stage != licences ]]; then
        root=$(scripts/root.sh $SUITE)
        series=$(scripts/known-series.sh "$root")
        [[ -n $series ]] || continue
    fi
    start=$SECONDS
    case $stage in
        licences) packaging/tests/licences.sh ;;
        source)
            archive=$(packaging/dist.sh)
            rm -rf "$SITE"
            install -D -m 644 "$archive" "$SITE/opt/source.tar.gz"
            in_cluster source.sh "${BUILD_TOOLS[@]}" | tar --extract --no-same-owner --directory="$SITE/opt"
            ;;
        lint) packaging/lint.sh "$SITE"/opt/dist/*-1[+.]slurm* ;;
        deb) in_cluster deb.sh ;;
        rpm) in_cluster rpm.sh "${BUILD_TOOLS[@]}" ;;
        *) die "usage: $0 [licences|source|lint|deb|rpm]..." ;;
    esac
    echo "packaging: $stage passed in $((SECONDS - start)) s"
done
