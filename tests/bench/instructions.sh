#!/bin/bash
# SPDX-License-Identifier: MIT
# The instructions and branches of one call, entry plus exit, which carry over from one processor to
# another. Valgrind counts them, so that no performance counters are needed. A packed call must have
# 6 bytes here: more mean that Valgrind was too slow for the shortest record, which is the usual one.
set -euo pipefail
# shellcheck source=tests/bench/peers.bash
. "$(dirname "$0")/peers.bash"

CALLS=${CALLS:-1000000}

gcc "${INSTRUMENTED[@]}" -o call-loop "$ROOT/tests/bench/call-loop.c"
gcc -O2 -pthread -o plain-loop "$ROOT/tests/bench/call-loop.c"
gcc -O2 -I"$ROOT" -shared -fPIC -o clock-floor.so "$ROOT/tests/bench/clock-floor.c"

# Valgrind cannot map the spool, so the same fast paths are counted in a plain session.
packed() {
	in_session "$LIBRARY" 'threadline:*' '' env LTTNG_UST_REGISTER_TIMEOUT=60000 "$@"
}

# count PROGRAM CALLS [WRAPPER]...: instructions, conditional and indirect branches, bytes of trace.
count() {
	rm -rf trace
	"${@:3}" valgrind --tool=cachegrind --cache-sim=no --branch-sim=yes --cachegrind-out-file=counts \
		"./$1" "$2" 1 >/dev/null 2>log || { cat log >&2 && false; }
	awk -v bytes="$(trace_bytes)" '/^summary:/ { print $2, $3, $5, bytes }' counts
}

# per_call PROGRAM [WRAPPER]...: the difference of two runs leaves out the start and the end.
per_call() {
	echo "$(count "$1" "$CALLS" "${@:2}") $(count "$1" $((2 * CALLS)) "${@:2}")" |
		awk -v n="$CALLS" '{ print ($5 - $1) / n, ($6 - $2) / n, ($7 - $3) / n, ($8 - $4) / n }'
}

# row LABEL [WRAPPER]...
row() {
	echo "$PLAIN $(per_call call-loop "${@:2}")" | awk -v label="$1" \
		'{ printf "%-24s %12.1f %12.1f %9.1f %6.2f\n", label, $5 - $1, $6 - $2, $7 - $3, $8 }'
}

PLAIN=$(per_call plain-loop)
printf '%-24s %12s %12s %9s %6s\n' "added to a plain call" instructions conditional indirect bytes
row "glibc's empty hooks"
row "no session" env LD_PRELOAD="$LIBRARY"
row "clock floor" env LD_PRELOAD="$PWD/clock-floor.so"
start_daemon
row packed packed THREADLINE_BATCH_SIZE=16K
row muted packed THREADLINE_LIGHT=1
