# SPDX-License-Identifier: MIT
# --kernel with real lttng-modules, in a guest. `make check-kernel` runs this.

load ../e2e/helpers

setup_file() {
	"$BATS_TEST_DIRNAME/boot.sh" "$BUILD" "$GUEST" "$BATS_FILE_TMPDIR" >&3
}

setup() {
	cd "$BATS_FILE_TMPDIR" || return
}

# Prints "TID PTID" as Trace Compass's Control Flow view derives it from a kernel trace: a state
# dump fills in what is not known yet, and a fork overwrites.
parents_in() {
	babeltrace2 "$1" | awk '
		function field(name) {
			match($0, "[{,] " name " = [0-9]+")
			return substr($0, RSTART + length(name) + 5, RLENGTH - length(name) - 5)
		}
		/ lttng_statedump_process_state: / && !(field("tid") in parent) {
			parent[field("tid")] = field("ppid")
		}
		/ sched_process_fork: / { parent[field("child_tid")] = field("parent_tid") }
		END { for (tid in parent) print tid, parent[tid] }'
}

# rightly_nested TRACE TRUTH: how many of the program's six threads are under their creators.
rightly_nested() {
	parents_in "$1" | grep -c -x -F -f "$2"
}

check_recording() {
	local name=$1 truth=$2
	same "$(cat "$name.status")" 0
	threadline export --format ctf -o "$name.ctf" "$name"
	same "$(rightly_nested "$name.ctf" "$truth")" 6

	babeltrace2 "$name" >events
	for cpu in 0 1; do
		grep -q "sched_switch: { cpu_id = $cpu }" events
	done
	for event in sched_waking syscall_entry_clock_nanosleep irq_softirq_entry; do
		grep -q " $event: " events
	done
	threadline report --json "$name" |
		holds '.functions[] | select(.name == "nap") | .blocked_ns > .on_cpu_ns and .on_cpu_ns > 0'
}

@test "doctor finds the modules" {
	contains "$(cat doctor.out)" "--kernel works"
}

@test "started early, every thread is under its creator" {
	check_recording early early.out
}

@test "attached late, the export repairs the creators that the kernel's dump lost" {
	same "$(rightly_nested late/kernel late.truth)" 0
	check_recording late late.truth
}

@test "a flight recorder holds the kernel's events too" {
	check_recording flight flight.out
}

@test "a member of the tracing group records through root's daemon, and only their own program" {
	check_recording member member.out
	same "$(find member/ust -name metadata | wc -l)" 1
}

@test "where perf events are refused, --sched names the setting and the rest is recorded" {
	same "$(cat refused.status)" 0
	contains "$(cat refused.err)" "kernel.perf_event_paranoid is 3"
	threadline report --json refused | holds '.functions[] | select(.name == "grow") | .calls == 7'
}
