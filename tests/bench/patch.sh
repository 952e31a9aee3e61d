#!/bin/bash
# SPDX-License-Identifier: MIT
# --patch on programs built with -O2 and no flag, beside uftrace's dynamic tracing.
set -euo pipefail
# shellcheck source=tests/bench/common.bash
. "$(dirname "$0")/common.bash"

ROUNDS=${ROUNDS:-3}
SCALE=${SCALE:-1}
PLAIN=(gcc -O2 -g -D_GNU_SOURCE -pthread)
PATCHED=("$THREADLINE" record -o trace --patch '*')
UFTRACE=(uftrace record --no-libcall --no-event -P . -d uftrace)

# Each has a frame and a call, so that uftrace can patch it too.
many_functions() {
	echo 'int sink(int x);'
	seq "$1" | awk '{ printf "int f%d(int x) { int y = sink(x + %d); return sink(y) * y + x; }\n", $1, $1 }'
	echo '__attribute__((noipa)) int sink(int x) { return x; }'
	echo 'int main(void) { return f1(-1) + 1; }'
}

"${PLAIN[@]}" -I/usr/share/duktape -o duktape "$ROOT/tests/programs/duktape-pool.c" \
	/usr/share/duktape/duktape.c -lm &
# uftrace patches no function as short as this one is without the padding.
"${PLAIN[@]}" -fpatchable-function-entry=5 -o loop "$ROOT/tests/bench/call-loop.c"
many_functions 10000 | gcc -O1 -fno-inline -x c -o many -
wait $!

for ((round = 0; round < ROUNDS; round++)); do
	rm -rf trace uftrace
	"${PATCHED[@]}" ./loop $((10000000 * SCALE)) 1 >>call.runs 2>/dev/null
	"${UFTRACE[@]}" ./loop $((10000000 * SCALE)) 1 >>call-uftrace.runs
	[[ $round != 0 ]] || uftrace report -d uftrace | grep -q "$((10000000 * SCALE)) *tiny"
	rm -rf trace uftrace
	timed prepare "${PATCHED[@]}" ./many
	timed prepare-few "${PATCHED[@]:0:5}" main ./many
	timed prepare-uftrace "${UFTRACE[@]}" ./many
	timed prepare-few-uftrace "${UFTRACE[@]:0:5}" '^main$' -d uftrace ./many
	timed alone ./duktape $((12000 * SCALE))
	timed light "${PATCHED[@]}" --light ./duktape $((12000 * SCALE))
done

echo "a call, ns:                      $(median call), uftrace $(median call-uftrace)"
echo "10,000 functions, whole run, s:  $(median prepare), uftrace $(median prepare-uftrace)"
echo "one of them, whole run, s:       $(median prepare-few), uftrace $(median prepare-few-uftrace)"
echo "Duktape with --light, s:         $(median light), alone $(median alone);" \
	"$("$THREADLINE" report --json trace | jq '[.functions[].calls] | add') calls"
"$THREADLINE" doctor --patch '*' ./duktape | grep -E '^\w+ +(patch|left alone) '
