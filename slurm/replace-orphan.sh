#!/bin/bash
# Runs at the start of each cluster job. When Snakemake is killed its jobs keep running, and one may
# still be writing the files that this job is about to write. Cancel it, and wait until it is gone.
set -uo pipefail

# The log directory names the project, the rule and the wildcards. The job name identifies the run.
list_orphans() {
    squeue --noheader --user="$(id -u)" --Format='JobID:|,Name:|,STDOUT:' |
        awk -F'|' -v current="$SLURM_JOB_ID" '
            sub(/\/[^\/]*\.log *$/, "", $3) { run[$1] = $2; directory[$1] = $3 }
            END {
                if (!(current in run)) exit
                for (job in run)
                    if (job + 0 < current + 0 && run[job] != run[current] &&
                        directory[job] == directory[current])
                        print job
            }'
}

while job_ids=$(list_orphans) && [ -n "$job_ids" ]; do
    echo "Cancelling job $job_ids, which an earlier run left behind for the same output."
    xargs scancel <<<"$job_ids"
    sleep 2
done
