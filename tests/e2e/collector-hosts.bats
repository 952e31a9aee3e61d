# SPDX-License-Identifier: MIT
# Under record, a program can do what a tracer's threads, descriptors or system calls would prevent.
# shellcheck disable=SC2154,SC2030,SC2031 # `run` sets output and stderr, also in a helper
# shellcheck disable=SC2016 # jq has variables of its own

load helpers
load lttng
load recording
load collector

setup_file() {
	build_once host sandboxed twins crowd
}

setup() {
	enter_with_programs
}

# has_steps COUNT
has_steps() {
	is_whole
	same "$(calls_of step)" "$1"
}

needs_user_namespaces() {
	as_user unshare --user true 2>/dev/null || skip "this kernel refuses a user namespace"
}

check_stock() {
	local untraced
	untraced=$(as_user timeout 60 ./host stock)
	contains "$untraced" "/proc/self/task has 1"
	same "$(threadline record ./host stock)" "$untraced"
	has_steps 20000
	same "$(threadline record --waits ./host stock)" "$untraced"
	same "$(threadline record --flight 1M ./host stock)" "$untraced"
}

@test "a process and its child have no thread and no descriptor of ours" {
	as_root
	check_stock
}

@test "no thread and no descriptor, for an ordinary user" {
	become_ordinary_user
	check_stock
}

check_unshare() {
	needs_user_namespaces
	threadline record ./host unshare
	has_steps 30000
	threadline record unshare --map-root-user ./crowd threads 4 1000
	has_steps "$(crowd_steps 4 1000)"
}

@test "a program can enter a user namespace" {
	as_root
	check_unshare
}

@test "a user namespace, for an ordinary user" {
	become_ordinary_user
	check_unshare
}

@test "setpriv can give up root" {
	as_root
	# For a copy of the product that the other user can read.
	become_ordinary_user
	timeout --kill-after=5 60 "$THREADLINE" record "${AS_USER[@]}" ./crowd processes 4 1000
	AS_USER=()
	has_steps "$(crowd_steps 4 1000)"
}

@test "setpriv can give up an ordinary user's capabilities" {
	become_ordinary_user
	needs_user_namespaces
	threadline record unshare --map-root-user \
		setpriv --reuid=0 --no-new-privs --bounding-set=-all ./crowd processes 4 1000
	has_steps "$(crowd_steps 4 1000)"
}

check_fork_in_handler() {
	local spins
	spins=$(threadline record ./host handler)
	has_steps 500000
	same "$(calls_of fork_at_alarm)" 50
	# A child may also make the one call that its parent was about to make.
	threadline report --json --by-thread | holds --argjson spins "$spins" '
		[.functions[] | select(.name == "spin") | .calls] | sort |
		last == $spins and (.[:-1] | all(. <= 1))'
}

@test "a signal handler can fork, and the child returns to what was interrupted" {
	as_root
	check_fork_in_handler
}

@test "fork in a handler, for an ordinary user" {
	become_ordinary_user
	check_fork_in_handler
}

check_chroot() {
	[[ $(as_user id -u) == 0 ]] || needs_user_namespaces
	mkdir jail
	threadline record ./host chroot
	has_steps 30000
	threadline tree --json | holds '[.threads[].pid] | unique | length == 3'
}

@test "children that are forked after chroot are exact" {
	as_root
	check_chroot
}

@test "chroot, for an ordinary user" {
	become_ordinary_user
	check_chroot
}

# check_thread_sanitizer COMPILER
check_thread_sanitizer() {
	# Its run-time cannot start under the wider address randomisation of newer kernels.
	local fixed=(setarch -R)
	COMPILER=$1 compile collector/host.c -fsanitize=thread
	COMPILER=$1 compile collector/crowd.c -fsanitize=thread
	as_user timeout 60 "${fixed[@]}" ./host threads || skip "ThreadSanitizer does not run here"
	# Enough calls for the threads to write over each other's messages in the queue.
	threadline record "${fixed[@]}" ./crowd threads 8 100000
	has_steps "$(crowd_steps 8 100000)"
	TSAN_OPTIONS=atexit_sleep_ms=0 threadline record "${fixed[@]}" ./crowd processes 4 1000
	has_steps "$(crowd_steps 4 1000)"
	run -66 threadline record "${fixed[@]}" ./host race
	same "$(grep '^SUMMARY: ThreadSanitizer' <<<"$output" | sed 's/.* in //' | sort -u)" race
	has_steps 40000
}

@test "a ThreadSanitizer build is exact, and reports the program's race and no other" {
	as_root
	check_thread_sanitizer gcc
	check_thread_sanitizer clang
}

@test "ThreadSanitizer, for an ordinary user" {
	become_ordinary_user
	check_thread_sanitizer gcc
	check_thread_sanitizer clang
}

# With small buffers, so that the threads also have to wait for the collector.
check_seccomp() {
	local ending
	ulimit -c 0
	run -159 as_user timeout 60 ./sandboxed trespass 1 1
	for ending in exit _exit; do
		threadline record --buffer-size 64K ./sandboxed "$ending" 500000 50000
		has_steps 2000000
		same "$(calls_of descend)" 200000
		threadline tree --json | holds '[.threads[] | select(.pid == .tid) | .exit_code] == [0, 0]'
	done
}

@test "calls, deep stacks and exits need no system call beyond the stated ones" {
	as_root
	check_seccomp
}

@test "a seccomp allow-list, for an ordinary user" {
	become_ordinary_user
	check_seccomp
}

check_twins() {
	local name pid
	[[ $(as_user id -u) == 0 ]] || needs_user_namespaces
	[[ $(as_user id -u) != 0 ]] || unshare --pid --fork true || skip "needs the right to make a pid namespace"
	threadline record ./twins 100000 >pids
	is_whole
	same "$(wc -l <pids)" 2
	while read -r name pid; do
		threadline report --json --by-thread --pid "$pid" | holds --arg name "$name" '
			[.functions[] | select(.name == "left" or .name == "right") | [.name, .calls]] ==
				[[$name, 100000], [$name, 100000]]'
		pids_in threadline.trace | grep -x "$pid"
	done <pids
}

@test "two processes with one pid in two namespaces stay apart" {
	as_root
	check_twins
}

@test "two pid namespaces, for an ordinary user" {
	become_ordinary_user
	check_twins
}

# check_name NAME NAME-IN-BABELTRACE2 [OPTION]
check_name() {
	cp crowd "$1"
	threadline record "${@:3}" "./$1" processes 2 1000
	has_steps "$(crowd_steps 2 1000)"
	babeltrace2 threadline.trace >events 2>warnings
	same "$(<warnings)" ""
	LC_ALL=C grep -aqF "name = \"$2\"" events
}

check_names() {
	local option name
	for option in "" --direct; do
		check_name $'a"b\\c\nd\xff\xc3' $'a\\"b\\\\c\\nd\xff\xc3' $option
		check_name "ends\\" "ends\\\\" $option
	done
	name=$'a"b\\c\nd'
	check_name "$name" 'a\"b\\c\nd'
	threadline tree --json | holds --arg name "$name" --arg directory "$(pwd -P)" \
		'[.threads[] | [.name, .executable]] | unique == [[$name, "\($directory)/\($name)"]]'
}

@test "any bytes may be in a program's name" {
	as_root
	check_names
}

@test "any bytes in the name, for an ordinary user" {
	become_ordinary_user
	check_names
}
