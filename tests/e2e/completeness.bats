# SPDX-License-Identifier: MIT
# Readers tell what a recording lacks, and a failed one never blocks its output directory.
# shellcheck disable=SC2154,SC2030,SC2031 # `run` sets output and stderr, also in a helper

load helpers
load lttng
load recording

setup_file() {
	cd "$BATS_FILE_TMPDIR" || return
	compile steps.c
	compile server.c
	threadline record -o whole ./steps 1000
}

setup() {
	enter_scratch
	cp -r "$BATS_FILE_TMPDIR"/{steps,server,whole} .
}

# facts TRACE: complete and lost_calls.
facts() {
	threadline report --json "$1" 2>/dev/null | jq -c '[.complete, .lost_calls]'
}

complete_in() {
	threadline report --json "$1" 2>/dev/null | jq '.complete'
}

# all_readers_say TRACE WARNING: once each.
all_readers_say() {
	local command
	for command in tree report replay stacks waits 'export -f folded -o -' 'view -o page.html'; do
		# shellcheck disable=SC2086 # a command with its options
		threadline $command "$1" >/dev/null 2>warnings
		same "$command: $(grep -c "warning: $1 $2" warnings)" "$command: 1"
	done
}

# The first moves what is there to threadline.trace.old, and the second replaces that.
records_twice() {
	threadline record ./steps 1
	threadline record ./steps 2
	same "$(calls_of step threadline.trace.old) $(calls_of step)" "1 2"
	same "$(facts threadline.trace)" "[true,0]"
}

kill_recorder() {
	kill -KILL "$JOB"
	await_exit "$JOB" 137
}

# largest_stream DIR
largest_stream() {
	find "$1" -name '*_[0-9]*' -type f -printf '%s %p\n' | sort -n | sed -n '$s/^[0-9]* //p'
}

@test "a finished recording is complete: copied, unpacked, exported, from above and from below" {
	run -0 --separate-stderr threadline report whole
	same "$stderr" ""
	mkdir above links
	tar -cf - whole | tar -xf - -C above
	ln -s ../whole/ust links/ust
	threadline export --format ctf -o exported whole
	for trace in whole above whole/ust/pid links exported exported/ust; do
		same "$trace $(facts "$trace")" "$trace [true,0]"
	done
}

@test "a program that crashes leaves a complete recording" {
	start_server server record ./server
	kill -USR2 "$SERVER"
	await_exit "$JOB" 139
	same "$(complete_in threadline.trace)" true
}

@test "older recordings, plain traces and imports cannot tell, alone or beside one that can" {
	printf 'start_us,end_us,function,tid\n0,10,main,1\n' | threadline import -o imported -
	threadline export --format ctf -o exported "$DATA/recordings/packed-v1"
	mkdir both
	cp -r whole "$DATA/recordings/packed-v1" both
	for trace in "$DATA"/recordings/{packed,direct}-v1 "$DATA/kernel-ust/before" imported exported both; do
		same "$trace $(facts "$trace")" "$trace [null,0]"
	done
}

@test "every reader tells a growing recording, and then one whose recorder was killed" {
	start_server server record --buffer-size 256K ./server
	find_daemons_of "$JOB"
	wait_until 60 has_calls next_token
	stop_process "$SERVER"
	same "$(complete_in threadline.trace)" false
	all_readers_say threadline.trace "is still being written"

	kill -KILL "$JOB" "$CONSUMER" "$DAEMON" "$SERVER"
	await_exit "$JOB" 137
	wait_until 60 has_ended "$CONSUMER"
	all_readers_say threadline.trace "was cut short"
	mkdir above
	cp -r threadline.trace whole above
	threadline export --format ctf -o exported threadline.trace
	for trace in threadline.trace above above/threadline.trace/ust exported; do
		same "$trace $(complete_in "$trace")" "$trace false"
	done
	same "$(complete_in above/whole)" true
	records_twice
}

# check_killed DAEMON|CONSUMER
check_killed() {
	start_server server record --buffer-size 256K ./server
	find_daemons_of "$JOB"
	wait_until 60 has_calls next_token
	kill -KILL "${!1}"
	# The recorder lives on with the program, but writes no more.
	wait_until 60 test -e threadline.trace/.threadline-cut-short
	run -0 --separate-stderr threadline report
	contains "$stderr" "threadline.trace was cut short"
	contains "$output" "The recording was cut short"
	kill -TERM "$SERVER"
	await_exit "$JOB" 125
	contains "$(cat server.err)" ", cut short"
	same "$(complete_in threadline.trace)" false
	records_twice
}

@test "a killed session daemon cuts the recording short, which then makes way" {
	check_killed DAEMON
}

@test "so does a killed consumer daemon" {
	check_killed CONSUMER
}

@test "a recorder that is killed early, alone or with its daemons, blocks nothing" {
	local moment
	for moment in .threadline-unfinished ust; do
		rm -rf threadline.trace
		# shellcheck disable=SC2016 # for the inner shell, which lives as long as the recorder
		background server "$THREADLINE" record sh -c './steps 300000; while kill -0 $PPID; do sleep 1; done'
		wait_until 60 test -e "threadline.trace/$moment"
		kill_recorder
		records_twice
	done
	start_server server record ./server
	find_daemons_of "$JOB"
	kill -KILL "$CONSUMER" "$DAEMON" "$JOB" "$SERVER"
	await_exit "$JOB" 137
	records_twice
}

@test "a snapshot is complete while its recorder goes on, and a killed flight recorder is not" {
	start_server server record --flight 128K ./server
	makes_progress server
	threadline snapshot --pid "$SERVER" -o snapshot
	same "$(complete_in snapshot)" true
	run -1 threadline report
	contains "$output" "threadline.trace is still being written"
	kill_recorder
	run -1 threadline report --thread busy
	contains "$output" "threadline.trace was cut short"
	mkdir above
	cp -r threadline.trace snapshot above
	same "$(complete_in above)" false
}

