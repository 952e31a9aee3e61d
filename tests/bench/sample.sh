#!/bin/bash
# SPDX-License-Identifier: MIT
# `record --sample` and `report`, beside `perf record --call-graph dwarf` and `perf report`, at the
# same rate on stock programs. Medians of interleaved rounds. A program's own time is taken inside
# the recording, so it leaves out the recorder's start and end; the time to an answer has them.
set -euo pipefail

# shellcheck source=tests/bench/common.bash
. "$(dirname "$0")/common.bash"

ROUNDS=${ROUNDS:-7}
# With inlined frames, perf report would take many times as long.
PERF_REPORT=(perf report --stdio --no-inline)

seq 1200000 >numbers
cat >clocked <<-'END'
	#!/bin/bash
	start=${EPOCHREALTIME/[.,]/}
	"${@:2}" >/dev/null
	echo $((${EPOCHREALTIME/[.,]/} - start)) >>"$1.runs"
END
cat >encode.py <<-'END'
	import json
	rows = [{"id": i, "tags": [str(i)] * 4} for i in range(2000)]
	for _ in range(95):
	    json.loads(json.dumps(rows, indent=1))
END
# The client is sampled too.
cat >serve <<-'END'
	#!/bin/bash
	redis-server --port 0 --unixsocket socket --save '' &
	for _ in {1..500}; do [[ -S socket ]] || sleep 0.01; done
	redis-benchmark -s socket -q -n 300000 -P 16 -r 100000 -t set,get
	kill $!
	wait
END
chmod +x clocked serve

# round NAME COMMAND...
round() {
	./clocked "$1.plain" "${@:2}"
	timed "$1.ours.record" "$THREADLINE" record --sample -o trace ./clocked "$1.ours" "${@:2}"
	timed "$1.ours.report" "$THREADLINE" report trace
	du -sb trace | cut -f1 >>"$1.ours.size.runs"
	timed "$1.perf.record" perf --buildid-dir cache record -e cpu-clock -F 999 --call-graph dwarf \
		./clocked "$1.perf" "${@:2}"
	timed "$1.perf.report" "${PERF_REPORT[@]}"
	stat -c %s perf.data >>"$1.perf.size.runs"
	rm -r trace perf.data
}

# row NAME TOOL TITLE
row() {
	paste "$1.$2.runs" "$1.plain.runs" | awk '{ print 100 * ($1 / $2 - 1) }' | sort -g >slowdown.runs
	awk -v title="$1, $3" -v plain="$(median "$1.plain")" -v slowdown="$(median slowdown)" \
		-v least="$(head -1 slowdown.runs)" -v most="$(tail -1 slowdown.runs)" \
		-v size="$(median "$1.$2.size")" -v record="$(median "$1.$2.record")" \
		-v report="$(median "$1.$2.report")" 'BEGIN {
		printf "%-20s %10.2f %8.1f%% %6.1f %6.1f %9.0f %9.2f %9.2f\n", title, plain / 1e6,
			slowdown, least, most, size / 1024, report, record + report }'
}

for ((i = 0; i < ROUNDS; i++)); do
	round xz xz -3 -c numbers
	round python /usr/bin/python3 encode.py
	round redis ./serve
done
printf '%-20s %10s %9s %6s %6s %9s %9s %9s\n' '' 'untraced s' slowdown least most KiB 'report s' 'answer s'
for name in xz python redis; do
	row "$name" ours Threadline
	row "$name" perf perf
done
