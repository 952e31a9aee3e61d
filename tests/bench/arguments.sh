#!/bin/bash
# SPDX-License-Identifier: MIT
# What --args costs a call that has values, and one that has none, beside uftrace.
set -euo pipefail
# shellcheck source=tests/bench/common.bash
. "$(dirname "$0")/common.bash"

ROUNDS=${ROUNDS:-3}
CALLS=$((2000000 * ${SCALE:-1}))
SOURCE=(gcc -O2 -g -D_GNU_SOURCE -pthread -fno-ipa-cp "$ROOT/tests/bench/call-loop.c")

# uftrace patches no function as short as this one is without the padding.
"${SOURCE[@]}" -fpatchable-function-entry=5 -o number
"${SOURCE[@]}" -fpatchable-function-entry=5 -DWITH_STRING -o string
"${SOURCE[@]}" -finstrument-functions -o hooked

# measure NAME PROGRAM RECORDER...
measure() {
	rm -rf threadline.trace uftrace.data
	"${@:3}" "./$2" "$CALLS" 1 >>"$1.runs" 2>/dev/null
}

for ((round = 0; round < ROUNDS; round++)); do
	for program in number string; do
		measure $program $program "$THREADLINE" record --args tiny
		"$THREADLINE" slowest -n 1 | grep 'tiny(value = .*) = ' >/dev/null
		measure $program-uftrace $program uftrace record --no-libcall --no-event -P tiny -a
		uftrace report | grep "$CALLS *tiny" >/dev/null
	done
	measure patched number "$THREADLINE" record --patch tiny
	measure patched-beside number "$THREADLINE" record --patch tiny --args main
	measure hooked hooked "$THREADLINE" record
	measure hooked-beside hooked "$THREADLINE" record --args main
done

echo "an int and its result, ns:       $(median number), uftrace $(median number-uftrace)"
echo "a string too, ns:                $(median string), uftrace $(median string-uftrace)"
echo "another patched call, ns:        $(median patched-beside), with no --args $(median patched)"
echo "another instrumented call, ns:   $(median hooked-beside), with no --args $(median hooked)"
