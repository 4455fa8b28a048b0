#!/usr/bin/env bash
# Prints the path of a folder with other people's tools that tests drive, and fills it first if need be.
#
#   scripts/tools.sh modules     Debian's Lmod and Environment Modules, unpacked: installed, they
#                                would conflict, and change every login shell
#   scripts/tools.sh workflows   a virtualenv with tests/workflows/requirements.txt
#
# Folders are cached outside the checkout; delete one to refresh it.
set -euo pipefail
umask 022

readonly CACHE=${TAILOR_CACHE:-${XDG_CACHE_HOME:-$HOME/.cache}/slurm-tailor}
requirements=$(realpath "$(dirname "$0")/../tests/workflows/requirements.txt")

fill_modules() {
    local package
    apt-get download --quiet=2 -o APT::Sandbox::User="$(id -un)" lmod environment-modules
    for package in *.deb; do
        dpkg-deb --extract "$package" .
    done
}

fill_workflows() {
    /usr/bin/python3 -m venv .
    bin/pip install --quiet --no-deps --requirement "$requirements"
    # A cluster would copy this link as a second lib.
    rm -f lib64
}

case ${1:-} in
    modules) folder=$CACHE/tools/modules fill=fill_modules ;;
    workflows) folder=$CACHE/tools/workflows-$(sha256sum <"$requirements" | cut -c 1-8) fill=fill_workflows ;;
    *)
        echo "usage: $0 modules|workflows" >&2
        exit 2
        ;;
esac

mkdir -p "$CACHE/tools"
exec 9>"$folder.lock"
flock 9
if [[ ! -e $folder/complete ]]; then
    echo "Filling $folder, once" >&2
    rm -rf "$folder"
    mkdir "$folder"
    cd "$folder"
    $fill >&2
    touch complete
fi
echo "$folder"
