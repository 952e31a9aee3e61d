#!/bin/bash
# SPDX-License-Identifier: MIT
# The fixed costs of a session, beside the same work done with lttng(1) and a daemon that is
# already running. Medians of interleaved runs.
set -euo pipefail

# shellcheck source=tests/bench/common.bash
. "$(dirname "$0")/common.bash"

# measure NAME COMMAND...: adds a line of microseconds to NAME.runs.
measure() {
	local name=$1 start=${EPOCHREALTIME/[.,]/}
	shift
	"$@" >output 2>&1 || { cat output >&2 && exit 1; }
	echo $((${EPOCHREALTIME/[.,]/} - start)) >>"$name.runs"
}

# row TITLE OURS PLAIN
row() {
	awk -v title="$1" -v ours="$(median "$2")" -v plain="$(median "$3")" \
		'BEGIN { printf "%-42s %8.0f %8.0f %7.2f\n", title, ours / 1e3, plain / 1e3, ours / plain }'
}

"${CC:-cc}" -O2 -g -D_GNU_SOURCE -pthread -finstrument-functions -o server \
	"$ROOT/tests/programs/server.c"
"$THREADLINE" run ./server 1000 >server.out &
server=$! BACKGROUND=$!
until [[ -s server.out ]]; do
	kill -0 "$server"
	sleep 0.05
done

measure first-stacks "$THREADLINE" stacks --pid "$server"
for round in 1 2 3 4 5; do
	measure stacks "$THREADLINE" stacks --pid "$server"
	"$THREADLINE" record -n --pid "$server" --duration 1ms -o "dump$round" >dump.sh
	measure plain-dump sh dump.sh
done

# A plain session would record the server too, so an idle process keeps the daemon instead.
"$THREADLINE" run sleep 120 &
idle=$!
"$THREADLINE" stacks --pid "$idle" >output
kill "$server"
BACKGROUND=$idle
for round in 1 2 3 4 5; do
	measure true "$THREADLINE" record true
	"$THREADLINE" record -n -o "true$round" true >true.sh
	measure plain-true sh true.sh
done

printf '%-42s %8s %8s %7s\n' '' 'ms' 'lttng ms' ratio
row "record -- true, with its daemon's start" true plain-true
row 'stacks --pid, 1,000 threads' stacks plain-dump
row 'the same, starting the daemon' first-stacks plain-dump

# The daemon that the first attach started ends with its last program.
kill "$BACKGROUND"
BACKGROUND=
sleep 1
