#!/bin/bash
# SPDX-License-Identifier: MIT
# `graph` and `slowest` against `report`, on an interpreter and on a loop of tiny calls.
set -euo pipefail

# shellcheck source=tests/bench/common.bash
. "$(dirname "$0")/common.bash"

ROUNDS=${ROUNDS:-3}

# compare TRACE FUNCTION
compare() {
	local commands=(report graph "graph --callers" slowest "slowest --function $2") words i
	for ((round = 0; round < ROUNDS; round++)); do
		for i in "${!commands[@]}"; do
			read -ra words <<<"${commands[i]}"
			timed "$1-$i" "$THREADLINE" "${words[@]}" "$1"
		done
	done
	head -1 "$1-0.out"
	for i in "${!commands[@]}"; do
		awk -v label="$1, ${commands[i]}" -v own="$(median "$1-$i" 1)" -v base="$(median "$1-0" 1)" \
			-v peak="$(median "$1-$i" 3)" 'BEGIN { printf "%-46s %8.2f %9d %8.2f\n", label, own, peak, own / base }'
	done
}

gcc -O2 -g -finstrument-functions -o tiny-calls "$ROOT/tests/programs/tiny-calls.c"
gcc -O2 -g -finstrument-functions -D_GNU_SOURCE -pthread -I/usr/share/duktape -o duktape-pool \
	"$ROOT/tests/programs/duktape-pool.c" /usr/share/duktape/duktape.c -lm
"$THREADLINE" record -o loop ./tiny-calls 40000000 2>record.log
"$THREADLINE" record -o duktape ./duktape-pool 1000 >/dev/null 2>record.log
sync -f .

printf '%-46s %8s %9s %8s\n' "median of $ROUNDS" "wall s" "peak KiB" "ratio"
compare loop tiny
compare duktape 'duk_hobject_*'
echo "The target for each ratio to report is 2."
