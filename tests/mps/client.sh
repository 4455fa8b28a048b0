#!/bin/bash
# Stands in for a CUDA program. Prints "NODE no-mps", or "NODE PID USER GPUS": the daemon that it
# reached, and the GPUs that it got, in the numbers that the daemon was given.
pipe=${CUDA_MPS_PIPE_DIRECTORY:-/tmp/nvidia-mps}
if ! read -r pid 2>/dev/null <"$pipe/nvidia-cuda-mps-control.pid" || [[ ! -e /proc/$pid ]]; then
    echo "$SLURMD_NODENAME no-mps"
    exit
fi

# Clients see the daemon's GPUs renumbered from 0.
IFS=, read -ra served <"$pipe/devices"
gpus=
for index in ${CUDA_VISIBLE_DEVICES//,/ }; do
    gpus+=,${served[index]:?the daemon has no such GPU}
done
echo "$SLURMD_NODENAME $pid $(stat -c %U "/proc/$pid") ${gpus#,}"
