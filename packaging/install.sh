#!/usr/bin/env bash
# Installs the release build, for `make install` and for both packages. It writes nothing in /etc.
#
#   [PREFIX=] [DESTDIR=] [SLURM_INCLUDE_DIR=] [SLURM_PLUGIN_DIR=] packaging/install.sh [--undo]
# shellcheck source-path=SCRIPTDIR
source "$(dirname "$0")/common.sh"

readonly TOP=${DESTDIR:-}${PREFIX:-/usr/local}
readonly SHARE=$TOP/share
declare -rA COMPLETIONS=(
    [bash]=$SHARE/bash-completion/completions/tailor
    [fish]=$SHARE/fish/vendor_completions.d/tailor.fish
    [zsh]=$SHARE/zsh/site-functions/_tailor
)

# The same search as the build's.
find_include_dir() {
    local folder folders=(/usr/local/include /usr/include)
    [[ -z ${SLURM_INCLUDE_DIR:-} ]] || folders=("$SLURM_INCLUDE_DIR")
    for folder in "${folders[@]}"; do
        [[ ! -f $folder/slurm/slurm.h ]] || { realpath --no-symlinks "$folder" && return; }
    done
    die "slurm/slurm.h is not in: ${folders[*]}" \
        "Set SLURM_INCLUDE_DIR to the folder that holds it, or SLURM_PLUGIN_DIR to Slurm's plugin folder."
}

find_plugin_dir() {
    local prefix=${1%/*} folder
    for folder in "$prefix"/{lib64,lib,lib/*-linux-*}/{slurm,slurm-wlm}; do
        [[ ! -f $folder/select_cons_tres.so ]] || { echo "$folder" && return; }
    done
    die "Slurm's plugins are not under $prefix, where its headers are." \
        "Set SLURM_PLUGIN_DIR to a folder that \`scontrol show config | grep PluginDir\` lists."
}

# slurmctld does not start with a library of another series.
check_series() {
    local include_dir=$1 built wanted
    built=$(built_series)
    wanted=$(header_series "$include_dir")
    [[ $built == "$wanted" ]] ||
        die "The build is for Slurm $built, but $include_dir is of Slurm $wanted, so nothing was installed." \
            "Give make build and make install the same SLURM_INCLUDE_DIR."
}

# Steps load the library at any moment, so it is never half written.
install_library() {
    local folder=$1
    install -D -m 644 "$LIBRARY" "$folder/.tailor.new"
    mv "$folder/.tailor.new" "$folder/job_submit_tailor.so"
    ln -sf job_submit_tailor.so "$folder/spank_tailor.so"
}

install_command() {
    local tailor=$BUILT/tailor shell
    install -D "$tailor" "$TOP/bin/tailor"
    "$tailor" generate man "$SHARE/man/man1"
    for shell in "${!COMPLETIONS[@]}"; do
        mkdir -p "${COMPLETIONS[$shell]%/*}"
        "$tailor" generate completions "$shell" >"${COMPLETIONS[$shell]}"
    done
}

install_data() {
    install -D -m 644 -t "$SHARE/slurm-tailor" config/tailor.schema.json packaging/logrotate.conf \
        packaging/alerts.yml
    find config -name '*.toml' -printf '%P\n' | while read -r policy; do
        install -D -m 644 "config/$policy" "$SHARE/slurm-tailor/examples/$policy"
    done
    install -D -m 644 -t "$SHARE/doc/slurm-tailor" docs/*.md docs/*.svg
}

plugin_dir=${SLURM_PLUGIN_DIR:-}
if [[ -z $plugin_dir ]]; then
    include_dir=$(find_include_dir)
    plugin_dir=$(find_plugin_dir "$include_dir")
fi
plugin_dir=${DESTDIR:-}$plugin_dir

if [[ ${1:-} == --undo ]]; then
    rm -f "$plugin_dir"/{job_submit,spank}_tailor.so "$TOP/bin/tailor" "${COMPLETIONS[@]}" \
        "$SHARE"/man/man1/tailor{,-*}.1
    rm -rf "$SHARE"/{,doc/}slurm-tailor
    echo "Removed the plugin from $plugin_dir, and the command from $TOP."
    [[ -n ${DESTDIR:-} ]] || sh packaging/deb/prerm remove
    exit
fi

series=$(built_series)
[[ -z ${include_dir:-} ]] || check_series "$include_dir"
install_library "$plugin_dir"
install_command
install_data
echo "Installed the plugin for Slurm $series in $plugin_dir, and the command in $TOP. Nothing was enabled."
