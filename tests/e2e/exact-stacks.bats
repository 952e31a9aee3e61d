#!/usr/bin/env bats
# SPDX-License-Identifier: MIT
# Stacks stay true through jumps, exceptions, signals, coroutines and great depth.

load helpers
load exact
load lttng
load recording
load collector

setup() {
	enter_scratch
}

@test "longjmp, pthread_exit and cancellation close their frames as unwound" {
	exact_in_every_build jumps.c
	same "$(jq -r 'select(.function == "descend" or .function == "sink") | .end' replay.json |
		sort -u)" unwound
}

@test "exceptions close their frames as unwound, inlined ones too" {
	exact_in_every_build exceptions.cpp
	same "$(jq -r 'select(.function | test("^(inlined_)?thrower")) | .end' replay.json |
		sort -u)" unwound
}

# The loop's calls are too many to list, so they are counted instead.
signals_are_exact() {
	local option=()
	[[ $1 == packed ]] || option=(--direct)
	echo "$*"
	rm -f truth.log
	threadline record "${option[@]}" ./signals "$2"
	threadline report --json >report.json
	same "$(jq .lost_events report.json)" 0
	if [[ $2 != *jump* ]]; then
		same "$(jq -c '[.functions[] | select(.name == "tiny" or .name == "busy") | .calls] |
			unique' report.json)" "[$(<calls.txt)]"
	fi
	threadline export --format folded -o stacks.txt
	grep -q 'handler;leaf ' stacks.txt
	run -1 grep -Ev '^(signals;)?main(;spin(;busy(;tiny)?|;big_leaf)?(;handler(;leaf)?)?)? ' stacks.txt
	same "$(jq -c '[.functions[] | select(.name == "handler" or .name == "leaf") | .calls] |
		unique' report.json)" "[$(grep -ac '^C .* handler $' truth.log)]"
}

@test "no call of a handler under a 100 us timer is lost, on any stack" {
	build_as "gcc -O2" exact/signals.c
	signals_are_exact packed plain
	signals_are_exact packed alternate
	signals_are_exact direct plain
	build_as "clang -O0" exact/signals.c
	signals_are_exact packed carved
	signals_are_exact direct alternate
}

@test "a handler that jumps out of a hook leaves tracing working" {
	build_as "gcc -O2" exact/signals.c
	signals_are_exact packed plain-jump
	signals_are_exact packed alternate-jump
	signals_are_exact direct plain-jump
	rows
}

@test "each coroutine has a stack of its own, on whichever thread it runs" {
	exact_in_every_build coroutines.c
	same "$(jq -s 'map(.stack) | max' replay.json)" 12
}

@test "unknown stack switches neither crash nor grow" {
	build_as "gcc -O2" exact/unknown-switch.c
	local growth
	growth=$(threadline record --buffer-size 256K ./unknown-switch)
	((${growth:?} < 1024))
	same "$(calls_of visit)" 20000
	same "$(threadline replay --json | jq -s 'map(.depth) | max')" 1
}

@test "recursion 1,000,000 deep is whole" {
	build_as "gcc -O2" exact/deep.c
	threadline record ./deep 1000000
	same "$(calls_of recurse)" 1000000
	threadline record --direct ./deep 100000
	same "$(calls_of recurse)" 100000
}

@test "past the depth limit, calls are counted as dropped and the stack recovers" {
	for build in "gcc -O2" "clang -O0"; do
		build_as "$build" exact/deep.c
		run -0 threadline record ./deep 1049575
		contains "$output" "1,000 calls lost"
		same "$(calls_of recurse 2>/dev/null)" 1048575
		same "$(threadline replay --json 2>/dev/null | grep afterwards |
			jq -c '[.depth, .end]')" '[1,"return"]'
	done
}

@test "after a loss, readers mark the gap and are right again" {
	build_as "gcc -O2" exact/burst.c
	for option in "" --direct; do
		rm -f go "done" resume
		start_server burst record $option --lossy --buffer-size 8K ./burst
		find_daemons_of "$JOB"
		hold "$CONSUMER"
		touch go
		wait_until 60 test -e "done"
		resume_stopped
		touch resume
		await_exit "$JOB" 0
		(($(threadline report --json | jq .lost_events) > 0))
		threadline replay --json >replay.json
		# No call is at a depth where it never was, and none outlasts the program's rest.
		same "$(jq -r '"\(.function) \(.depth)"' replay.json | sort -u | xargs)" \
			"burst 1 calm 1 inner 3 late 2 main 0 outer 2"
		same "$(jq -s 'map(select(.function == "main") | .end) | [first, last]' -c replay.json)" \
			'["gap","return"]'
		same "$(jq -s 'map(select(.function == "late" and .end == "return")) | length' \
			replay.json)" 20
	done
}

@test "random programs of calls, jumps, signals, threads and forks are exact" {
	for seed in ${THREADLINE_SEEDS:-1 2 3 4 5 6 7 8}; do
		echo "seed $seed"
		python3 "$ROOT/tests/e2e/random-program.py" "$seed" >random.c
		read -ra build <<<"${BUILDS[seed % 4]}"
		build_traceable "${build[0]}" random "${build[@]:1}" -w -I"$PROGRAMS" random.c
		exact ./random
	done
}
