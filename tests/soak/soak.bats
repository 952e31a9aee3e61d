# SPDX-License-Identifier: MIT
# Three copies of churn.c run for SOAK_SECONDS: one is recorded throughout, one is attached to again
# and again, and one is a flight recorder that is asked for snapshots.

load ../e2e/helpers
load ../e2e/lttng
load ../e2e/recording

SOAK_SECONDS=${SOAK_SECONDS:-600}
# After a warm-up, what a process may still gain: a few buffers touched for the first time.
SLACK_KIB=1024
# Those of a session or a child that is coming or going.
SLACK_DESCRIPTORS=16

setup() {
	enter_scratch
	cc -g -D_GNU_SOURCE -pthread -finstrument-functions -o churn "$BATS_TEST_DIRNAME/churn.c"
	mkdir scratch home
	export TMPDIR=$PWD/scratch LTTNG_HOME=$PWD/home
}

teardown() {
	end_started
	tail ./*.err
}

say() {
	echo "# $*" >&3
}

leftovers() {
	local pid
	for pid in $(pgrep ^lttng-) $(pgrep -x threadline) $(pgrep -x churn); do
		has_ended "$pid" || echo "process $pid"
	done
	find /dev/shm /run scratch -mindepth 1 -maxdepth 1 \( -name 'threadline*' -o -path 'scratch/*' \)
}

# leftovers_since BEFORE: a recorder may also clear what an earlier, killed one had left.
leftovers_since() {
	comm -13 <(sort <<<"$1") <(leftovers | sort)
}

nothing_is_left() {
	[[ -z $(leftovers_since "$1") ]]
}

# usage PID: its private memory in KiB, and its descriptors.
usage() {
	echo "$(awk '/^RssAnon/ { print $2 }' "/proc/$1/status")" "$(find "/proc/$1/fd" -mindepth 1 | wc -l)"
}

# check_excerpt TRACE: every job that was seen whole has its 100 steps, and hands have their foremen.
check_excerpt() {
	threadline replay --json --function job "$1" >calls.json
	jq -r '"\(.function) \(.end == "return" and (.inherited | not))"' calls.json | awk '
		function close_job() { if (whole && steps != 100) { print "a job of", steps, "steps"; wrong = 1 } }
		$1 == "job" { close_job(); whole = $2 == "true"; steps = 0 }
		$1 == "step" { steps++ }
		END { close_job(); exit wrong }'
	threadline tree --json "$1" >tree.json
	jq -r '.threads[] | "\(.id) \(.parent) \(.start_routine) \(.name)"' tree.json | awk '
		{ parent[$1] = $2; routine[$1] = $3; name[$1] = $4 }
		END { for (id in name) {
			if (routine[id] != "hand" || (boss = parent[id]) == "null") continue
			if (routine[boss] != "foreman" || name[boss] != "foreman") {
				print "a hand of", name[boss], "in", routine[boss]; exit 1 } } }'
	local jobs
	jobs=$(calls_of job "$1")
	# Without any, the program is stuck.
	((jobs > 0))
	SEEN=$((SEEN + jobs))
}

visit() {
	same "$(threadline stacks --json --pid "$ATTACHED" | jq -r '.threads[0].frames[0].function')" main
	run -0 threadline record --pid "$ATTACHED" --duration 300ms -o attached
	contains "$output" "nothing lost"
	[[ $output != *warning* ]]
	check_excerpt attached
	threadline snapshot --pid "$FLYING" -o snapshot 2>/dev/null
	check_excerpt snapshot
	VISITS=$((VISITS + 1))
}

visit_until() {
	while ((SECONDS < $1)); do
		visit
		sleep 0.5
	done
}

counts_in() {
	threadline report --json "$1" | jq -j '.functions | sort_by(.name)[] |
		select(.name | IN("job", "on_tick", "step")) | "\(.name)=\(.calls) "'
	echo "threads=$(threadline tree --json "$1" | jq '.threads | length')"
}

@test "counts stay exact, memory stays flat, and nothing is left behind" {
	local before name start=$SECONDS kib descriptors kib_then descriptors_then
	local -A pids warm
	VISITS=0 SEEN=0
	before=$(leftovers)

	start_server whole record --waits -o whole ./churn
	pids[recorded]=$SERVER pids[recorder]=$JOB
	start_server attached run --waits ./churn
	ATTACHED=$SERVER pids[attached]=$SERVER
	start_server flight record --flight 256K -o flight ./churn
	FLYING=$SERVER pids[flying]=$SERVER pids[flight-recorder]=$JOB

	visit_until $((start + SOAK_SECONDS / 5))
	for name in "${!pids[@]}"; do
		warm[$name]=$(usage "${pids[$name]}")
	done
	visit_until $((start + SOAK_SECONDS))
	say "$VISITS rounds of stacks, attach and snapshot, with $SEEN jobs in them"
	for name in "${!pids[@]}"; do
		read -r kib_then descriptors_then <<<"${warm[$name]}"
		read -r kib descriptors < <(usage "${pids[$name]}")
		say "$name: $kib_then to $kib KiB, $descriptors_then to $descriptors descriptors"
		((kib <= kib_then + SLACK_KIB && descriptors <= descriptors_then + SLACK_DESCRIPTORS))
	done

	kill -TERM "${pids[recorded]}" "$ATTACHED" "$FLYING"
	await_exit "${pids[recorder]}" 0
	await_exit "$ATTACHED" 0
	await_exit "${pids[flight-recorder]}" 0
	say "recorded throughout: $(tail -n 1 whole.out)"
	contains "$(cat whole.err)" "nothing lost"
	same "$(TIME_LIMIT=$((60 + SOAK_SECONDS)) counts_in whole)" "$(tail -n 1 whole.out)"
	check_excerpt flight
	wait_until 30 nothing_is_left "$before" || same "$(leftovers_since "$before")" ""
}
