#!/bin/bash
# SPDX-License-Identifier: MIT
# Real programs of 50 M calls or more: recorded under --light, whole and by uftrace, from the command
# to the finished trace; and then read.
set -euo pipefail
# shellcheck source=tests/bench/real-programs.bash
. "$(dirname "$0")/real-programs.bash"

ROUNDS=${ROUNDS:-3}
SCALE=${SCALE:-1}
PROGRAMS=${PROGRAMS:-duktape json lua}

counts_in() {
	"$THREADLINE" report --json "$1" | jq -c '[.functions[] | [.name, .calls]] | sort'
}

# wall NAME COMMAND...: to the millisecond, as some take only a few.
wall() {
	local start=$EPOCHREALTIME
	"${@:2}" >/dev/null 2>errors || { cat errors >&2 && false; }
	awk "BEGIN { printf \"%.3f\n\", $EPOCHREALTIME - $start }" >>"$1.runs"
}

record_each_way() {
	rm -rf light whole uftrace
	wall alone "$@"
	wall light "$THREADLINE" record --light -o light "$@"
	wall whole "$THREADLINE" record -o whole "$@"
	# Duktape's longjmps fill uftrace's shadow stack, and at this size the program crashes.
	[[ $1 == ./duktape ]] || wall uftrace uftrace record --no-libcall --no-event -d uftrace "$@"
}

read_each_way() {
	local end
	end=$("$THREADLINE" stacks --json whole | jq .time_ns)
	wall report "$THREADLINE" report whole
	wall one-core taskset -c 0 "$THREADLINE" report whole
	wall tree "$THREADLINE" tree whole
	wall stacks "$THREADLINE" stacks whole
	wall stacks-json "$THREADLINE" stacks --json whole
	wall part "$THREADLINE" report --since $((end / 2))ns --until $((end * 51 / 100))ns whole
}

# row LABEL NAME OTHER TARGET
row() {
	[[ ! -e $2.runs || ! -e $3.runs ]] || awk -v label="$1" -v target="$4" "BEGIN {
		printf \"  %-38s %8.3f %8.3f %7.3f  %s\n\", label, $(median "$2"), $(median "$3"),
			$(median "$2") / $(median "$3"), target }"
}

# compare COMMAND...
compare() {
	rm -f ./*.runs
	for ((round = 0; round < ROUNDS; round++)); do
		record_each_way "$@"
	done
	# Otherwise the kernel writes these gigabytes out meanwhile.
	sync -f .
	for ((round = 0; round < ROUNDS; round++)); do
		read_each_way
	done
	[[ ! -d uftrace ]] || wall uftrace-report uftrace report -d uftrace
	[[ $(counts_in light) == "$(counts_in whole)" ]]
	du -sk light | awk '{ print $1 / 1024 }' >light-size.runs
	du -sk whole | awk '{ print $1 / 1024 }' >whole-size.runs

	printf '%-40s %8s %8s %7s  target\n' "${1#./}, $(counts_in light | jq 'map(.[1]) | add') calls" \
		own other ratio
	row "record --light, to the program alone" light alone "1.3, plus 0.3 s"
	row "its MiB, to those of a whole trace" light-size whole-size 0.05
	row "record, to the program alone" whole alone ""
	row "record, to uftrace record" whole uftrace 0.25
	row "report, to uftrace report" report uftrace-report 0.05
	row "report, to itself on one core" report one-core ""
	row "tree, to report" tree report 0.1
	row "stacks, to report" stacks report 0.1
	row "stacks --json, to report" stacks-json report 0.1
	row "report of 1% of the time, to report" part report 0.1
}

for name in $PROGRAMS; do
	"build_$name"
	case $name in
	duktape) compare ./duktape $((1200 * SCALE)) ;;
	json) compare ./json $((500 * SCALE)) ;;
	lua) compare ./lua "$ROOT/tests/bench/lua-load.lua" $((160 * SCALE)) ;;
	esac
done
