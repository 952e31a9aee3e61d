#!/bin/bash
# SPDX-License-Identifier: MIT
# `report` against `uftrace report` on the same 20 M calls, and against itself on ten times as many.
set -euo pipefail

# shellcheck source=tests/bench/common.bash
. "$(dirname "$0")/common.bash"

CALLS=${CALLS:-20000000}
ROUNDS=${ROUNDS:-3}

# ratio LABEL NAME OTHER COLUMN TARGET
ratio() {
	awk -v label="$1" -v own="$(median "$2" "$4")" -v other="$(median "$3" "$4")" -v target="$5" \
		'BEGIN { printf "%-46s %6.2f  %s\n", label, own / other, target }'
}

# expect_calls NAME COUNT: the report must have counted every call of tiny().
expect_calls() {
	if ! tr -d , <"$1.out" | grep -w tiny | grep -qw "$2"; then
		echo "$1 did not report $2 calls of tiny()" >&2
		exit 1
	fi
}

# One call in five is that of the loop around tiny().
TINY=$((CALLS * 4 / 5))
gcc -O2 -g -finstrument-functions -o tiny-calls "$ROOT/tests/programs/tiny-calls.c"
# Memory follows the number of CPUs that have a stream, so that is not left to the scheduler.
"$THREADLINE" record -o small taskset -c 0 ./tiny-calls "$TINY" 2>record.log
"$THREADLINE" record -o large taskset -c 0 ./tiny-calls "$((TINY * 10))" 2>record.log
"$THREADLINE" record -o spread sh -c "taskset -c 0 ./tiny-calls $((TINY / 2)) &
	taskset -c 1 ./tiny-calls $((TINY / 2)); wait" 2>record.log
uftrace record --no-libcall --no-event -d peer ./tiny-calls "$TINY"

# Otherwise the kernel writes these gigabytes out during the first round.
sync -f .

for ((round = 0; round < ROUNDS; round++)); do
	timed small "$THREADLINE" report small
	timed peer uftrace report -d peer
	timed spread "$THREADLINE" report spread
	timed large "$THREADLINE" report large
done
expect_calls small "$TINY"
expect_calls spread "$TINY"
expect_calls peer "$TINY"
expect_calls large "$((TINY * 10))"

printf '%-30s %8s %8s %9s\n' "median of $ROUNDS" "wall s" "CPU s" "peak KiB"
for row in "small:report, $CALLS calls" "peer:uftrace report, the same" \
	"spread:report, the same on two CPUs" "large:report, ten times as many"; do
	name=${row%%:*}
	printf '%-30s %8s %8s %9s\n' "${row#*:}" "$(median "$name" 1)" "$(median "$name" 2)" "$(median "$name" 3)"
done
echo
ratio "report against uftrace report, wall time" small peer 1 "target 0.33"
ratio "report against uftrace report, CPU time" small peer 2 ""
ratio "ten times the calls, wall time" large small 1 "target 11"
ratio "ten times the calls, memory" large small 3 "target 1.2"
ratio "two CPUs against one, memory" spread small 3 ""
