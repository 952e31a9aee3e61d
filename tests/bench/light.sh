#!/bin/bash
# SPDX-License-Identifier: MIT
# Real programs under --light, from the command to the finished trace, beside whole recordings.
set -euo pipefail
# shellcheck source=tests/bench/peers.bash
. "$(dirname "$0")/peers.bash"

ROUNDS=${ROUNDS:-3}
SCALE=${SCALE:-1}

gcc "${INSTRUMENTED[@]}" -I/usr/share/duktape -o duktape "$ROOT/tests/programs/duktape-pool.c" \
	/usr/share/duktape/duktape.c -lm &
g++ "${INSTRUMENTED[@]}" -o json "$ROOT/tests/bench/json-load.cpp"
wait $!

counts_in() {
	"$THREADLINE" report --json "$1" | jq -c '[.functions[] | [.name, .calls]] | sort'
}

# compare NAME COMMAND...
compare() {
	local name=$1 way
	shift
	for ((round = 0; round < ROUNDS; round++)); do
		rm -rf light whole uftrace
		timed "$name-alone" "$@"
		timed "$name-light" "$THREADLINE" record --light -o light "$@"
		timed "$name-whole" "$THREADLINE" record -o whole "$@"
		# Duktape's longjmps fill uftrace's shadow stack, and at this size the program crashes.
		if [[ $name == duktape ]]; then
			echo nan >>"$name-uftrace.runs"
		else
			timed "$name-uftrace" uftrace record --no-libcall --no-event -d uftrace "$@"
		fi
	done
	[[ $(counts_in light) == "$(counts_in whole)" ]]
	printf '%-8s %10d' "$name" "$(counts_in light | jq 'map(.[1]) | add')"
	for way in alone light whole uftrace; do
		printf ' %8s' "$(median "$name-$way")"
	done
	printf ' %10d %10d\n' "$(du -sk light | cut -f1)" "$(du -sk whole | cut -f1)"
}

printf '%-8s %10s %8s %8s %8s %8s %10s %10s\n' "" calls "alone s" light whole uftrace "light KiB" "whole KiB"
compare duktape ./duktape $((1200 * SCALE))
compare json ./json $((500 * SCALE))
