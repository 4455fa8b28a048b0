#!/usr/bin/env bash
# Installs the Debian packages that a make target needs and this machine lacks. No service is left
# started or enabled by it, and those that the machine already had are not touched.
#
#   scripts/setup.sh build|demo|test|soak|fuzz
set -euo pipefail

# Each list adds to the one before.
readonly BUILD=(gcc libc6-dev libclang-dev libslurm-dev)
readonly DEMO=(
    iproute2
    mariadb-server
    munge
    slurm-client
    slurm-wlm-basic-plugins
    slurm-wlm-mysql-plugin
    slurmctld
    slurmd
    slurmdbd
)
readonly TEST=(
    cpio
    debian-archive-keyring
    debootstrap
    jq
    lintian
    lua-filesystem
    lua-json
    lua-posix
    lua-term
    lua5.3
    prometheus
    python3-venv
    rpm
    rpmlint
    shellcheck
    tcl
)

case ${1:-} in
    build) wanted=("${BUILD[@]}") ;;
    demo) wanted=("${BUILD[@]}" "${DEMO[@]}") ;;
    test) wanted=("${BUILD[@]}" "${DEMO[@]}" "${TEST[@]}") ;;
    soak) wanted=("${BUILD[@]}" "${DEMO[@]}" "${TEST[@]}" valgrind) ;;
    fuzz) wanted=("${BUILD[@]}" g++) ;;
    *)
        echo "usage: $0 build|demo|test|soak|fuzz" >&2
        exit 2
        ;;
esac

if ! command -v apt-get >/dev/null; then
    echo "This is not Debian, so install what matches these packages yourself: ${wanted[*]}" >&2
    exit 1
fi

missing=()
for package in "${wanted[@]}"; do
    [[ $(dpkg-query --show --showformat='${db:Status-Status}' "$package" 2>/dev/null) == installed ]] ||
        missing+=("$package")
done
[[ ${#missing[@]} -gt 0 ]] || exit 0

if [[ ${2:-} != --unshared ]]; then
    sudo=()
    [[ $EUID -eq 0 ]] || sudo=(sudo)
    echo "Installing with ${sudo[*]:+sudo }apt-get, and starting no service: ${missing[*]}"
    exec "${sudo[@]}" unshare --mount "$0" "$1" --unshared
fi

export DEBIAN_FRONTEND=noninteractive NEEDRESTART_SUSPEND=1 LC_ALL=C
install=(apt-get install --yes --no-install-recommends --no-remove -o DPkg::Lock::Timeout=300 "${missing[@]}")
apt-get update --quiet=2 || echo "Some package lists could not be refreshed; going on with those at hand." >&2

if "${install[@]}" --simulate | grep -E '^Inst (slurm|munge)[^ ]* \[' >&2; then
    echo "That would upgrade the Slurm or munge that this machine already has, so nothing was installed." >&2
    exit 1
fi

# Packages start their services through these two. The mounts end with this script.
for starter in invoke-rc.d deb-systemd-invoke; do
    mount --bind /bin/true "$(command -v $starter)"
done

services() {
    compgen -G '/etc/init.d/*' || true
    compgen -G '/etc/systemd/system/*.wants/*' || true
}

# Disabling, unlike never enabling, is remembered when the package is upgraded.
disable_new_services() {
    local service
    comm -13 <(sort <<<"$services_before") <(services | sort) | while read -r service; do
        case $service in
            /etc/init.d/*) update-rc.d "${service##*/}" disable &>/dev/null || true ;;
            *) rm -f "$service" ;;
        esac
    done
}

services_before=$(services)
trap disable_new_services EXIT
"${install[@]}" --quiet=2 -o Dpkg::Use-Pty=0
