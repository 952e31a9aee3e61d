# SPDX-License-Identifier: MIT
# For tests of the collector: runs programs/collector/crowd.c, and holds a trace to what that does.
# Load it after helpers, lttng and recording.
# shellcheck disable=SC2034 # the variables are for the tests

# Longer than the 5 s for which a thread waits for a collector that shows no sign of life.
BEYOND_PATIENCE=7

# build_once NAME...: for setup_file(), from programs/collector.
build_once() {
	local name
	cd "$BATS_FILE_TMPDIR" || return
	for name; do
		compile "collector/$name.c"
	done
}

# For setup(): a scratch directory with what build_once has built.
enter_with_programs() {
	enter_scratch
	cp "$BATS_FILE_TMPDIR"/* .
}

# The first test of each pair is run as it is, and the second after become_ordinary_user.
as_root() {
	needs_root "and the next test does the same without"
}

# start_crowd RECORD-ARG...: of a crowd with rounds. Sets JOB, SERVER and COLLECTOR.
start_crowd() {
	rm -f go-* done-*
	start_server crowd record "$@"
	COLLECTOR=$(pgrep -P "$JOB" -x threadline-coll)
}

# run_round N
run_round() {
	touch "go-$1"
	wait_until 120 test -e "done-$1"
}

# end_crowd STATUS: of its recorder.
end_crowd() {
	touch go-end
	await_exit "$JOB" "$1"
}

# crowd_steps WORKERS CALLS: how often they call step() in a round.
crowd_steps() {
	jq -n "[range($1) | $2 + . % 100] | add"
}

# crowd_is_exact WORKERS CALLS [ROUNDS]: each worker has its own calls, beside the one of main().
# shellcheck disable=SC2016 # jq has variables of its own
crowd_is_exact() {
	threadline tree --json | holds --argjson workers "$1" --argjson calls "$2" \
		--argjson rounds "${3:-1}" '.lost_calls == 0 and .lost_events == 0 and .dropped_calls == 0 and
		([.threads[].calls] | sort) ==
			([1, (range($rounds) | range($workers) | $calls + . % 100)] | sort)'
}

# The recorder has finished the trace, and nothing is missing from it.
is_whole() {
	same "$(threadline tree --json | jq -c '[.complete, .lost_calls, .lost_events, .dropped_calls]')" \
		"[true,0,0,0]"
}

# loss_adds_up CALLS: some of that many are missing, and the trace says how many.
loss_adds_up() {
	local kept lost
	threadline report --json >report.json
	kept=$(jq '[.functions[].calls] | add // 0' report.json)
	lost=$(jq .lost_calls report.json)
	echo "kept $kept, lost $lost, made $1"
	holds '.lost_calls > 0' <report.json
	same "$((kept + lost))" "$1"
}

# A process that is left stopped would outlast the test.
resume_stopped() {
	local pid
	for pid in "${STOPPED[@]}"; do
		has_ended "$pid" || kill -CONT "$pid"
	done
	STOPPED=()
}

# hold PID: stops it until resume_stopped.
hold() {
	STOPPED=("$1" "${STOPPED[@]}")
	stop_process "$1"
}

teardown() {
	resume_stopped
	end_started
	stop_daemon
	leave_ordinary_user
}
