# SPDX-License-Identifier: MIT
# stacks --pid PID --unwind, on processes that were never given the library.

load helpers
load lttng
load recording
load sampling

setup() {
	enter_scratch
	build_shares
}

needs_ptrace() {
	local scope=/proc/sys/kernel/yama/ptrace_scope
	[[ ! -e $scope ]] || (($(cat $scope) == 0 || (EUID == 0 && $(cat $scope) < 3 && ${#AS_USER[@]} == 0))) ||
		skip "Yama lets a process be stopped only by its ancestors"
}

is_settled() {
	(($(ps -L -o state=,comm= -p "$SERVER" | grep -cE '^(S (waiter|cpu-shares)|R worker)') == 3))
}

is_free() {
	! grep -q '^TracerPid:.[1-9]' /proc/"$SERVER"/task/*/status
}

check_stacks() {
	threadline stacks --pid "$SERVER" --unwind --json | holds '.threads | all(.ptid == null) and
		(map({ key: .name, value: (.frames | map(.function) | join(";")) }) | from_entries |
		(.["cpu-shares"] | test("^_start;.*;main;serve;[a-z_]*pthread_")) and
		(.waiter | test("^[^[].*;waits;[a-z_]*pause")) and (.worker | test(";works;split")))'
	is_free
}

@test "every thread's stack is unwound, and the process goes on" {
	become_ordinary_user
	needs_ptrace
	start_shares serve
	wait_until 60 is_settled
	run -1 threadline stacks --pid "$SERVER"
	contains "$output" --unwind
	for _ in 1 2 3; do
		check_stacks
	done
	contains "$(threadline stacks --pid "$SERVER" --unwind)" waits
	# It would have aborted if pause() had returned.
	wait_until 60 is_settled
}

@test "a stopped process is unwound, and stays stopped" {
	needs_ptrace
	start_shares serve
	wait_until 60 is_settled
	stop_process "$SERVER"
	check_stacks
	wait_until 60 is_stopped "$SERVER"
	kill -CONT "$SERVER"
	wait_until 60 is_settled
}

is_deep() {
	threadline stacks --pid "$JOB" --unwind --json | holds '.threads[0].frames | map(.function) |
		.[0] == "_start" and (map(select(. == "descend")) | length) == 41' 2>/dev/null
}

@test "a stack of any depth is unwound to its root" {
	needs_ptrace
	background deep ./cpu-shares deep 60000
	wait_until 60 is_deep
}

@test "--unwind needs a running process that is ours" {
	run -2 threadline stacks --unwind
	run -1 threadline stacks --unwind --pid 2147483647
	contains "$output" "no running process"
	needs_root "to have another user's process"
	start_shares serve
	become_ordinary_user
	run -1 threadline stacks --unwind --pid "$SERVER"
	contains "$output" "another user"
}
