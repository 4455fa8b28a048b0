#!/bin/bash
# Runs the command line $1 on an idle cluster, with standard input as ./job.sh, and waits until
# every job has ended or is seen never to start. Prints all that they wrote.
cat >job.sh
chmod +x job.sh
: >out
eval "$1" </dev/null >>out 2>&1 && echo @accepted >>out

since=$SECONDS
while queue=$(squeue --noheader --me --format='%T %r %i') && [[ $queue ]]; do
    if grep -qv ^PENDING <<<"$queue"; then
        since=$SECONDS
    elif [[ $queue =~ JobHeldUser\ ([0-9]+) ]]; then
        # A nested job waits for its parent's end, so that it too finds the cluster idle.
        scontrol release "${BASH_REMATCH[1]}"
        since=$SECONDS
    else
        patience=20
        [[ $queue =~ PENDING\ (QOS|Assoc|Max|Partition|BadConstraints|JobHeldAdmin) ]] && patience=4
        ((SECONDS - since < patience)) || { echo "never starts: $queue" >>out && scancel --me; }
    fi
    sleep 0.3
done
cat out
