#!/bin/bash
# SPDX-License-Identifier: MIT
# The CTF export of a packed recording against babeltrace2's reading of the result, and its memory
# against that for a tenth of the calls.
set -euo pipefail

# shellcheck source=tests/bench/common.bash
. "$(dirname "$0")/common.bash"

CALLS=${CALLS:-5000000}
ROUNDS=${ROUNDS:-3}

# One call in five is that of the loop around tiny(); main() and slow() make two more.
gcc -O2 -g -finstrument-functions -o tiny-calls "$ROOT/tests/programs/tiny-calls.c"
"$THREADLINE" record -o large ./tiny-calls "$((CALLS * 4 / 5))" 2>record.log
"$THREADLINE" record -o small ./tiny-calls "$((CALLS * 4 / 50))" 2>record.log

for ((round = 0; round < ROUNDS; round++)); do
	rm -rf out tenth
	timed ctf "$THREADLINE" export --format ctf -o out large
	# The cheapest way to read every event: count them, and print none.
	timed peer babeltrace2 out -c sink.utils.counter -p step=+0
	timed tenth "$THREADLINE" export --format ctf -o tenth small
	for format in chrome folded callgrind; do
		timed "$format" "$THREADLINE" export --format "$format" -o "out.$format" large
	done
done
events=$(awk '/ Event messages/ { print $1 }' peer.out)
if ((events < 2 * CALLS)); then
	echo "the export of $CALLS calls has only $events events" >&2
	exit 1
fi

printf '%-44s %8s %8s %9s\n' "$CALLS calls, median of $ROUNDS" "wall s" "CPU s" "peak KiB"
for row in "ctf:export --format ctf" "peer:babeltrace2 reads that export" "chrome:export --format chrome" \
	"folded:export --format folded" "callgrind:export --format callgrind"; do
	name=${row%%:*}
	printf '%-44s %8s %8s %9s\n' "${row#*:}" "$(median "$name" 1)" "$(median "$name" 2)" "$(median "$name" 3)"
done
awk -v own="$(median ctf 1)" -v peer="$(median peer 1)" -v large="$(median ctf 3)" -v small="$(median tenth 3)" 'BEGIN {
	printf "\n%-44s %8.2f  target 0.20\n", "CTF export against babeltrace2, wall time", own / peer
	printf "%-44s %8.2f\n", "ten times the calls, memory", large / small
}'
