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
	: >"$name.out"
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
	wait_until 20 grep -q '[0-9]$' "$1.out"
	SERVER=$(tr -d . <"$1.out")
	STARTED+=("$SERVER")
}

is_larger() {
	(($(stat -c %s "$1") > $2))
}

# makes_progress NAME [DOTS]: the server does that many hundreds of requests more.
makes_progress() {
	wait_until 20 is_larger "$1.out" $(($(stat -c %s "$1.out") + ${2:-3}))
}

# await_exit PID STATUS
await_exit() {
	local code=0
	wait_until 40 has_ended "$1"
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
	babeltrace2 "$1" | grep -o '[{,] pid = [0-9]*' | sed 's/.* //' | sort -u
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

needs_mounts() {
	unshare --mount true 2>/dev/null || skip "needs the right to mount a small file system"
}

# As root in a container: what `background` and `as_user` start can have no mount namespace.
lose_namespaces() {
	needs_root "whose daemon has no other home"
	AS_USER=(setpriv --bounding-set=-sys_admin --inh-caps=-sys_admin)
}
