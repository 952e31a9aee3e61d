# SPDX-License-Identifier: MIT
# Recording with the peers' plain LTTng sessions.
# shellcheck disable=SC2034 # the variables are for the scripts that source this file

# shellcheck source=tests/bench/common.bash
. "$(dirname "${BASH_SOURCE[0]}")/common.bash"

LIBRARY=$BUILD/lib/libthreadline.so
STOCK=liblttng-ust-cyg-profile.so.1
INSTRUMENTED=(-O2 -g -D_GNU_SOURCE -pthread -finstrument-functions)

ctl() {
	timeout 120 lttng --no-sessiond "$@" >/dev/null
}

start_daemon() {
	if ctl list 2>/dev/null; then
		return
	fi
	lttng-sessiond --no-kernel >daemon.log 2>&1 &
	BACKGROUND=$!
	for _ in {1..200}; do
		! ctl list 2>/dev/null || return 0
		sleep 0.05
	done
	return 1
}

# in_session PRELOAD EVENTS CONTEXTS COMMAND...: records into ./trace, losing nothing.
# The events '*' are all but packed calls.
in_session() {
	local preload=$1 events=$2 contexts=$3 session=threadline-bench-$$ context
	shift 3
	ctl create "$session" --output="$PWD/trace"
	ctl enable-channel -s "$session" -u --subbuf-size=4M --num-subbuf=8 --blocking-timeout=inf calls
	if [[ $events == '*' ]]; then
		ctl enable-event -s "$session" -u -c calls --all --exclude=threadline:calls
	else
		ctl enable-event -s "$session" -u -c calls "$events"
	fi
	for context in $contexts; do
		ctl add-context -s "$session" -u -c calls -t "$context"
	done
	ctl start "$session"
	LTTNG_UST_ALLOW_BLOCKING=1 LD_PRELOAD=$preload "$@"
	ctl destroy "$session"
}

trace_bytes() {
	du -sb trace 2>/dev/null | cut -f1 | grep . || echo 0
}
