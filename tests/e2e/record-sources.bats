# SPDX-License-Identifier: MIT
# What record adds from elsewhere, and sends elsewhere: --sched, --kernel and --url.

load helpers
load lttng
load recording

setup() {
	enter_scratch
}

# The program's own measure of its CPU time is the truth here, not the clock on the wall.
check_sched() {
	needs_perf
	contains "$(threadline doctor)" "--sched works"
	threadline record --sched "$@" ./work-and-rest
	threadline report --json | holds '.functions | INDEX(.name) |
		.work.on_cpu_ns > 90000000 and .work.blocked_ns < .work.on_cpu_ns / 10 and
		.rest.blocked_ns > 90000000 and .rest.on_cpu_ns < .rest.blocked_ns / 2'
	local worker
	worker=$(threadline tree --json | jq '.threads[] | select(.name == "worker").tid')
	(($(babeltrace2 threadline.trace/sched | grep -c "switch_out.* tid = $worker,.*preempted = 0") >= 20))
}

@test "--sched tells running from blocked, for an ordinary user" {
	compile work-and-rest.c
	become_ordinary_user
	check_sched
}

@test "--sched goes with --flight" {
	compile work-and-rest.c
	check_sched --flight 4M
}

idle_threads_sleep() {
	(($(ps -L -o state=,comm= -p "$SERVER" | grep -c '^S idle') == 3))
}

@test "--sched with --pid knows the threads that never wake, and follows new ones" {
	needs_perf
	compile server.c
	start_server server run ./server
	wait_until 60 idle_threads_sleep
	attach_in_background --sched
	# One job has ended by the time that the next begins.
	wait_until 60 has_calls job_main 2
	interrupt_recorder
	# The three idle threads sleep through all the jobs, which run one at a time.
	threadline report --json | holds '.functions | INDEX(.name) |
		.wait_for_work.blocked_ns >= 3 * .job_main.blocked_ns and
		.wait_for_work.on_cpu_ns == 0 and .wait_for_work.preempted_ns == 0 and
		.job_main.blocked_ns > 0 and .parse.on_cpu_ns > 0'
}

@test "--kernel without the modules or the right says why, and suggests --sched" {
	become_ordinary_user
	[[ $(threadline doctor) == *"no --kernel"* ]] || skip "the kernel can be traced here"
	run -125 threadline record --kernel touch ran
	contains "$output" "'tracing' group"
	contains "$output" --sched
	[[ ! -e ran && ! -e threadline.trace ]]
}

relay_listens() {
	grep -q "0100007F:$(printf %04X "$1") 00000000:0000 0A" /proc/net/tcp
}

# Sets url, and starts a relay there on loopback.
start_relay() {
	local port=$((20000 + RANDOM % 4000 * 3))

	url=net://127.0.0.1:$port:$((port + 1))
	background relay env "LTTNG_HOME=$PWD" lttng-relayd --output="$PWD/relayed" \
		-C "tcp://127.0.0.1:$port" -D "tcp://127.0.0.1:$((port + 1))" \
		-L "tcp://127.0.0.1:$((port + 2))"
	RELAY=$JOB
	wait_until 60 relay_listens $((port + 1))
}

@test "a relay that dies ends the recording, not the program, and one that is gone is named" {
	compile server.c
	start_relay
	start_server server record --url "$url" -o local ./server
	kill -KILL "$RELAY"
	wait_until 60 grep -q "has hung up" server.err
	makes_progress server 20
	kill -TERM "$SERVER"
	await_exit "$JOB" 125

	run -125 threadline record --url "$url" touch ran
	contains "$output" "no relay answers"
	[[ ! -e ran && ! -e threadline.trace ]]
}

@test "--url streams to a relay, where several recordings meet" {
	compile steps.c
	start_relay
	threadline record --url "$url" --name one ./steps 1000000
	threadline record --url "$url" --name two ./steps 234
	same "$(calls_of step relayed/*/one-*)" 1000000
	same "$(calls_of step relayed)" 1000234
	babeltrace2 -o dummy relayed

	mkdir -p "sysroot$PWD"
	mv steps "sysroot$PWD"
	same "$(calls_of step relayed 2>&1)" 1000234
	threadline report --json --sysroot sysroot relayed | holds '.functions | all(.file | endswith("steps.c"))'
}

@test "--url has the names of programs that are gone, in small buffers and under --direct" {
	compile steps.c -Wl,--build-id=none
	compile steps.c -Dstep=stride -o later
	start_relay
	threadline record --url "$url" --direct --buffer-size 32K \
		sh -c './steps 11; ./later 3; ./later 4'
	rm steps later
	same "$(calls_of step relayed) $(calls_of stride relayed)" "11 7"
	same "$(babeltrace2 relayed | grep -c 'threadline:symbols.* T stride\\n')" 1
}

@test "--url with --pid leaves the names in the local directory" {
	compile server.c
	start_relay
	start_server server run ./server
	attach_in_background --url "$url" -o local
	makes_progress server 1
	interrupt_recorder
	contains "$(<recorder.err)" "copy local beside the relay's files, for the function names"
	kill "$SERVER"
	wait_until 60 has_ended "$SERVER"
	rm server
	[[ $(threadline report relayed) != *wait_for_work* ]]
	cp -r local relayed
	contains "$(threadline report relayed)" wait_for_work
}
