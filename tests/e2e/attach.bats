# SPDX-License-Identifier: MIT
# run, record --pid and stacks --pid, on a server with thread churn.
# shellcheck disable=SC2016 # the variables in filters are jq's

load helpers
load lttng
load recording

setup() {
	enter_scratch
	compile server.c
}

# A process that has lost a daemon tries again after 5 s. An attach must not have to wait for that,
# so this server never tries again.
compile_without_retries() {
	compile server.c "$PROGRAMS/no-retry.c"
	nm -D server | grep -w 'T sleep'
}

attaches_at_once() {
	threadline stacks --pid "$SERVER" >now.txt
	grep -q wait_for_work now.txt
}

# record_requests [OPTION]...: an attach that lasts for at least 100 requests.
record_requests() {
	attach_in_background "$@"
	makes_progress server 1
	interrupt_recorder
}

check_attach() {
	start_server server run ./server
	same "$SERVER" "$JOB"
	for round in 1 2; do
		attaches_at_once
		record_requests -o "round$round"
		(($(calls_of next_token "round$round") >= 100 * 100))
		threadline tree --json "round$round" >tree.json
		holds --argjson main "$SERVER" '[.threads[] | select(.name == "idle" and
			.ptid == $main and .created_at == ["main", "serve", "start"])] | length == 3' <tree.json
		same "$(pids_in "round$round")" "$SERVER"
	done
	makes_progress server
}

@test "attaches again and again, sees the creators, and leaves the program running" {
	compile_without_retries
	check_attach
}

@test "the same for an ordinary user, whose daemon ends with the program" {
	needs_root "to have a user with no daemon of their own"
	compile_without_retries
	become_ordinary_user
	check_attach
	local daemon
	daemon=$(cat .lttng/lttng-sessiond.pid)
	kill -TERM "$SERVER"
	wait_until 60 has_ended "$daemon"
}

@test "an unrelated recording does not delay an attach" {
	compile_without_retries
	become_ordinary_user
	as_user unshare --user --mount true || skip "needs user namespaces"
	start_server server run ./server
	threadline record true
	attaches_at_once
}

@test "Ctrl-C ends an attach, with the calls up to the last moment" {
	start_server server run ./server
	attach_in_background
	tell_server USR1
	interrupt_recorder
	same "$(calls_of slow_request)" 1
	makes_progress server
}

@test "the program's end ends an attach" {
	start_server server run ./server
	attach_in_background --direct
	makes_progress server 1
	kill -TERM "$SERVER"
	await_exit "$JOB" 0
	(($(calls_of next_token) >= 100 * 100))
}

check_children_are_followed() {
	local function
	compile forks-on-demand.c
	start_server stranger run ./forks-on-demand
	local stranger=$SERVER
	start_server server run ./forks-on-demand
	tell_server USR1
	attach_in_background "$@"
	kill -USR1 "$stranger"
	tell_server USR1
	tell_server USR1
	wait_until 60 grep -q "done" stranger.err
	interrupt_recorder
	for function in in_child in_daemon in_spawned in_grandchild; do
		same "$function $(calls_of $function)" "$function 2000"
	done
	same "$(pids_in threadline.trace | wc -l)" 9
}

@test "an attach follows the descendants that start while it runs, and no others" {
	check_children_are_followed
}

@test "the same for an ordinary user's flight recorder" {
	become_ordinary_user
	check_children_are_followed --flight 4M
}

# check_images_are_kept RECORDER. LTTng names a trace by program, pid and second.
check_images_are_kept() {
	tell_server USR1
	kill -INT "$1"
	await_exit "$1" 0
	contains "$(cat recorder.err)" "nothing lost"
	same "$(calls_of step)" 5000
	same "$(threadline tree --json | jq -c '[.threads[].name] | unique')" '["execs-on-demand"]'
}

@test "a child that executes its own program keeps the calls of every image" {
	compile execs-on-demand.c
	start_server server run ./execs-on-demand
	attach_in_background
	check_images_are_kept "$JOB"
}

@test "the same in a recording of every process" {
	compile execs-on-demand.c
	become_ordinary_user
	background recorder "$THREADLINE" record
	local recorder=$JOB
	wait_until 60 grep -q "recording every process" recorder.err
	start_server server run ./execs-on-demand
	check_images_are_kept "$recorder"
}

sockets_of() {
	find "/proc/$1/fd" -lname 'socket:*' -printf '%l\n' | sort
}

has_child_with_own_sockets() {
	local child
	child=$(pgrep -P "$SERVER") &&
		[[ -z $(comm -12 <(sockets_of "$SERVER") <(sockets_of "$child")) ]]
}

# Else the session daemon would wait for a parent that has ended, and the recorder for the daemon.
@test "a child lets go of its parent's LTTng sockets before it waits for the recorder" {
	compile execs-on-demand.c
	start_server server run ./execs-on-demand
	attach_in_background
	stop_process "$JOB"
	kill -USR1 "$SERVER"
	wait_until 60 has_child_with_own_sockets
	kill -CONT "$JOB"
	wait_until 60 grep -q "done" server.err
	interrupt_recorder
	same "$(calls_of step)" 5000
}

