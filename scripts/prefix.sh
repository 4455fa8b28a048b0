#!/usr/bin/env bash
# Prints the full path of PREFIX if the Slurm installed there has all that the cluster tests need.
# Otherwise it names what is missing, and fails.
#
#   scripts/prefix.sh PREFIX
set -euo pipefail
shopt -s nullglob

# A program that the prefix lacks would be taken from the machine's own Slurm, unnoticed.
readonly FILES=(
    include/slurm/{slurm,slurm_version,spank}.h
    sbin/{slurmctld,slurmd,slurmdbd,slurmstepd}
    bin/{sacct,sacctmgr,salloc,sbatch,scancel,scontrol,scrontab,sinfo,squeue,srun}
)
# Slurm's configure leaves each of these out, with only a warning, if it finds no such headers.
declare -rA PLUGINS=([accounting_storage_mysql]=MariaDB [auth_munge]=MUNGE [job_submit_lua]=Lua)

if [[ $# -ne 1 || ! -d $1 ]]; then
    echo "\"$*\" is not a folder. Give the --prefix that Slurm was configured with, such as /opt/slurm." >&2
    exit 2
fi
# Slurm finds its own libraries by the path that it was given, which may be a link.
prefix=$(realpath --no-symlinks "$1")

missing=()
for file in "${FILES[@]}"; do
    [[ -f $prefix/$file ]] || missing+=("$file")
done
for plugin in "${!PLUGINS[@]}"; do
    found=("$prefix"/lib*/{,*/}slurm*/"$plugin".s[o])
    [[ ${#found[@]} -gt 0 ]] || missing+=("the plugin $plugin.so: build Slurm with ${PLUGINS[$plugin]}'s headers")
done
if [[ ${#missing[@]} -gt 0 ]]; then
    echo "The cluster tests cannot use the Slurm in $prefix, which lacks:" >&2
    printf '  %s\n' "${missing[@]}" >&2
    exit 1
fi
echo "$prefix"
