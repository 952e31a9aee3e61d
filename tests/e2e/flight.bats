# SPDX-License-Identifier: MIT
# The flight recorder: record --flight, snapshot and --trigger-slow.
# shellcheck disable=SC2016 # the variables in filters are jq's

load helpers
load lttng
load recording

setup() {
	enter_scratch
	compile server.c
}

# 3,000 requests are 300,000 calls: more than ten times what 128K holds.
wrap_many_times() {
	makes_progress server 30
}

# take_snapshot PID DIRECTORY. At full speed, the server overwrites such small buffers in less time
# than LTTng may have to wait for a CPU.
take_snapshot() {
	tell_server WINCH
	threadline snapshot --pid "$1" -o "$2"
	tell_server WINCH
}

# Only the recent past, and still names, creators and outer frames.
check_snapshot() {
	local calls
	calls=$(calls_of next_token "$1")
	((calls > 0 && calls < 100000))
	threadline tree --json "$1" | holds --argjson main "$SERVER" '.threads |
		(map(select(.name == "pool"))[0]) as $pool |
		$pool.ptid == $main and any(.name == "job" and .ptid == $pool.tid) and
		(map(select(.name == "idle" and .ptid == $main)) | length == 3)'
	threadline replay --json --thread busy "$1" |
		holds -s '.[0].function == "busy_main" and all(select(.function == "parse").depth == 2)'
	threadline stacks "$1" | grep -q wait_for_work
}

check_flight() {
	start_server server record --flight 128K "$@" ./server
	wrap_many_times
	same "$(ls threadline.trace)" ""
	take_snapshot "$SERVER" first
	check_snapshot first
	wrap_many_times
	take_snapshot "$JOB" second
	check_snapshot second
	kill -USR2 "$SERVER"
	await_exit "$JOB" 139
	contains "$(cat server.err)" fatal_request
	check_snapshot threadline.trace
}

@test "snapshots on request and at a crash, after many wraps" {
	check_flight
}

@test "the same for an ordinary user" {
	become_ordinary_user
	check_flight
}

@test "the same in the direct encoding" {
	check_flight --direct
	(($(babeltrace2 first | grep -c func_entry) > 0))
}

@test "a snapshot of a program at full speed has no gap, and no ragged end" {
	start_server server record --flight 128K ./server
	for round in {1..5}; do
		wrap_many_times
		run -0 threadline snapshot --pid "$SERVER" -o "round$round"
		contains "$output" "nothing lost"
		check_snapshot "round$round"
		# Jobs run one at a time, and the first thing that each does is to name itself.
		threadline tree --json "round$round" | holds '.threads |
			map(select(.start_routine == "job_main")) |
			length > 1 and (map(select(.name != "job")) | length <= 1)'
	done
}

@test "a clean exit is saved, with names, after many wraps" {
	compile steps.c
	threadline record --flight 64K ./steps 3000000
	local calls
	calls=$(calls_of step)
	((calls > 0 && calls < 100000))
	same "$(threadline tree --json | jq -r '.threads[].name')" steps
}

check_trigger() {
	start_server server record --flight 4M --trigger-slow 'slow_*:100ms' ./server
	makes_progress server
	[[ ! -e threadline.trace.slow-1 ]]
	# At full speed, the slow call could be overwritten before the recorder gets a CPU.
	tell_server WINCH
	tell_server USR1
	wait_until 60 grep -q "report .*slow-1" server.err
	threadline report --json threadline.trace.slow-1 |
		holds '.functions[] | select(.name == "slow_request") | .max_ns >= 200000000'
	kill -TERM "$JOB"
	await_exit "$JOB" 0
	[[ ! -e threadline.trace.slow-2 ]]
}

@test "--trigger-slow saves when a matching call is slow, and only then" {
	become_ordinary_user
	check_trigger
}

@test "the same in a shared daemon, which keeps no trigger" {
	lose_namespaces
	start_daemon
	check_trigger
	same "$(lttng list-triggers | grep -c threadline)" 0
}

@test "calls that are always slow cause at most one snapshot a second" {
	local start_us=${EPOCHREALTIME/[.,]/}
	start_server server record --flight 128K --trigger-slow 'job_main:1ms' ./server
	wait_until 60 test -e threadline.trace.slow-2
	kill -TERM "$JOB"
	await_exit "$JOB" 0
	local whole_seconds=$(((${EPOCHREALTIME/[.,]/} - start_us) / 1000000))
	(($(find . -maxdepth 1 -name '*.slow-*' | wc -l) <= whole_seconds + 1))
}

@test "a flight recorder can be attached" {
	start_server server run ./server
	attach_in_background --flight 128K
	wrap_many_times
	take_snapshot "$SERVER" first 2>closing
	contains "$(cat closing)" "nothing lost"
	check_snapshot first
	threadline report --json first | holds '.lost_calls == 0 and .lost_events == 0'
}

# On one CPU, the starts and ends of 20,000 threads fill the ring of the state dump twice.
@test "an attached flight recorder outlasts its first state dump" {
	compile churns-on-demand.c
	background server taskset -c "$(ps -o psr= -p $$ | xargs)" \
		"$THREADLINE" run ./churns-on-demand 20000
	await_server server
	attach_in_background --flight 8M
	tell_server USR1
	interrupt_recorder
	same "$(babeltrace2 threadline.trace | grep -c threadline:statedump_process)" 1
	contains "$(cat recorder.err)" "nothing lost"
	(($(calls_of step) >= 100 * 10 && $(calls_of step) == 10 * $(calls_of job)))
}

@test "snapshot says that the recorder has died" {
	start_server server record --flight 128K ./server
	kill -KILL "$JOB"
	await_exit "$JOB" 137
	run -1 threadline snapshot --pid "$SERVER"
	contains "$output" "the recorder that started process $SERVER has died"
	run -1 threadline snapshot --pid "$JOB"
	contains "$output" "the recorder, process $JOB, has died"
}

@test "snapshot says what a process lacks, and writes nothing" {
	start_server server record ./server
	run -1 threadline snapshot --pid "$SERVER" -o first
	contains "$output" "record --flight SIZE"
	[[ ! -e first ]]
}

@test "a flight recorder forgets processes that ended long ago" {
	threadline record --flight 256K sh -c 'for i in $(seq 80); do /bin/true; done'
	# Of the last 64, one is the shell.
	same "$(babeltrace2 threadline.trace/facts | grep -c 'threadline:statedump_process.*/true"')" 63
}