@test "a child that could not wait for the recorder is not left out in silence" {
	compile forks-on-demand.c
	start_server server run ./forks-on-demand
	attach_in_background
	stop_process "$JOB"
	tell_server USR1
	kill -CONT "$JOB"
	tell_server USR1
	kill -INT "$JOB"
	await_exit "$JOB" 1
	contains "$(cat recorder.err)" "calls of new processes are missing"
	threadline report --json | holds '.complete == false'
}

@test "the filters of run apply to a later recording" {
	start_server server run --skip next_token ./server
	record_requests
	(($(calls_of parse) >= 100))
	same "$(calls_of next_token)" 0
}

@test "the next run removes the session of a recorder that was killed" {
	start_daemon
	start_server server run ./server
	attach_in_background --name killed
	kill -KILL "$JOB"
	wait_until 60 has_ended "$JOB"
	lttng list | grep -q killed-
	threadline record true
	run -0 lttng list
	[[ $output != *killed-* ]]
	makes_progress server
}

@test "a daemon that is killed during an attach leaves the program running" {
	become_ordinary_user
	start_server server run ./server
	attach_in_background
	[[ -e .lttng/lttng-sessiond.pid ]] || skip "the daemon is not this test's to kill"
	kill -KILL -- "-$(cat .lttng/lttng-sessiond.pid)"
	await_exit "$JOB" 1
	contains "$(cat recorder.err)" "daemon has ended"
	makes_progress server 20
}

@test "a process that cannot be recorded gets the way out" {
	background plain sleep 60
	run -1 threadline record --pid "$JOB"
	contains "$output" "start it with 'threadline run PROGRAM'"
	run -1 threadline record --pid 2147483647
	contains "$output" "no running process"

	start_server recorded record -o other ./server
	run -1 threadline stacks --pid "$JOB"
	contains "$output" "try --pid $SERVER"

	start_server server run ./server
	run -1 threadline record --pid "$SERVER" --waits
	contains "$output" "threadline run --waits"
	stop_process "$SERVER"
	run -1 threadline stacks --pid "$SERVER"
	kill -CONT "$SERVER"
	contains "$output" "kill -CONT"
	[[ ! -e threadline.trace ]]
}

@test "so does a process of another user, which root can record" {
	needs_root "to have two users"
	start_server roots run ./server
	become_ordinary_user
	run -1 threadline record --pid "$SERVER"
	contains "$output" "belongs to another user (root)"
	start_server server run ./server
	timeout 60 "$THREADLINE" stacks --pid "$SERVER" | grep -q wait_for_work
}

@test "with no program, it records what the daemon knows until Ctrl-C" {
	compile steps.c
	background recorder "$THREADLINE" record
	wait_until 60 grep -q "recording every process" recorder.err
	threadline run ./steps 17
	interrupt_recorder
	same "$(calls_of step)" 17
}

@test "stacks --pid shows a thousand threads" {
	start_server server run ./server 1000
	threadline stacks --json --pid "$SERVER" | holds '[.threads[] |
		select([.frames[].function] == ["idle_main", "wait_for_work"])] | length == 1000'
}

has_no_buffers() {
	! grep -q shm-ust-consumer "/proc/$1/maps"
}

# The daemon takes the last sessions' buffers back a moment after they have ended.
resident_kib() {
	wait_until 60 has_no_buffers "$1" || return
	awk '/^Rss(Anon|Shmem):/ { sum += $2 } END { print sum }' "/proc/$1/status"
}

has_descriptors_at_most() {
	local open=("/proc/$1/fd"/*)
	[[ -L ${open[0]} ]] && ((${#open[@]} <= $2))
}

@test "200 attach cycles under load: every stack is a real one, and memory stays flat" {
	start_server server run ./server
	local settled resident descriptors
	for cycle in {1..200}; do
		if ((cycle % 2)); then
			threadline stacks --json --pid "$SERVER"
		else
			threadline record --pid "$SERVER" --duration 1ms --buffer-size 1M 2>>closing
			threadline stacks --json
		fi >>stacks.json
		# The heap grows with the number of ended sessions that the daemon has yet to take back,
		# which would otherwise depend on the machine's speed.
		((cycle % 10)) || wait_until 60 has_no_buffers "$SERVER"
		if ((cycle == 20)); then
			settled=$(resident_kib "$SERVER")
			descriptors=$(find "/proc/$SERVER/fd" -mindepth 1 | wc -l)
		fi
	done
	resident=$(resident_kib "$SERVER")
	echo "resident: $settled KiB, then $resident KiB"
	((${resident:?} < settled + 512))
	wait_until 60 has_descriptors_at_most "$SERVER" "$descriptors"
	same "$(grep -c "nothing lost" closing)" 100

	jq -r '.threads[] | [.frames[].function] | join(">")' stacks.json >stacks
	same "$(grep -c -x 'idle_main>wait_for_work' stacks)" 600
	same "$(grep -c -x 'main>serve' stacks)" 200
	same "$(grep -c '^busy_main' stacks)" 200
	run -1 grep -E -v -x -e '' -e 'idle_main>wait_for_work|main>serve|pool_main(>start)?' \
		-e '(busy|job)_main(>handle_request(>parse(>next_token)?)?)?' stacks
}
