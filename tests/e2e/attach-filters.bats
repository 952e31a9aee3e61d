# SPDX-License-Identifier: MIT
# Filters and --trigger-slow for a process that is already running.
# shellcheck disable=SC2016 # the variables in filters are jq's

load helpers
load lttng
load recording

setup_file() {
	cd "$BATS_FILE_TMPDIR" || return
	compile server.c
}

setup() {
	enter_scratch
	cp "$BATS_FILE_TMPDIR/server" .
}

# record_requests [OPTION]...: an attach that lasts for at least 100 requests and a slow one.
record_requests() {
	attach_in_background "$@"
	tell_server USR1
	makes_progress server 2
	# This is answered when the first has returned.
	tell_server USR1
	interrupt_recorder
}

# The functions that were entered during the recording.
called() {
	threadline report --json | jq -r '[.functions[] | select(.calls > 0) | .name] | sort | join(" ")'
}

@test "each attach has its own filters, and leaves the stacks whole for the next" {
	become_ordinary_user
	start_server server run ./server
	record_requests --skip 'next_*' --skip start
	same "$(called)" "handle_request job_main parse slow_request"
	record_requests --only parse
	same "$(called)" "next_token parse"
	contains "$(threadline report)" "--only parse"
	record_requests --only busy_main --skip parse
	same "$(called)" "handle_request next_token"
	record_requests --max-depth 2
	same "$(called)" "handle_request job_main start"
	record_requests --min-duration 150ms
	contains "$(called)" slow_request
	(($(calls_of next_token) < 100))
	record_requests
	same "$(called)" "handle_request job_main next_token parse slow_request start"
	threadline report --json | holds '.filters == [] and .lost_calls == 0'
	same "$(threadline replay --json --thread busy | jq -s 'map(.depth) | max')" 3
	[[ ! -e /dev/shm/threadline.filters.$SERVER ]]
}

@test "a skipped call that began earlier ends when it returns, and children get the filters" {
	cat >family.c <<-'EOF'
		#include <stdio.h>
		#include <stdlib.h>
		#include <unistd.h>
		void skipped(int waits) { while (waits && access("go", F_OK) != 0) usleep(1000); }
		void kept(void) {}
		int main(int argc, char **argv) {
			if (argc == 1) dprintf(1, "%d\n", getpid());
			skipped(argc == 1);
			kept();
			if (argc == 1 && fork() == 0) {
				skipped(0), kept();
				execl("./again", "again", "again", NULL);
			}
			return argc == 1 && wait(NULL) < 0;
		}
	EOF
	build_traceable gcc family -include sys/wait.h family.c
	cp family again
	start_server family run ./family
	wait_until 60 sh -c "'$THREADLINE' stacks --pid $SERVER | grep -q skipped"
	attach_in_background --skip skipped
	touch go
	await_exit "$JOB" 0
	same "$(calls_of kept) $(calls_of skipped)" "3 0"
	threadline replay --json | holds -s '(map(select(.function == "kept") | .depth) | unique == [1]) and
		(map(select(.function == "skipped") | [.inherited, .end]) == [[true, "return"]])'
}

@test "a pattern finds its function after the program's file was replaced" {
	start_server server run ./server
	mv server running
	cp /bin/sh server
	record_requests --only parse
	same "$(threadline report --json | jq '[.functions[] | select(.calls > 0)] | length')" 2
}

@test "--trigger-slow saves a snapshot that names the call" {
	start_server server run ./server
	tell_server WINCH
	attach_in_background --flight 4M --trigger-slow 'slow_*:100ms'
	tell_server USR1
	wait_until 60 grep -q "report .*slow-1" recorder.err
	grep -E "slow_request took .* on server \(tid $SERVER\)" recorder.err
	threadline report --json threadline.trace.slow-1 | holds --argjson tid "$SERVER" \
		'.trigger | .function == "slow_request" and .tid == $tid and .duration_ns >= 200000000'
	contains "$(threadline report threadline.trace.slow-1)" "--trigger-slow: slow_request took"
	contains "$(threadline replay --tid "$SERVER" threadline.trace.slow-1)" "threadline:slow_call"
	interrupt_recorder
	[[ ! -e threadline.trace.slow-2 ]]
}

@test "filters never change another recording, and those of a killed recorder are void" {
	start_server server run ./server
	attach_in_background -o whole
	run -1 threadline record --pid "$SERVER" --skip next_token
	contains "$output" "did not take the filters: another session"
	interrupt_recorder
	threadline report --json whole | holds '.filters == []'

	attach_in_background --flight 128K --skip next_token
	run -1 threadline record --pid "$SERVER" --skip parse -o other
	contains "$output" "another recorder has given filters"
	local recorder=$JOB
	kill -KILL "$recorder"
	await_exit "$recorder" 137
	run -1 threadline snapshot --pid "$SERVER"
	contains "$output" "the recorder, process $recorder, has died"
	record_requests
	(($(calls_of next_token) >= 100 * 100))
	run -2 threadline record --pid "$SERVER" --light
	contains "$output" "give it to 'threadline run'"
}
