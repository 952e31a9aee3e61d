# SPDX-License-Identifier: MIT
# For tests of the recorder itself: things in the background, and what a recording holds.
# Load it after helpers and lttng. It defines teardown().
# shellcheck disable=SC2034 # the variables are for the tests

STARTED=()
AS_USER=()

# background NAME COMMAND...: its output goes to NAME.out and NAME.err, and its pid to JOB.
background() {
	local name=$1
	shift
	# The job opens them in its own time, and until then they hold what an earlier one wrote.
	: >"$name.out"
	: >"$name.err"
	env --default-signal "${AS_USER[@]}" "$@" >"$name.out" 2>"$name.err" </dev/null 3>&- &
	JOB=$!
	STARTED+=("$JOB")
}

# start_server NAME THREADLINE-ARG...: runs tests/programs/server.c that way, and sets SERVER.
start_server() {
	background "$1" "$THREADLINE" "${@:2}"
	await_server "$1"
}

await_server() {
	wait_until 60 grep -q '[0-9]$' "$1.out"
	SERVER=$(tr -d . <"$1.out")
	STARTED+=("$SERVER")
}

is_larger() {
	(($(stat -c %s "$1") > $2))
}

# makes_progress NAME [DOTS]: the server does that many hundreds of requests more.
makes_progress() {
	wait_until 60 is_larger "$1.out" $(($(stat -c %s "$1.out") + ${2:-3}))
}

has_acknowledged_more_than() {
	(($(grep -c '^server: ' server.err) > $1))
}

# tell_server USR1|WINCH: returns when the server that is named "server" has taken the signal.
tell_server() {
	local before
	before=$(grep -c '^server: ' server.err) || true
	kill "-$1" "$SERVER"
	wait_until 60 has_acknowledged_more_than "$before"
}

is_stopped() {
	! ps -L -o state= -p "$1" | grep -qv T
}

# Its other threads run on until the one that got the signal has had a CPU.
stop_process() {
	kill -STOP "$1"
	wait_until 60 is_stopped "$1"
}

# attach_in_background [OPTION]...: to the server. Returns when the session has started.
attach_in_background() {
	background recorder "$THREADLINE" record --pid "$SERVER" "$@"
	wait_until 60 grep -q "recording process" recorder.err
}

# Ends the job that was started last, as Ctrl-C does.
interrupt_recorder() {
	kill -INT "$JOB"
	await_exit "$JOB" 0
}

# has_calls FUNCTION [COUNT]: so far, in a recording that may still be written.
has_calls() {
	local calls
	calls=$(calls_of "$1" 2>/dev/null)
	((${calls:-0} >= ${2:-1}))
}

# await_exit PID STATUS
await_exit() {
	local code=0
	wait_until 60 has_ended "$1"
	wait "$1" || code=$?
	same "$code" "$2"
}

# A recorder gets the time to clean up.
end_started() {
	local pid
	for pid in "${STARTED[@]}"; do
		has_ended "$pid" || kill -TERM "$pid" || true
	done
	for pid in "${STARTED[@]}"; do
		wait_until 10 has_ended "$pid" || kill -KILL "$pid" || true
	done
}

teardown() {
	end_started
	stop_daemon
	leave_ordinary_user
}

# pids_in TRACE: of the processes whose events babeltrace2 finds.
pids_in() {
	babeltrace2 "$1" | grep -o '[{,] pid = [1-9][0-9]*' | sed 's/.* //' | sort -u
}

# variable_of PID NAME
variable_of() {
	tr '\0' '\n' <"/proc/$1/environ" | sed -n "s/^$2=//p"
}

# Sets DAEMON to the private session daemon of a recorder, and CONSUMER to its consumer daemon.
find_daemons_of() {
	DAEMON=$(pgrep -P "$1" -x lttng-sessiond)
	CONSUMER=$(pgrep -P "$DAEMON" -x lttng-consumerd)
}

needs_root() {
	((EUID == 0)) || skip "needs root, $1"
}

# It asks the kernel: going by what the product says would turn its faults into skips.
needs_perf() {
	local code=0
	compile perf-probe.c
	as_user ./perf-probe || code=$?
	((code != 1)) || skip "this kernel refuses perf_event_open"
	same "$code" 0
}

needs_mounts() {
	unshare --mount true 2>/dev/null || skip "needs the right to mount a small file system"
}

# As root in a container: what `background` and `as_user` start can have no mount namespace.
lose_namespaces() {
	needs_root "whose daemon has no other home"
	AS_USER=(setpriv --bounding-set=-sys_admin --inh-caps=-sys_admin)
}
