# SPDX-License-Identifier: MIT
# A fork takes LTTng's locks and the library's, while other threads are starting and need both.

load helpers
load lttng
load recording

setup() {
	enter_scratch
}

@test "a program that forks while its threads are starting is never stuck" {
	local name recorders=() programs=() pid
	cc -D_GNU_SOURCE -DROUNDS_PER_FORK=3 -DROUND_NS=5000000 -DLEAST_ROUNDS=750 \
		-pthread -finstrument-functions -o churn "$ROOT/tests/soak/churn.c"
	# It is a race, which copies that compete for the CPUs lose sooner.
	for name in a b c d; do
		start_server "$name" record --flight 256K -o "$name" ./churn
		recorders+=("$JOB") programs+=("$SERVER")
	done
	kill -TERM "${programs[@]}"
	for pid in "${programs[@]}"; do
		wait_until 120 has_ended "$pid"
	done
	for pid in "${recorders[@]}"; do
		await_exit "$pid" 0
	done
}

@test "nor is one whose allocator locks at a fork, while sessions start" {
	compile exact/awkward.c -O1 -DLOCKING_MALLOC
	start_daemon
	start_server forking run ./awkward forking
	for _ in {1..10}; do
		threadline stacks --pid "$SERVER" | grep -q main
	done
	touch stop
	await_exit "$JOB" 0
}
