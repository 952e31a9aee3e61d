#!/bin/bash
# SPDX-License-Identifier: MIT
# Real programs under each tracer, from the command to the finished trace. CPU time is that of the
# whole machine, so that it includes the daemons: run nothing beside this.
set -euo pipefail
# shellcheck source=tests/bench/real-programs.bash
. "$(dirname "$0")/real-programs.bash"

ROUNDS=${ROUNDS:-3}

build_duktape &
compiling=$!
build_json
gcc "${INSTRUMENTED[@]}" -o churn "$ROOT/tests/programs/exact/churn.c"
gcc "${INSTRUMENTED[@]}" -o call-loop "$ROOT/tests/bench/call-loop.c"
# shellcheck disable=SC2016 # for the script
echo 'i=0; while [ $((i += 1)) -le 200 ]; do ./call-loop 100 1; done' >script.sh
wait $compiling
start_daemon

busy_seconds() {
	awk -v hz="$(getconf CLK_TCK)" '/^cpu / { print ($2 + $3 + $4 + $7 + $8) / hz }' /proc/stat
}

# measure NAME COMMAND...
measure() {
	local cpu wall
	cpu=$(busy_seconds) wall=$EPOCHREALTIME
	"${@:2}" >/dev/null 2>"$1.log"
	awk "BEGIN { print $EPOCHREALTIME - $wall, $(busy_seconds) - $cpu, $(trace_bytes) }" \
		OFMT=%.3f >>"$1.runs"
	rm -rf trace
}

# compare NAME COMMAND...
compare() {
	local name=$1 calls tracer
	shift
	for ((round = 0; round < ROUNDS; round++)); do
		measure "$name-untraced" "$@"
		measure "$name-threadline" "$THREADLINE" record -o trace "$@"
		measure "$name-uftrace" uftrace record --force --no-libcall --no-event -d trace "$@"
		measure "$name-stock" in_session "$STOCK:liblttng-ust-fork.so.1" '*' "vpid vtid procname" "$@"
	done
	calls=$(sed -n 's/.* \([0-9,]*\) calls.*nothing lost.*/\1/p' "$name-threadline.log" | tr -d ,)
	for tracer in untraced threadline uftrace stock; do
		awk -v label="$name, $tracer" "BEGIN { printf \"%-22s %10d %8.2f %8.2f %10.1f\n\", label,
			$calls, $(median "$name-$tracer" 1), $(median "$name-$tracer" 2),
			$(median "$name-$tracer" 3) / $calls }"
	done
}

printf '%-22s %10s %8s %8s %10s\n' "median of $ROUNDS" calls "wall s" "CPU s" bytes/call
compare duktape ./duktape 300
compare json ./json 30
compare churn ./churn 10000
compare script /bin/sh script.sh
