#!/bin/bash
# SPDX-License-Identifier: MIT
# How far packed times stray from LTTng's own timestamps over a long run.
set -euo pipefail
# shellcheck source=tests/bench/peers.bash
. "$(dirname "$0")/peers.bash"

SECONDS_TO_RUN=${SECONDS_TO_RUN:-60}

gcc "${INSTRUMENTED[@]}" -o clock-probe "$ROOT/tests/programs/clock-probe.c" -llttng-ust
start_daemon
in_session "$LIBRARY" 'threadline:*,lttng_ust_tracef:*' "" ./clock-probe $((SECONDS_TO_RUN * 1000))
result=$(python3 "$ROOT/tests/e2e/clock-error.py" "$THREADLINE" trace)
read -r probes error width <<<"$result"
echo "$probes calls in $SECONDS_TO_RUN s, each between two LTTng events (median $width ns apart):"
echo "farthest outside them: $error ns (target 2000)"
