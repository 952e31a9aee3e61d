#!/bin/bash
# SPDX-License-Identifier: MIT
# The time to load many plugins, traced and untraced.
set -euo pipefail
# shellcheck source=tests/bench/peers.bash
. "$(dirname "$0")/peers.bash"

ROUNDS=${ROUNDS:-5}
PLUGINS=${PLUGINS:-1000}

gcc "${INSTRUMENTED[@]}" -o plugin-loop "$ROOT/tests/bench/plugin-loop.c"
gcc "${INSTRUMENTED[@]}" -shared -fPIC -x c -o plugin.so - <<<'void run(void) {}'
for ((i = 1; i <= PLUGINS; i++)); do
	cp plugin.so "plugin-$i.so"
done
for ((round = 0; round < ROUNDS; round++)); do
	./plugin-loop "$PLUGINS" >>untraced.runs
	"$THREADLINE" record -o trace ./plugin-loop "$PLUGINS" >>traced.runs 2>record.log
	grep -q "nothing lost" record.log
done
awk -v n="$PLUGINS" -v plain="$(median untraced)" -v ours="$(median traced)" \
	'BEGIN { printf "%d plugins: %.0f ms untraced, %.0f ms under record, %.2f times\n", n, plain, ours, ours / plain }'