# with_file_limit KIB COMMAND...
with_file_limit() (
	ulimit -f "$1"
	"${@:2}"
)

@test "a limit on the size of files blocks nothing" {
	local limit
	for limit in 1 64; do
		run -125 with_file_limit "$limit" threadline record ./steps 1
		contains "$output" "'ulimit -f' allows"
		[[ ! -e threadline.trace ]]
	done
	run -125 with_file_limit 20000 threadline record taskset -c "$(last_cpu)" ./steps 50000000
	contains "$output" "'ulimit -f'"
	run threadline report
	contains "$output" "threadline.trace was cut short"
	records_twice
}

@test "on a full disk a recording is marked as cut short, and makes way" {
	needs_mounts
	mkdir disk
	cat >script <<-'END'
		mount -t tmpfs -o size=2M none disk
		# The program takes the last block, so that not even the list of files has room.
		"$1" record -o disk/trace sh -c './steps 1000; cat /dev/zero >disk/filler; ./steps 5000000'
		echo "status $?"
		cp -r disk/trace full
		rm disk/filler
		"$1" record -o disk/trace ./steps 1 && "$1" record -o disk/trace ./steps 2 && cp -r disk/trace last
	END
	run -0 timeout 60 unshare --mount sh script "$THREADLINE"
	contains "$output" "status 125"
	[[ -e full/.threadline-cut-short ]]
	same "$(facts last) $(calls_of step last)" "[true,0] 2"
}

# Makes threadline.trace look as a crash of the machine may leave it. Sets TRACE to its one trace.
make_wreck() {
	cp -r whole threadline.trace
	TRACE=$(dirname "$(largest_stream threadline.trace/ust)")
	truncate -s "$1" threadline.trace/.threadline
	cp "$(largest_stream "$TRACE")" "$TRACE/rescued0_1.Ab3xYz"
	head -c 2 "$TRACE/rescued0_1.Ab3xYz" >"$TRACE/threadline_90"
	head -c 4096 /dev/zero >"$TRACE/threadline_91"
	: >"$TRACE/threadline_92"
	rm "$TRACE/metadata"
	mkdir -p threadline.trace/recovered
	echo '/* CTF' >threadline.trace/recovered/.metadata
	: >threadline.trace/.threadline-0123456789abcdef
}

@test "torn files, drafts and a list that is cut anywhere make way" {
	local length
	for length in 0 10 "$(head -2 whole/.threadline | wc -c)" -20; do
		rm -rf threadline.trace
		make_wreck "$length"
		records_twice
	done
}

@test "a file that the user put into a failed recording is kept" {
	make_wreck 10
	mv threadline.trace threadline.trace.old
	cp -r whole threadline.trace
	local inner=${TRACE#threadline.trace/} file
	mkdir mine
	echo milk >mine/notes_1
	: >mine/keep
	cp "$(largest_stream whole)" mine/threadline_0.backup
	for file in "$inner"/{notes_1,keep,threadline_0.backup} keep; do
		cp "mine/${file##*/}" "threadline.trace.old/$file"
		run -125 threadline record ./steps 1
		contains "$output" "did not write its file '$file'"
		rm "threadline.trace.old/$file"
	done
	cp -r whole/ust threadline.trace.old/other
	run -125 threadline record ./steps 1
	contains "$output" "did not write its file 'other/"
	diff -r whole/ust threadline.trace.old/other
}

@test "damage to a stream of calls loses an unknown number of them, also after an export" {
	truncate -s -100 "$(largest_stream whole/ust)"
	same "$(facts whole)" "[false,null]"
	run -0 --separate-stderr threadline report whole
	contains "$stderr" "whole was cut short or damaged"
	contains "$stderr" "an unknown number of calls lost"
	threadline export --format ctf -o exported whole
	same "$(facts exported)" "[false,null]"
}

@test "damage to a kernel's stream loses no call, also after an export" {
	cp -r "$DATA/kernel-ust/before" trace
	truncate -s -100 trace/kernel/k_1
	threadline export --format ctf -o exported trace
	for trace in trace ./trace/ exported; do
		same "$(facts "$trace")" "[false,0]"
		run -0 --separate-stderr threadline tree "$trace"
		[[ $stderr =~ warning:\ no\ call\ lost,\ [1-9][0-9]*\ other\ events?\ lost$ ]]
	done
}

@test "a stock trace with discarded events has lost an unknown number of calls" {
	start_daemon
	start_session trace direct --subbuf-size=4096 --num-subbuf=2 --read-timer=100000
	LD_PRELOAD=liblttng-ust-cyg-profile.so.1 ./steps 200000
	finish_session
	same "$(facts trace)" "[null,null]"
}

@test "so has an import with a gap" {
	threadline import -o imported - <<-'END'
		 1.000010 |  0) a-1 |   1.000 us    |  first();
		CPU:0 [LOST 12 EVENTS]
		 1.000020 |  0) a-1 |   1.000 us    |  last();
	END
	same "$(facts imported)" "[null,null]"
	run -0 --separate-stderr threadline report imported
	contains "$stderr" "an unknown number of calls lost (at least 12 events lost)"
}

@test "calls that the library drops are counted as lost, also after an export" {
	compile exact/deep.c -O2
	run -0 threadline record ./deep 1049575
	contains "$output" ", 1,000 calls lost; next"
	threadline export --format ctf --function afterwards -o exported
	same "$(facts exported)" "[true,1000]"
	run -0 --separate-stderr threadline tree exported
	contains "$stderr" "1,000 calls lost, so counts and times may be too low"
}
