# SPDX-License-Identifier: MIT
# record: the program runs as it would without it, and the recording holds its family alone.
# shellcheck disable=SC2154 # bats sets stderr

load helpers
load lttng
load recording

setup() {
	enter_scratch
	compile steps.c
}

check_plain_recording() {
	run -7 --separate-stderr threadline record ./steps 100000 7
	same "$output" "done"
	same "$(grep -c -v "the clock source" <<<"$stderr")" 1
	contains "$stderr" "1 thread, 100,001 calls"
	contains "$stderr" "nothing lost; next: threadline report"
	babeltrace2 threadline.trace | grep -q threadline:calls
	rm steps
	same "$(calls_of step)" 100000
}

@test "records, passes on output and status, and saves the symbols" {
	check_plain_recording
}

@test "the same for an ordinary user" {
	become_ordinary_user
	check_plain_recording
}

@test "--direct writes the stock events, and readers count each call once" {
	threadline record --direct ./steps 500
	babeltrace2 threadline.trace >events
	same "$(grep -c 'lttng_ust_cyg_profile:func_entry.*procname = "steps"' events)" 501
	same "$(calls_of step)" 500
	same "$(threadline tree --json | jq '.threads | length')" 1
}

@test "--direct has the threads' creators in the trace of their calls, for Trace Compass" {
	compile named-tree.c
	threadline record --direct ./named-tree >/dev/null
	same "$(threadline tree --json | jq '.threads | length')" 7
	# LTTng's own threads have a flag.
	same "$(babeltrace2 threadline.trace/ust/pid/named* | grep -c 'thread_start:.*flags = 0')" 7
}

@test "a program that runs untraced is named" {
	gcc -static -x c -o static - <<<'int main(void) { return 0; }'
	run -0 threadline record sh -c './steps 1; ./static; ./absent; ./steps 2'
	contains "$output" "not in the recording: 1 program, such as ./static."
	run -0 threadline record sh -c './steps 1; ./absent; exec ./steps 2'
	[[ $output != *"not in the recording"* ]]
}

@test "a program in a time namespace has true durations" {
	local offset
	unshare --time true || skip "needs the right to make a time namespace"
	gcc -finstrument-functions -include unistd.h -x c -o nap - \
		<<<'void nap(void) { usleep(50000); } int main(void) { nap(); }'
	for offset in 3600 -5; do
		threadline record unshare --time --monotonic=$offset ./nap
		threadline replay --json --function nap |
			holds '.duration_ns >= 50000000 and .start_ns > 0 and .start_ns < 60e9'
	done
}

