#!/bin/bash
# SPDX-License-Identifier: MIT
# The cost and the bytes of one call, beside the peers, from interleaved runs.
set -euo pipefail
# shellcheck source=tests/bench/peers.bash
. "$(dirname "$0")/peers.bash"

ROUNDS=${ROUNDS:-5}
MANY=20000000
FEW=1000000 # for the tracers that are ten times slower
CONTEXTS="vpid vtid procname"

gcc "${INSTRUMENTED[@]}" -o call-loop "$ROOT/tests/bench/call-loop.c"
gcc "${INSTRUMENTED[@]}" -o resident "$ROOT/tests/bench/resident.c"
gcc -O2 -I"$ROOT" -shared -fPIC -o clock-floor.so "$ROOT/tests/bench/clock-floor.c"
start_daemon

record() {
	"$THREADLINE" record -o trace "$@" 2>record.log
	grep -q "nothing lost" record.log
}

# measure NAME CALLS THREADS [WRAPPER]...
measure() {
	local ns
	ns=$("${@:4}" ./call-loop "$2" "$3")
	echo "$ns $(awk -v bytes="$(trace_bytes)" "BEGIN { printf \"%.2f\", bytes / $2 / $3 }")" >>"$1.runs"
	rm -rf trace
}

for ((round = 0; round < ROUNDS; round++)); do
	measure empty $MANY 1
	measure idle $MANY 1 env LD_PRELOAD="$LIBRARY"
	measure floor $MANY 1 env LD_PRELOAD="$PWD/clock-floor.so"
	measure packed $MANY 1 record
	measure packed2 $MANY 2 record
	measure skipped $MANY 1 record --skip tiny
	measure short $MANY 1 record --min-duration 1ms
	measure fallback $((MANY / 4)) 1 env THREADLINE_CLOCK=monotonic "$THREADLINE" record -o trace 2>record.log
	measure uftrace $((MANY / 4)) 1 uftrace record --no-libcall --no-event -d trace
	measure direct $FEW 1 in_session "$LIBRARY" '*' "$CONTEXTS"
	measure recorded $FEW 1 record --direct
	measure stock $FEW 1 in_session $STOCK '*' "$CONTEXTS"
	measure fast $FEW 1 in_session liblttng-ust-cyg-profile-fast.so.1 '*' vtid
done

printf '%-46s %8s %8s\n' "thread CPU per call, median of $ROUNDS" ns bytes
while IFS=: read -r name label; do
	printf '%-46s %8.1f %8.2f\n' "$label" "$(median "$name")" "$(median "$name" 2)"
done <<TABLE
empty:glibc's empty hooks
idle:Threadline, no session
floor:clock floor
packed:Threadline, packed
packed2:Threadline, packed, 2 busy threads
skipped:Threadline, dropped by --skip
short:Threadline, dropped by --min-duration
fallback:Threadline, packed, without the counter
uftrace:uftrace record --no-libcall
fast:stock cyg-profile-fast, vtid
stock:stock cyg-profile, $CONTEXTS
direct:Threadline, direct, $CONTEXTS
recorded:the same under record --direct
TABLE

printf '\n%-46s %8s %8s\n' ratio "" target
while IFS=: read -r own other target label; do
	awk -v own="$(median "$own")" -v other="$(median "$other")" -v label="$label" -v target="$target" \
		'BEGIN { printf "%-46s %8.3f %8s\n", label, own / other, target }'
done <<TABLE
packed:stock:0.083:packed, to stock cyg-profile
packed:uftrace:0.333:packed, to uftrace
packed:floor:1.4:packed, to the clock floor
skipped:floor:0.6:skipped, to the clock floor
idle:empty:1.6:no session, to glibc's empty hooks
direct:stock:1.1:direct, to stock cyg-profile
recorded:stock:1.1:record --direct, to stock cyg-profile
packed2:packed:1.15:2 busy threads, to 1
TABLE

# The smallest buffers keep LTTng's own, which belong to no thread, out of the figure.
awk -v traced="$(record --buffer-size 256K ./resident 500)" -v plain="$(./resident 500)" \
	'BEGIN { printf "%-46s %8.1f %8s\n", "resident KiB added per thread", traced - plain, 64 }'
