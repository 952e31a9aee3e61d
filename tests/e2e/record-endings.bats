# SPDX-License-Identifier: MIT
# record ends cleanly on every path, and never takes the program down with it.

load helpers
load lttng
load recording

setup() {
	enter_scratch
	compile server.c
}

@test "SIGINT, SIGTERM and SIGHUP reach the program, and the trace is finished" {
	for ending in INT:130 TERM:0 HUP:129; do
		start_server server record -o "${ending%:*}" ./server
		makes_progress server
		kill "-${ending%:*}" "$JOB"
		await_exit "$JOB" "${ending#*:}"
		contains "$(cat server.err)" "nothing lost"
		(($(calls_of handle_request "${ending%:*}") >= 100 * $(tr -cd . <server.out | wc -c) - 1))
	done
}

@test "Ctrl-C on a terminal reaches the program once" {
	# The recorder takes its signals in order, so a second SIGINT would come before the SIGTERM.
	cat >program <<-'END'
		trap 'echo interrupted >>signals' INT
		trap 'echo terminated >>signals; exit' TERM
		echo $PPID >recorder
		while :; do sleep 0.05; done
	END
	{
		wait_until 60 test -s recorder
		printf '\003'
		wait_until 60 test -e signals
		kill -TERM "$(<recorder)"
		wait_until 60 grep -q terminated signals
	} | SHELL=/bin/sh timeout 60 script -qec "exec '$THREADLINE' record sh program" /dev/null
	same "$(cat signals)" $'interrupted\nterminated'
}

@test "a signal ends the wait for a daemon that ignores it, and leaves that running" {
	start_server server record sh -c \
		'trap "" HUP; ./server & until [ -s server.out ]; do sleep 0.02; done'
	wait_until 60 grep -q "waiting for server" server.err
	kill -HUP "$JOB"
	await_exit "$JOB" 0
	contains "$(cat server.err)" "leaving server (pid $SERVER) running"
	makes_progress server
}

@test "the summary shows where the program died" {
	start_server server record ./server
	kill -USR2 "$SERVER"
	await_exit "$JOB" 139
	contains "$(cat server.err)" SIGSEGV
	contains "$(cat server.err)" fatal_request
}

@test "after the recorder is killed the program goes on, and the next run clears what was left" {
	start_server server record -e 'none:*' ./server
	local workspace home
	workspace=$(dirname "$(variable_of "$SERVER" THREADLINE_SPOOL)")
	home=$(variable_of "$SERVER" LTTNG_HOME)
	[[ -d $workspace && -d $home ]]
	find_daemons_of "$JOB"
	makes_progress server
	kill -KILL "$JOB"
	wait_until 60 has_ended "$DAEMON"
	wait_until 60 has_ended "$CONSUMER"
	makes_progress server
	(($(calls_of next_token) > 0))
	threadline record true
	[[ ! -e $workspace && ! -e $home ]]
}

@test "the next run also ends a daemon that was left hanging" {
	start_server server record ./server
	find_daemons_of "$JOB"
	stop_process "$CONSUMER"
	kill -KILL "$JOB"
	wait_until 60 has_ended "$JOB"
	threadline record true
	wait_until 60 has_ended "$DAEMON"
	wait_until 60 has_ended "$CONSUMER"
	makes_progress server
}

@test "a teardown that hangs is given up" {
	start_server server record ./server
	find_daemons_of "$JOB"
	stop_process "$DAEMON"
	kill -KILL "$SERVER"
	await_exit "$JOB" 125
	contains "$(cat server.err)" "did not answer"
	has_ended "$DAEMON"
}

# check_killed DAEMON|CONSUMER: with small buffers, which a dead consumer soon leaves full.
check_killed() {
	start_server server record --buffer-size 256K ./server
	find_daemons_of "$JOB"
	wait_until 60 has_calls next_token
	makes_progress server 10
	kill -KILL "${!1}"
	wait_until 60 grep -q "the program goes on unrecorded" server.err
	makes_progress server 20
	kill -TERM "$SERVER"
	await_exit "$JOB" 125
	contains "$(tail -1 server.err)" "daemon has ended"
	has_ended "$CONSUMER"
	babeltrace2 threadline.trace >/dev/null
	(($(calls_of next_token) > 0))
}

@test "a session daemon that is killed leaves the program running, and a readable trace" {
	check_killed DAEMON
}

@test "so does a consumer daemon that is killed" {
	check_killed CONSUMER
}

@test "a full disk ends with an error and a readable trace, and the program runs to its end" {
	needs_mounts
	compile steps.c
	mkdir disk
	for size in 2M 40M; do
		# shellcheck disable=SC2016 # for the inner shell
		run -125 timeout 60 unshare --mount sh -c 'mount -t tmpfs -o "size=$1" none disk &&
			"$2" record -o disk/trace ./steps 50000000; s=$?; cp -r disk/trace "$1"; exit $s' \
			sh "$size" "$THREADLINE"
		contains "$output" "done"
		contains "$output" "is full"
		babeltrace2 -o dummy "$size"
		(($(calls_of step "$size") > 0))
	done
}

# with_small_shm MIB COMMAND...
with_small_shm() {
	# shellcheck disable=SC2016 # for the inner shell
	timeout 60 unshare --mount sh -c 'mount -t tmpfs -o "size=$0M" none /dev/shm && exec "$@"' "$@"
}

@test "buffers that cannot fit in /dev/shm are refused before the program starts" {
	needs_mounts
	for option in --buffer-size --flight; do
		run -125 with_small_shm 64 "$THREADLINE" record "$option" 64M touch started
		contains "$output" "or give a smaller $option"
		[[ ! -e started ]]
	done
}

@test "a later process that finds no room in /dev/shm is reported" {
	needs_mounts
	run -125 with_small_shm $((6 * $(getconf _NPROCESSORS_CONF))) \
		"$THREADLINE" record --direct --buffer-size 4M sh -c '/bin/echo done; :'
	contains "$output" "done"
	contains "$output" "could not create their buffers"
}
