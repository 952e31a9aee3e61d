#!/bin/bash
# SPDX-License-Identifier: MIT
# Imports a simulator's CSV log of 5,000 threads on 64 cores, at two sizes, sorted and shuffled.
# The peer is awk, which only splits the same rows and counts their functions.
set -euo pipefail

# shellcheck source=tests/bench/common.bash
. "$(dirname "$0")/common.bash"

rows=${ROWS:-10000000}

# generate ROWS: 64 threads at a time take a core each, run nested calls and send a message.
generate() {
	awk -v rows="$1" 'BEGIN {
		steps = split("enter enter exit enter enter exit message exit exit", event)
		split("0 1 1 2 3 3 4 2 0", call)
		print "time_ns,event,function,tid,cpu,to"
		for (round = 0; n < rows; round++)
			for (step = 1; step <= steps; step++)
				for (cpu = 0; cpu < 64; cpu++) {
					tid = (round * 64 + cpu) % 5000 + 1
					printf "17159382%011d,%s,task_%d,%d,%d,%s\n", n++ * 17, event[step],
						(tid + call[step] * 40) % 200, tid, cpu,
						event[step] == "message" ? tid * 7 % 5000 + 1 : ""
				}
	}'
}

# measure COMMAND...: prints seconds and peak KiB.
measure() {
	# What was written before must not be flushed at its cost.
	sync -f .
	timed import "$@" || return
	tail -n 1 import.runs | cut -d' ' -f1,3
}

# row LABEL FILE: leaves the import's time in $seconds.
row() {
	local count figures peer kib
	count=$(($(wc -l <"$2") - 1))
	# shellcheck disable=SC2016 # a program for awk
	peer=$(measure awk -F, '{ seen[$3]++ }' "$2")
	figures=$(measure "$THREADLINE" import -o trace "$2")
	read -r seconds kib <<<"$figures"
	rm -rf trace
	awk -v label="$1" -v rows="$count" -v s="$seconds" -v kib="$kib" -v peer="${peer% *}" 'BEGIN {
		printf "%-10s %10d %8.2f %10.2f %8.0f %8.1f\n", label, rows, s, rows / s / 1e6,
			kib / 1024, s / peer
	}'
}

generate $((rows / 10)) >small.csv
generate "$rows" >large.csv
{
	head -n 1 large.csv
	tail -n +2 large.csv | shuf --random-source=large.csv
} >shuffled.csv

printf '%-10s %10s %8s %10s %8s %8s\n' import rows seconds 'M rows/s' MiB '/ awk'
row sorted small.csv
small=$seconds
row sorted large.csv
large=$seconds
row shuffled shuffled.csv
awk -v small="$small" -v large="$large" \
	'BEGIN { printf "ten times the rows take %.1f times as long\n", large / small }'
