#!/bin/bash
# SPDX-License-Identifier: MIT
# What a forked child costs, beside uftrace, and what a call costs the processes behind the program.
set -euo pipefail
# shellcheck source=tests/bench/peers.bash
. "$(dirname "$0")/peers.bash"

ROUNDS=${ROUNDS:-5}
CHILDREN=500
CALLS=100000000

gcc "${INSTRUMENTED[@]}" -o fork-loop "$ROOT/tests/bench/fork-loop.c"
gcc "${INSTRUMENTED[@]}" -o call-loop "$ROOT/tests/bench/call-loop.c"

record() {
	"$THREADLINE" record -o trace "$@" 2>record.log
	grep -q "nothing lost" record.log
}

# measure_forks NAME [WRAPPER]...
measure_forks() {
	local us
	us=$("${@:2}" ./fork-loop $CHILDREN 1000)
	echo "$us $(($(trace_bytes) / CHILDREN))" >>"$1.runs"
	rm -rf trace
}

# The recorded shell, a child of the recorder, reads the CPU time of the recorder's helpers.
cat >helpers.sh <<'END'
cpu_ns() {
	cat /proc/"$1"/task/*/schedstat | awk '{ ns += $1 } END { print ns }' OFMT=%.0f
}
own=$(./call-loop "$1" 1)
echo "$own" "$(cpu_ns "$(pgrep -P $PPID ^threadline-coll)")" \
	"$(cpu_ns "$(pgrep -P "$(pgrep -P $PPID -x lttng-sessiond)" -x lttng-consumerd)")"
END

for ((round = 0; round < ROUNDS; round++)); do
	measure_forks untraced
	measure_forks threadline record
	measure_forks uftrace uftrace record --no-libcall --no-event -d trace
	record sh helpers.sh $CALLS | awk -v calls=$CALLS '{ print $1, $2 / calls, $3 / calls }' >>helpers.runs
	rm -rf trace
done

printf '%-46s %8s %8s\n' "a forked child of 1,000 calls, median of $ROUNDS" us bytes
for name in untraced threadline uftrace; do
	printf '%-46s %8.0f %8d\n' "$name" "$(median "$name")" "$(median "$name" 2)"
done
printf '\n%-46s %8s\n' "CPU per call" ns
printf '%-46s %8.2f\n' "the program's thread" "$(median helpers 1)" \
	"the collector" "$(median helpers 2)" "LTTng's consumer daemon" "$(median helpers 3)"
