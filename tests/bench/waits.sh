#!/bin/bash
# SPDX-License-Identifier: MIT
# What `record --waits` costs a program with no instrumentation, beside the same program untraced:
# on objects that are free, and on a queue where threads do little but wait. Medians of interleaved
# runs. The free objects are timed in one process, against libc's own functions.
set -euo pipefail

# shellcheck source=tests/bench/common.bash
. "$(dirname "$0")/common.bash"

ROUNDS=500
ITEMS=4000

"${CC:-cc}" -O2 -D_GNU_SOURCE -pthread -o free "$ROOT/tests/programs/waits-uncontended.c"
"${CXX:-c++}" -O2 -pthread -o queue "$ROOT/tests/programs/waits-queue.cpp"

# Prints the nanoseconds for one item, timed from inside the recording.
cat >time-queue <<-'END'
	#!/bin/bash
	start=${EPOCHREALTIME/[.,]/}
	items=$(./queue "$1")
	echo $(((${EPOCHREALTIME/[.,]/} - start) * 1000 / ${items%% *}))
END
chmod +x time-queue

recorded() {
	"$THREADLINE" record --waits -o "$1" -- "${@:2}" 2>log || { cat log >&2 && exit 1; }
}

# row TITLE NAME
row() {
	awk -v title="$1" -v ours="$(median "$2")" -v plain="$(median untraced)" \
		'BEGIN { printf "%-42s %10.0f %11.0f %7.2f\n", title, ours, plain, ours / plain }'
}

# events TRACE
events() {
	"$THREADLINE" waits --json "$1" 2>/dev/null | jq '[.objects[].count] | add // 0'
}

printf '%-42s %10s %11s %7s\n' '' '--waits ns' 'untraced ns' ratio
recorded free.trace ./free "$ROUNDS"
for _ in 1 2 3 4 5; do
	./time-queue "$ITEMS" >>untraced.runs
	recorded queue.trace ./time-queue "$ITEMS" >>traced.runs
	"$THREADLINE" run --waits ./time-queue "$ITEMS" >>idle.runs
done
row 'an item through a 2-slot queue, 8 threads' traced
row '  with no session' idle
echo "waits recorded: $(events free.trace) on the free objects, $(events queue.trace) on the queue"
