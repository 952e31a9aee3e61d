# SPDX-License-Identifier: MIT
# When a resource limit fails a recording, the message names it.
# shellcheck disable=SC2154,SC2030,SC2031 # `run` sets output and stderr, also in a helper

load helpers
load lttng
load recording
load collector

setup_file() {
	build_once crowd
}

setup() {
	enter_with_programs
}

# record_under PRLIMIT-OPTION ARG...
record_under() {
	as_user timeout --kill-after=5 60 prlimit "$1" "$THREADLINE" record "${@:2}"
}

check_file_limit() {
	run -125 record_under --fsize=$((1 << 20)) touch started
	contains "$output" "'ulimit -f' allows 1.0 MiB"
	[[ ! -e started ]]

	run -125 record_under --fsize=$((8 << 20)) ./crowd threads 2 $((2000000 * $(nproc --all)))
	contains "$output" "has reached the 8.0 MiB that 'ulimit -f'"
	threadline report --json | holds '.complete == false'

	run -0 record_under --fsize=$((8 << 20)) ./crowd processes 10 1000
	contains "$output" "got no place in the spool, under 'ulimit -f'"
	threadline report --json | holds '.lost_calls != 0'
}

@test "ulimit -f is named when it stops the start, the trace or a process" {
	as_root
	check_file_limit
}

@test "ulimit -f, for an ordinary user" {
	become_ordinary_user
	check_file_limit
}

@test "ulimit -u does not bind root" {
	as_root
	record_under --nproc=1 ./crowd threads 4 1000
	crowd_is_exact 4 1000
}

# With some 30, LTTng's daemons would start and then hang.
@test "ulimit -u is named, for an ordinary user" {
	local limit
	become_ordinary_user
	for limit in 1 12 30; do
		run -125 record_under --nproc="$limit" touch started
		contains "$output" "'ulimit -u' allows you $limit processes"
		[[ $output != *"did not answer"* && ! -e started ]]
	done
}
