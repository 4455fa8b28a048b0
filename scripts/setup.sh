#!/usr/bin/env bash
# Installs the Debian packages that a make target needs and this machine lacks. No service is left
# started or enabled by it, and those that the machine already had are not touched.
#
#   scripts/setup.sh build|demo|test
set -euo pipefail

# Each list adds to the one before.
readonly BUILD=(gcc libc6-dev libclang-dev libslurm-dev)
readonly DEMO=(iproute2 munge slurm-client slurm-wlm-basic-plugins slurmctld slurmd)
readonly TEST=(
    debian-archive-keyring
    debootstrap
    jq
    shellcheck
)

case ${1:-} in
    build) wanted=("${BUILD[@]}") ;;
    demo) wanted=("${BUILD[@]}" "${DEMO[@]}") ;;
    test) wanted=("${BUILD[@]}" "${DEMO[@]}" "${TEST[@]}") ;;
    *)
        echo "usage: $0 build|demo|test" >&2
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

# Packages start and enable their services through these commands. They do nothing for the length
# of this installation, and only in this mount namespace, so there is nothing to undo if it is
# interrupted.
for helper in deb-systemd-helper deb-systemd-invoke invoke-rc.d update-rc.d; do
    mount --bind /bin/true "$(command -v $helper)"
done
export DEBIAN_FRONTEND=noninteractive NEEDRESTART_SUSPEND=1
apt-get update --quiet=2 || echo "Some package lists could not be refreshed; going on with those at hand." >&2
apt-get install --quiet=2 --no-install-recommends --no-upgrade --no-remove -o DPkg::Lock::Timeout=300 "${missing[@]}"
