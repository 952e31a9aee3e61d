#!/usr/bin/env bats
# SPDX-License-Identifier: MIT
# Plain sessions that start, stop and start again while the program runs.
# shellcheck disable=SC2030,SC2031 # bats runs a test and its teardown in one shell

load helpers
load lttng
load exact

DEPTH=1000

setup() {
	enter_scratch
	compile gated.c
	start_daemon
	mkfifo steps answers
	LTTNG_UST_ALLOW_BLOCKING=1 "$THREADLINE" run ./gated $DEPTH <steps >answers 3>&- &
	PROGRAM=$!
	exec 7>steps 8<answers
	read -rt 20 -u 8 PID
}

teardown() {
	kill -KILL "$PID" "$PROGRAM" 2>/dev/null || true
	stop_daemon
}

step() {
	echo "$1" >&7
	read -rt 20 -u 8 PID
}

# stack_of THREAD TRACE: its frames at the end, with repeats counted.
stack_of() {
	threadline stacks --json "$2" |
		jq -r --arg name "$1" --argjson pid "$PID" \
			'.threads[] | select(.name == $name and .pid == $pid) | .frames[].function' |
		uniq -c | xargs
}

whole_state_is_in() {
	same "$(creators "$1")" "founder>sleeper founder>stepper gated>founder"
	same "$(stack_of sleeper "$1")" "1 sleeper $DEPTH dive"
	same "$(stack_of stepper "$1")" "1 stepper 1 first 1 take_steps"
	same "$(threadline tree --json "$1" | jq -c '.threads[] | select(.name != "gated") |
		[.start_routine, .created_at, .start_ns < 0, .end_ns != null]' | sort | xargs)" \
		"[founder,[main],true,true] [sleeper,[founder],true,false] [stepper,[founder],true,false]"
}

@test "a late session gets every creator and stack, even through the smallest sub-buffers" {
	for encoding in packed direct; do
		start_session $encoding $encoding --subbuf-size=4096 --num-subbuf=16 --blocking-timeout=5000000
		step t
		ctl regenerate statedump -s "$SESSION"
		finish_session
		whole_state_is_in $encoding
		same "$(calls_of tick $encoding)" 10
		same "$(threadline report --json $encoding | jq .lost_events)" 0
	done
	same "$(rows direct)" "stepper 10 3"
}

@test "a second session gets the whole state, and the first is not disturbed" {
	for encoding in packed direct; do
		start_session "one-$encoding" $encoding
		local first=$SESSION
		step t
		start_session "two-$encoding" $encoding
		step t
		ctl regenerate statedump -s "$SESSION"
		finish_session
		step t
		SESSION=$first
		ctl regenerate statedump -s "$SESSION"
		finish_session
		whole_state_is_in "two-$encoding"
		same "$(calls_of tick "one-$encoding") $(calls_of tick "two-$encoding")" "30 10"
		same "$(threadline report --json "one-$encoding" | jq .lost_events)" 0
	done
	same "$(rows one-direct) $(rows two-direct)" "stepper 30 3 stepper 10 3"
}

@test "events that are enabled after the start bring a dump too" {
	SESSION=threadline-test-$BASHPID
	ctl create "$SESSION" --output="$PWD/trace"
	ctl enable-event -s "$SESSION" -u 'something:else'
	ctl start "$SESSION"
	ctl enable-event -s "$SESSION" -u 'threadline:*'
	finish_session
	whole_state_is_in trace
}

stop_and_restart() {
	start_session trace "$1"
	step t
	ctl regenerate statedump -s "$SESSION"
	ctl stop "$SESSION"
	step next
	ctl start "$SESSION"
	step t
	ctl regenerate statedump -s "$SESSION"
	finish_session
	same "$(stack_of stepper trace)" "1 stepper 1 second 1 take_steps"
	same "$(calls_of tick trace)" 20
	same "$(threadline replay --json trace | jq -r 'select(.function == "first") | .end')" gap
}

@test "after a stop and a restart, packed calls show a gap" {
	stop_and_restart packed
}

@test "after a stop and a restart, direct rows still balance" {
	stop_and_restart direct
	same "$(rows trace)" "stepper 20 3"
}

@test "a forked child answers a late session with its own state" {
	step f
	start_session trace packed
	finish_session
	same "$(stack_of stepper trace)" "1 stepper 1 first 1 take_steps"
	contains "$(creators trace)" "stepper>stepper"
}

# A rotation puts LTTng's buffers on disk, and asks nothing of the library.
has_ten_ticks() {
	ctl rotate "$SESSION" && [[ $(calls_of tick trace 2>/dev/null) == 10 ]]
}

@test "a quiet thread's calls go out unasked, and outlive a kill" {
	start_session trace packed
	step t
	wait_until 60 has_ten_ticks
	kill -KILL "$PID"
	finish_session
	same "$(calls_of tick trace)" 10
}

context_switches() {
	cat "/proc/$PID"/task/*/status | awk '/ctxt_switches/ { sum += $2 } END { print sum }'
}

is_at_rest() {
	local before
	before=$(context_switches)
	sleep 0.5
	[[ $(context_switches) == "$before" ]]
}

@test "with no session, before or after one, no thread wakes up" {
	wait_until 5 is_at_rest
	start_session trace packed
	run ! is_at_rest
	finish_session
	wait_until 5 is_at_rest
}
