#!/bin/bash
# SPDX-License-Identifier: MIT
# The fixed costs of a session, beside the same work done with lttng(1) and a daemon that is
# already running. Medians of interleaved runs.
set -euo pipefail

root=$(realpath "$(dirname "$0")/../..")
build=${THREADLINE_BUILD:-$root/build}
threadline=$build/bin/threadline
scratch=$(mktemp -d)
server=
trap '[[ -z $server ]] || kill "$server"; sleep 1; rm -rf "$scratch"' EXIT
cd "$scratch"
export LTTNG_HOME=$scratch

# measure NAME COMMAND...: adds a line of microseconds to the file NAME.
measure() {
	local name=$1 start=${EPOCHREALTIME/[.,]/}
	shift
	"$@" >output 2>&1 || { cat output >&2 && exit 1; }
	echo $((${EPOCHREALTIME/[.,]/} - start)) >>"$name"
}

median() {
	sort -n "$1" | awk '{ value[NR] = $1 } END { print value[int((NR + 1) / 2)] }'
}

# row TITLE OURS PLAIN
row() {
	awk -v title="$1" -v ours="$(median "$2")" -v plain="$(median "$3")" \
		'BEGIN { printf "%-42s %8.0f %8.0f %7.2f\n", title, ours / 1e3, plain / 1e3, ours / plain }'
}

"${CC:-cc}" -O2 -g -D_GNU_SOURCE -pthread -finstrument-functions -o server \
	"$root/tests/programs/server.c"
"$threadline" run ./server 1000 >server.out &
server=$!
until [[ -s server.out ]]; do
	kill -0 "$server"
	sleep 0.05
done

measure first-stacks "$threadline" stacks --pid "$server"
for round in 1 2 3 4 5; do
	measure stacks "$threadline" stacks --pid "$server"
	"$threadline" record -n --pid "$server" --duration 1ms -o "dump$round" >dump.sh
	measure plain-dump sh dump.sh
done

# A plain session would record the server too, so an idle process keeps the daemon instead.
"$threadline" run sleep 120 &
idle=$!
"$threadline" stacks --pid "$idle" >output
kill "$server"
server=$idle
for round in 1 2 3 4 5; do
	measure true "$threadline" record true
	"$threadline" record -n -o "true$round" true >true.sh
	measure plain-true sh true.sh
done

printf '%-42s %8s %8s %7s\n' '' 'ms' 'lttng ms' ratio
row "record -- true, with its daemon's start" true plain-true
row 'stacks --pid, 1,000 threads' stacks plain-dump
row 'the same, starting the daemon' first-stacks plain-dump
