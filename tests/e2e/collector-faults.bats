# SPDX-License-Identifier: MIT
# When the collector or a spool fails a recording, the program goes on and the user is told.
# shellcheck disable=SC2154,SC2030,SC2031 # `run` sets output and stderr, also in a helper

load helpers
load lttng
load recording
load collector

setup_file() {
	build_once crowd scribbler
}

setup() {
	enter_with_programs
}

# A round takes more than the spool holds, so it cannot end unless the program stops waiting.
start_and_record_a_round() {
	start_crowd ./crowd threads 4 200000 2
	run_round 1
	wait_until 60 has_calls step "$(crowd_steps 4 200000)"
}

# ends_cut_short CAUSE: with the first round in the trace.
ends_cut_short() {
	end_crowd 125
	contains "$(<crowd.err)" "$1"
	contains "$(<crowd.err)" ", cut short"
	threadline report --json | holds '.complete == false'
	same "$(calls_of step)" "$(crowd_steps 4 200000)"
}

check_killed() {
	start_and_record_a_round
	kill -KILL "$COLLECTOR"
	run_round 2
	ends_cut_short "the collector has ended; the program goes on unrecorded"
}

@test "the program outlives a collector that is killed" {
	as_root
	check_killed
}

@test "a killed collector, for an ordinary user" {
	become_ordinary_user
	check_killed
}

check_stopped() {
	start_and_record_a_round
	hold "$COLLECTOR"
	run_round 2
	ends_cut_short "the collector (pid $COLLECTOR) does not answer"
	has_ended "$COLLECTOR"
}

@test "the program outlives a collector that is stopped for good" {
	as_root
	check_stopped
}

@test "a stopped collector, for an ordinary user" {
	become_ordinary_user
	check_stopped
}

# The recorder is stopped too, or on a slow machine it would give the collector up.
check_paused() {
	start_crowd ./crowd threads 4 200000 2
	hold "$JOB"
	hold "$COLLECTOR"
	run_round 1
	resume_stopped
	wait_until 60 has_calls step
	run_round 2
	end_crowd 0
	loss_adds_up $((2 * $(crowd_steps 4 200000) + 1))
	grep -E '[0-9] calls lost' crowd.err
	threadline tree --json | holds '[.threads[-4:][].calls] | sort == [range(4) | 200000 + .]'
}

@test "a collector that comes back counts what it missed, and is exact from then on" {
	as_root
	check_paused
}

@test "a collector that comes back, for an ordinary user" {
	become_ordinary_user
	check_paused
}

tells_of_loss() {
	threadline tree --json 2>/dev/null | holds '.lost_events > 0' 2>/dev/null
}

@test "a program that starts while the collector is stopped runs, and the cause is named" {
	mkfifo gate
	# shellcheck disable=SC2016 # for the inner shell
	start_crowd sh -c 'echo $$; read -r _ <gate; ./crowd relay 1 10 && : >done-1; read -r _ <gate'
	hold "$JOB"
	hold "$COLLECTOR"
	timeout 60 tee gate <<<""
	wait_until 60 test -e done-1
	resume_stopped
	wait_until 60 tells_of_loss
	timeout 60 tee gate <<<""
	await_exit "$JOB" 0
	contains "$(<crowd.err)" "events are missing: the collector did not answer in time"
}

check_scribbling() {
	run -0 threadline record ./scribbler 400000
	same "$(grep -c 'events of process [0-9]* are missing: its spool was overwritten' <<<"$output")" 4
	contains "$output" "calls lost"
	same "$(calls_of step)" 1600000
	threadline report --json | holds '.complete and .lost_calls != 0'
	babeltrace2 threadline.trace >/dev/null
}

@test "processes that overwrite their spools lose only their own calls" {
	as_root
	check_scribbling
}

@test "overwritten spools, for an ordinary user" {
	become_ordinary_user
	check_scribbling
}
