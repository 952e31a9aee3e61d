#!/usr/bin/env bats
# SPDX-License-Identifier: MIT
# threadline inspect, against the files themselves and babeltrace2.

load helpers
load lttng

setup() {
	enter_scratch
}

teardown() {
	stop_daemon
}

# check_offsets TRACE: prints how many events agreed.
check_offsets() {
	local counts
	counts=$("$BATS_TEST_DIRNAME/check-offsets.py" "$THREADLINE" "$1") && echo "${counts% *}"
}

babeltrace_count() {
	babeltrace2 "$1" | wc -l
}

# record_kinds ROUNDS [CHANNEL OPTION]...: ./trace, with packets of 4 KiB, all on one CPU.
record_kinds() {
	local rounds=$1 cpu
	shift
	cpu=$(last_cpu)
	gcc -I"$ROOT" -o field-kinds "$PROGRAMS/field-kinds.c" -llttng-ust -ldl
	start_daemon
	start_session trace all --subbuf-size=4096 "$@"
	LTTNG_UST_ALLOW_BLOCKING=1 timeout 30 taskset -c "$cpu" ./field-kinds "$rounds"
	finish_session
}

largest_stream() {
	threadline inspect --json trace | jq -r '[.traces[].streams[]] | max_by(.size) | .'"$1"
}

@test "every kind of field lies where inspect says, in every packet" {
	record_kinds 200 --num-subbuf=16
	same "$(check_offsets trace)" "$(babeltrace_count trace)"

	threadline inspect --json trace >survey.json
	same "$(jq '.traces[].event_classes[] | select(.name == "kinds:all").count' survey.json)" 200
	# Events fill the packets, but for the 84 bytes of each one's header and context.
	same "$(jq '[.traces[].event_classes[].bytes] | add' survey.json)" \
		"$(jq '[.traces[].streams[].packets[].content_size - 84] | add' survey.json)"
}

@test "the text lists packets, then fields with their offsets and bytes" {
	record_kinds 1
	run -0 threadline inspect trace
	[[ $output =~ \ 1\ +[0-9]+\ +[0-9]+\ +kinds:all ]]

	local file number offset packet
	file=$(largest_stream file) number=$(largest_stream number)
	for ((packet = 0; packet < $(largest_stream 'packets | length'); packet++)); do
		threadline inspect --stream "$number" --packet "$packet" trace
	done >packets.txt
	offset=$(awk '/61 62 63 64 65 66 67 68  payload string = "abcdefgh"/ { print $1 }' packets.txt)
	same "$(tail -c +$((offset + 1)) "trace/$file" | head -c 8)" abcdefgh
}

@test "discarded events add up to what the program emitted" {
	# What is left of the state dump fits into the empty buffers, so all the lost are the program's.
	LTTNG_UST_WITHOUT_BADDR_STATEDUMP=1 LTTNG_UST_REGISTER_TIMEOUT=-1 \
		record_kinds 100000 --num-subbuf=2 --read-timer=200000
	threadline inspect --json trace >survey.json
	local discarded written
	discarded=$(jq '[.traces[].streams[].packets[].discarded] | add' survey.json)
	written=$(jq '.traces[].event_classes[] | select(.name == "kinds:all").count' survey.json)
	((discarded > 0))
	same $((discarded + written)) 100000
}

@test "a packed batch is decoded into the program's calls" {
	compile fib-thrice.c -no-pie
	threadline record -o trace ./fib-thrice
	same "$(check_offsets trace)" "$(babeltrace_count trace)"

	local fib
	fib=$((16#$(nm fib-thrice | awk '$3 == "fib" { print $1 }')))
	threadline inspect --json trace |
		jq -r '.traces[].streams[] | .number as $n | .packets | keys[] | "\($n) \(.)"' |
		while read -r stream packet; do
			threadline inspect --json --stream "$stream" --packet "$packet" trace
		done >packets.json
	# A batch may go out twice, so count each thread's entries by their times.
	same "$(jq -s --argjson fib "$fib" '[.[].events[] | select(.name == "threadline:calls") |
		(.fields[] | select(.name == "tid").value) as $tid | .offset as $start | .fields[] |
		select(.name == "enter" and .value.address == $fib) | [$tid, .offset - $start]] |
		unique | length' packets.json)" 75
}

@test "traces that Threadline wrote are understood" {
	printf '%s\n' start,end,function,tid,cpu,to 0,9,main,1,0, 1,2,f,1,1, 3,4,go,1,,2 >calls.csv
	threadline import -o trace calls.csv
	same "$(check_offsets trace)" "$(babeltrace_count trace)"
}

@test "old, big-endian and naturally aligned traces are understood" {
	[[ -n ${THREADLINE_PUBLIC_TRACES:-} ]] || skip "THREADLINE_PUBLIC_TRACES is not set"
	local name
	for name in flipping-endianness glxgears-cyg-profile; do
		same "$(check_offsets "$THREADLINE_PUBLIC_TRACES/$name")" \
			"$(babeltrace_count "$THREADLINE_PUBLIC_TRACES/$name")"
	done
}

@test "damage is named, and the packets around it are still read" {
	record_kinds 200 --num-subbuf=16
	local file before
	file=trace/$(largest_stream file) before=$(largest_stream 'packets | length')
	printf '\xfe\x7f' | dd of="$file" bs=1 seek=$((4096 + 84)) conv=notrunc status=none
	truncate -s -100 "$file"

	run -0 --separate-stderr threadline inspect --json --stream "${file##*/}" trace
	# shellcheck disable=SC2154 # set by run
	contains "$stderr" "packet 1: libbabeltrace2 cannot read all of it"
	contains "$stderr" "the file ends inside the packet"
	same "$(jq '[.traces[].streams[].packets[] | select(.verified)] | length' <<<"$output")" \
		$((before - 2))

	echo '/* CTF 1.8 */ trace {' >"${file%/*}/metadata"
	run -0 threadline inspect trace
	contains "$output" "libbabeltrace2 cannot parse its metadata"
}

@test "a layout that is not understood is said to be so" {
	use_ctf_1_8
	record_kinds 1
	local metadata stream
	metadata=$(find trace -name metadata) stream=$(largest_stream number)
	babeltrace2 -o ctf-metadata "${metadata%/*}" >text

	# The same bytes in other words: babeltrace2 reads them as before.
	sed 's/\(_procname\[1[67]\]\);/\1 ;/' text >"$metadata"
	run -0 threadline inspect --stream "$stream" trace
	contains "$output" "the layout is not understood from byte"
	contains "$output" "not verified"

	sed 's/packet.header := struct/packet.header :=  struct/' text >"$metadata"
	run -1 threadline inspect --stream "$stream" --packet 0 trace
	contains "$output" "is not declared as LTTng declares them"
	same "$(threadline inspect --json trace | jq '[.traces[].event_classes[].count] | add')" \
		"$(babeltrace_count trace)"
}

@test "wrong requests get an error that says what exists" {
	run -1 threadline inspect .
	contains "$output" "expected a recording"
	printf '%s\n' start,end,function,tid 0,9,main,1 >calls.csv
	threadline import -o trace calls.csv
	run -2 threadline inspect --packet 0 trace
	contains "$output" "choose with --stream"
	run -1 threadline inspect --stream 0 --packet 7 trace
	contains "$output" "has 1 whole packet"
	run -1 threadline inspect --stream nothing trace
	contains "$output" "has no stream 'nothing'"
}