@test "a full buffer makes the program wait, and with --lossy the loss is counted" {
	threadline record --buffer-size 128K -o whole ./steps 100000
	same "$(calls_of step whole)" 100000
	run -0 threadline record --lossy --direct --buffer-size 8K -o lossy ./steps 200000
	[[ $output =~ at\ least\ ([0-9,]+)\ calls\ lost ]]
	local missing=${BASH_REMATCH[1]//,/}
	same $((missing + $(calls_of step lossy) + $(calls_of main lossy))) 200001
	local told discarded
	told=$(threadline report --json lossy | jq .lost_events)
	babeltrace2 lossy >events 2>warnings
	discarded=$(sed -n 's/.*discarded \([0-9]*\) event.*/\1/p' warnings | jq -s add)
	# The figure also has the events that arrived after a loss, with no stack to place them on.
	((discarded > 0 && told >= discarded))
}

@test "the program keeps its input, its preloads and its descriptors" {
	run -0 --separate-stderr threadline record cat <<<"typed"
	same "$output" typed
	LD_PRELOAD=libm.so.6 run -0 --separate-stderr threadline record printenv LD_PRELOAD
	[[ $output == */libthreadline-bare.so:libm.so.6 ]]
	run -0 --separate-stderr threadline record sh -c 'echo through >&7' 7>seven
	same "$(cat seven)" through
}

@test "a program that cannot be run costs no earlier recording its place" {
	threadline record ./steps 1
	run -127 threadline record ./absent
	run -127 threadline record steps
	contains "$output" "type ./steps"
	touch plain
	run -126 threadline record ./plain
	[[ ! -e threadline.trace.old ]]
	threadline record ./steps 2
	same "$(calls_of step threadline.trace.old) $(calls_of step)" "1 2"
}

@test "someone else's directory is refused before the program runs" {
	mkdir theirs && echo precious >theirs/file
	run -125 threadline record -o theirs touch ran
	[[ ! -e ran ]]
	same "$(ls theirs)" file
}

@test "the daemons' start does not grow with the limit on descriptors" {
	ulimit -n 16384 || skip "needs a high limit on descriptors"
	timeout 60 strace -f --seccomp-bpf -e trace=close -o closes "$THREADLINE" record ./steps 3
	same "$(calls_of step)" 3
	(($(grep -c EBADF closes) < 4096))
}

@test "wrong options are refused with the reason" {
	run -2 threadline record --direct --min-duration 1ms ./steps
	contains "$output" "needs the packed encoding"
	run -2 threadline record --trigger-slow 'f:1ms' ./steps
	contains "$output" "add --flight"
	run -2 threadline record --pid $$ --light
	contains "$output" "threadline run"
	for wrong in --max-depth=0 --flight=1 --min-duration=fast --url=host --name=a/b --pid=x; do
		run -2 threadline record "$wrong" ./steps
		contains "$output" "${wrong%=*}"
	done
}

@test "filters reach the library, and a pattern that matched nothing is reported" {
	run -0 threadline record --skip 'st?p' --skip 'absent*' ./steps 10
	contains "$output" "--skip 'absent*' matched no function"
	[[ $output != *"'st?p' matched"* ]]
	same "$(calls_of main) $(calls_of step)" "1 0"
}

@test "an uninstrumented program gets its threads, and the flag that would add calls" {
	run -0 threadline record true
	contains "$output" -finstrument-functions
	contains "$output" "1 thread, 0 calls"
}

@test "a daemon that outlives its parent is waited for" {
	mkfifo gate
	background recorder "$THREADLINE" record sh -c \
		'setsid sh -c "read -r go <gate; ./steps 5" >/dev/null & exit 3'
	wait_until 60 grep -q "the program has ended; waiting for" recorder.err
	timeout 60 sh -c 'echo >gate'
	await_exit "$JOB" 3
	same "$(calls_of step)" 5
}

@test "a child that runs as another user is followed" {
	needs_root "to change user"
	become_ordinary_user
	timeout 60 "$THREADLINE" record setpriv --reuid=nobody ./steps 9
	same "$(timeout 60 "$THREADLINE" report --json | jq '.functions[] | select(.name == "step").calls')" 9
}

# The first recording is under way for the whole of the second, and so is a stranger.
check_privacy() {
	background stranger "$THREADLINE" run ./server
	await_server stranger
	start_server first record -o first ./server
	local recorder=$JOB

	as_user timeout 60 "$THREADLINE" record -o second sh -c 'echo $$; exec ./steps 3' >second.out
	kill -TERM "$recorder"
	await_exit "$recorder" 0
	same "$(pids_in first)" "$SERVER"
	same "$(pids_in second)" "$(head -1 second.out)"
}

@test "two recordings at once hold only their own processes" {
	compile server.c
	check_privacy
}

@test "the same for an ordinary user, two at once" {
	compile server.c
	become_ordinary_user
	check_privacy
}

@test "the same for root in a container, where the daemon is shared and forks are followed" {
	lose_namespaces
	compile server.c
	check_privacy
	as_user timeout 60 "$THREADLINE" record sh -c './steps 1; ./steps 20 & (./steps 300); wait'
	same "$(calls_of step)" 321
}

@test "temporary files are closed to other users, and gone afterwards" {
	compile server.c
	start_server server record -e 'none:*' ./server
	local public workspace home
	public=$(dirname "$(variable_of "$SERVER" THREADLINE_SPOOL)")
	home=$(variable_of "$SERVER" LTTNG_HOME)
	[[ -d $home ]]
	# The recorder holds a lock on it.
	workspace=$(find "/proc/$JOB/fd" -lname '*/threadline-??????' -printf '%l')
	same "$(stat -c %a "$workspace")" 700
	same "$(find "$public" "$(dirname "$public")" -maxdepth 1 -type d -perm /066)" ""
	run -1 grep -aF "$(basename "$public")" /proc/net/unix
	same "$(find "$home" "$(dirname "$home")" -maxdepth 1 -type d -perm /066)" ""
	find_daemons_of "$JOB"
	kill -TERM "$JOB"
	await_exit "$JOB" 0
	[[ ! -e $workspace && ! -e $public && ! -e $home ]]
	has_ended "$DAEMON"
	has_ended "$CONSUMER"
}

@test "someone else's session and daemon go on as they were" {
	start_daemon
	start_session theirs packed
	threadline record ./steps 1
	lttng --mi xml list "$SESSION" | grep -qP "<name>$SESSION</name>((?!<domains>).)*<enabled>true<"
}

@test "a recording can be read while it is written" {
	compile server.c
	start_server server record ./server
	wait_until 60 has_calls next_token
	threadline tree | grep -q busy
	makes_progress server
}

@test "--duration ends the recording, and the program goes on" {
	mkfifo gate
	background recorder "$THREADLINE" record --duration 4s sh -c \
		'./steps 2; read -r go <gate; ./steps 40'
	wait_until 60 grep -q "done" recorder.out
	# The list of its files is the last thing that a recording gets.
	wait_until 60 test -s threadline.trace/.threadline
	timeout 60 sh -c 'echo >gate'
	await_exit "$JOB" 0
	same "$(grep -c "^done" recorder.out)" 2
	same "$(calls_of step)" 2
}

@test "children of pidfd_spawn are followed, and it fails as glibc's does where there is none" {
	compile pidfd-spawn.c
	local alone=0
	timeout 60 ./pidfd-spawn || alone=$?
	run "-$alone" threadline record ./pidfd-spawn
	((alone != 77)) || skip "needs glibc 2.39"
	same "$alone" 0
	same "$(calls_of in_child)" 2
	same "$(threadline tree --json | jq -c '.threads | INDEX(.id) as $by |
		map(select(.pid == .tid and .parent) | [$by[.parent | tostring].name, .created_at[-1]])')" \
		'[["launcher","start"],["launcher","start"]]'
}
