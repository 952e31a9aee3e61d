#!/bin/bash
# SPDX-License-Identifier: MIT
# The pages of large traces: their size, the time to write them beside that of `report`, and the
# times to open and to pan them beside those of an almost empty page. Chromium draws without a GPU.
set -euo pipefail

# shellcheck source=tests/bench/common.bash
. "$(dirname "$0")/common.bash"

CALLS=20000000
# Makes about as many calls.
DUKTAPE_SIZE=380

"$ROOT/tests/view/install-tools"

gcc -O2 -g -finstrument-functions -o tiny-calls "$ROOT/tests/programs/tiny-calls.c"
gcc -g -D_GNU_SOURCE -pthread -finstrument-functions -I/usr/share/duktape -o duktape-pool \
	"$ROOT/tests/programs/duktape-pool.c" /usr/share/duktape/duktape.c -lm
"$THREADLINE" record -o duktape ./duktape-pool "$DUKTAPE_SIZE" >log 2>&1
"$THREADLINE" record -o empty ./tiny-calls 4 2>log
"$THREADLINE" record -o tiny ./tiny-calls "$((CALLS * 4 / 5))" 2>log
awk -v PROCESSES=5000 -v CORES=64 -f "$ROOT/tests/view/cluster.awk" |
	"$THREADLINE" import -o cluster - 2>log

printf '%-10s %12s %8s %8s %9s %9s\n' trace calls "page MB" "view s" "/ report" "peak MB"
for trace in empty tiny duktape cluster; do
	command time -o report.time -f %e "$THREADLINE" report --json "$trace" >report.json
	command time -o view.time -f '%e %M' "$THREADLINE" view -o "$trace.html" "$trace" 2>log
	echo "$trace $(jq '[.functions[].calls] | add' report.json) $(stat -c %s "$trace.html")" \
		"$(<view.time) $(<report.time)" |
		awk '$1 != "empty" { printf "%-10s %12d %8.1f %8.2f %9.2f %9.0f\n",
			$1, $2, $3 / 1e6, $4, $4 / $6, $5 / 1e3 }'
done
echo "target: under 30 MB"
echo

# The first page also pays for the browser's start, and is not counted.
pages=(empty.html empty.html tiny.html duktape.html cluster.html 'cluster.html#group=cores')
node "$ROOT/tests/view/measure.js" "${pages[@]}" >timings
printf '%-26s %8s %8s %9s %8s %8s\n' page "open ms" "/ empty" "frame ms" p95 "/ empty"
paste <(printf '%s\n' "${pages[@]}") timings |
	awk 'NR == 2 { open = $2; frame = $3 }
		NR >= 2 { printf "%-26s %8d %8.1f %9.1f %8.1f %8.1f\n", $1, $2, $2 / open, $3, $4, $3 / frame }'
echo "target: open within 3000 ms; a frame cannot take less than 16.7 ms"
