#!/bin/bash
# Stands in for nvidia-cuda-mps-control, after NVIDIA's manual page and MPS guide.
# `-d` starts a daemon; with no argument, commands on the standard input go to it.
pipe=${CUDA_MPS_PIPE_DIRECTORY:-/tmp/nvidia-mps}
log=${CUDA_MPS_LOG_DIRECTORY:-/var/log/nvidia-mps}
pid_file=$pipe/nvidia-cuda-mps-control.pid

fail() {
    echo "$1" >&2
    exit 1
}

is_running() {
    [[ -e $pid_file && -e /proc/$(<"$pid_file") ]]
}

serve() {
    exec 3<>"$pipe/control"
    # The real daemon starts its server for the first client.
    setsid bash -c 'exec -a nvidia-cuda-mps-server sleep 3600' 3<&- &
    local server=$! command
    echo "Starting control daemon $$" 2>/dev/null >>"$log/control.log"
    for gpu in /dev/nvidia[0-9]*; do
        [[ $(: 2>&1 <"$gpu") == *"not permitted" ]] || echo "$gpu"
    done 2>/dev/null >"$log/devices.log"
    # What a client would learn over the socket.
    echo "${CUDA_VISIBLE_DEVICES-all}" >"$pipe/devices"
    echo $$ >"$pid_file.new" && mv "$pid_file.new" "$pid_file"
    while read -r command _ <&3; do
        [[ $command != quit ]] || break
    done
    kill $server
    rm -f "$pid_file" "$pipe/control"
}

case ${1:-} in
    -d)
        ((${#pipe} <= 88)) || fail "The pipe directory is too long for a socket"
        ! is_running || fail "An instance of this daemon is already running"
        mkdir -p "$pipe" && rm -f "$pipe/control" && mkfifo "$pipe/control" || exit 1
        # Slow enough for a second start to overlap with this one, if one were let through.
        sleep 0.2
        setsid "$0" -f &
        until is_running; do sleep 0.02; done
        ;;
    -f) serve ;;
    *)
        is_running || fail "Cannot find MPS control daemon process"
        while read -r command; do
            echo "$command" >"$pipe/control"
            while [[ $command == quit* ]] && is_running; do sleep 0.02; done
        done
        ;;
esac
