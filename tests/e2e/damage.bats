# SPDX-License-Identifier: MIT
# Damaged traces: what is intact is read, with a warning, and nothing crashes or hangs.

load helpers
load lttng

# Small packets, so that there is much around each piece of damage.
PACKET=4096
CHANNEL=channel_$(last_cpu)

setup_file() {
	cd "$BATS_FILE_TMPDIR" || return
	compile steps.c
	start_daemon
	start_session whole direct --subbuf-size="$PACKET" --num-subbuf=64 --blocking-timeout=5000000
	taskset -c "$(last_cpu)" env LTTNG_UST_ALLOW_BLOCKING=1 LD_PRELOAD=liblttng-ust-cyg-profile.so.1 ./steps 1000
	finish_session
}

teardown_file() {
	stop_daemon
}

setup() {
	enter_scratch
	cp -r "$BATS_FILE_TMPDIR/whole" trace
	STREAM=$(find trace -name "$CHANNEL")
	HOME_OF_STREAM=$(dirname "$STREAM")
	mkdir scratch
	export TMPDIR=$PWD/scratch
}

teardown() {
	rmdir scratch
}

# overwrite FILE OFFSET BYTES
overwrite() {
	printf '%b' "$3" | dd of="$1" bs=1 seek="$2" conv=notrunc status=none
}

# calls_in_packets COUNT: the calls, main too, that babeltrace2 sees begin in the first packets.
calls_in_packets() {
	local whole=$BATS_FILE_TMPDIR/whole/${HOME_OF_STREAM#trace/}
	mkdir -p part
	cp "$whole/metadata" part
	head -c $(($1 * PACKET)) "$whole/$CHANNEL" >"part/$CHANNEL"
	babeltrace2 part | grep -c func_entry
}

# calls_in_bytes COUNT: the same up to any byte. babeltrace2 refuses half a packet, so the whole
# events are counted by how each ends: with the thread's name, and two addresses.
calls_in_bytes() {
	local whole=$BATS_FILE_TMPDIR/whole events zeros=11
	# LTTng 2.13 has a byte more for the name.
	[[ $(babeltrace2 -o ctf-metadata "$HOME_OF_STREAM") != *'_procname[17]'* ]] || zeros=12
	events=$(head -c "$1" "$whole/${STREAM#trace/}" | python3 -c 'import re, sys
print(len(re.findall(rb"(?s)steps\0{%d}.{16}" % int(sys.argv[1]), sys.stdin.buffer.read())))' $zeros)
	babeltrace2 "$whole" | grep 'procname = "steps" }' | sed -n "1,${events}p" | grep -c func_entry
}

# expect_steps COUNT [WARNING]: without WARNING, there must be none.
expect_steps() {
	threadline report --json trace >report.json 2>warnings
	if (($# > 1)); then
		contains "$(cat warnings)" "$2"
	else
		same "$(cat warnings)" ""
	fi
	same "$(jq '.functions[] | select(.name == "step").calls' report.json)" "$1"
}

@test "a stream cut short is read up to the cut" {
	truncate -s $((10 * PACKET)) "$STREAM"
	expect_steps $(($(calls_in_packets 10) - 1)) "$CHANNEL is cut short"
	cp "$BATS_FILE_TMPDIR/whole/${STREAM#trace/}" "$STREAM"
	local cut=$((10 * PACKET + PACKET / 2))
	truncate -s $cut "$STREAM"
	expect_steps $(($(calls_in_bytes $cut) - 1)) "the packet at byte $((10 * PACKET)) is damaged or incomplete"
	holds '.lost_events > 0' <report.json
}

@test "a bad packet costs only its own calls, wherever it is" {
	local left=1000 packet
	for packet in 5 9; do
		left=$((left - $(calls_in_packets $((packet + 1))) + $(calls_in_packets $packet)))
	done
	# A packet's stream id is at byte 20, and its first event at byte 84.
	overwrite "$STREAM" $((5 * PACKET + 20)) '\x77'
	overwrite "$STREAM" $((9 * PACKET + 84)) '\x77\x77'
	expect_steps $left "the packet at byte $((5 * PACKET)) is damaged"
	contains "$(cat warnings)" "the packet at byte $((9 * PACKET)) is damaged"
	same "$(threadline replay --json trace | jq -sc 'map(select(.function == "step").depth) | max')" 1
	rm -r "$HOME_OF_STREAM/index"
	expect_steps $left "the packet at byte $((5 * PACKET)) is damaged"
}

@test "a bad index or a stray file costs nothing" {
	overwrite "$HOME_OF_STREAM/index/$CHANNEL.idx" $((16 + 3 * 72 + 7)) '\x08'
	expect_steps 1000
	echo "remember the milk" >"$HOME_OF_STREAM/notes.txt"
	expect_steps 1000 "notes.txt is not a CTF stream"
	holds '.lost_events == 0' <report.json
}

@test "a missing file is named, and the other traces are read" {
	cp -r "$DATA/kernel-ust/before" trace/other
	rm trace/other/kernel/k_1 trace/other/ust/uid/0/64-bit/metadata
	expect_steps 1000 "kernel/k_1 is missing"
	contains "$(cat warnings)" "64-bit/metadata is missing"
}

@test "metadata that ends in the middle of a declaration is used up to there" {
	babeltrace2 -o ctf-metadata "$HOME_OF_STREAM" >text
	local start=$'event {\n\tname = "cut'
	[[ $(head -c 1 text) != $'\036' ]] || start=$'\036{\n  "name": "cut'
	printf %s "$start" | cat text - >"$HOME_OF_STREAM/metadata"
	expect_steps 1000 "metadata is used only up to its last whole declaration"
	head -c 300 text >"$HOME_OF_STREAM/metadata"
	run -1 threadline report trace
	contains "$output" "metadata is unusable"
}

@test "metadata in packets that is cut short anywhere is named at once by every reader" {
	local packed=$DATA/recordings/packed-v2 file length
	file=$(cd "$packed" && find . -name metadata)
	rm -r trace
	cp -r "$packed" trace
	# In the magic, the header and the text of the first packet, and of later ones.
	for length in 2 20 37 38 700 4095 4097 4133 6000 9000; do
		head -c "$length" "$packed/$file" >"trace/$file"
		TIME_LIMIT=15 run threadline report trace
		((status <= 1))
		contains "$output" "it is cut short or damaged in its packet at byte $((length / 4096 * 4096))"
	done
	head -c 700 "$packed/$file" >"trace/$file"
	local command
	for command in report tree replay stacks 'export --format ctf -o out' 'view -o out.html'; do
		# shellcheck disable=SC2086 # a command with its options
		TIME_LIMIT=15 run -1 threadline $command trace
		contains "$output" "cut short or damaged in its packet"
	done
	TIME_LIMIT=15 run -0 threadline inspect trace
	contains "$output" "cut short or damaged in its packet"
}

@test "a fault in text metadata is named" {
	rm -r trace
	cp -r "$DATA/recordings/packed-v2" trace
	local file edit
	file=$(find trace -name metadata)
	babeltrace2 -o ctf-metadata "${file%/*}" >text
	for edit in "1d|lacks the first line of CTF metadata, '/* CTF 1.8 */'" \
		'1s/^/\xef\xbb\xbf/|byte-order mark' '1s/^/\n/|must be its very first text' 'd|it is empty' \
		'1s/1.8/2.0/|another version' '11q|ends inside a declaration, on line 11' \
		's/uint32_t magic/uint33_t magic/|uint33_t' 's/byte_order = le;//|byte_order' \
		's/clock.monotonic.value/clock.sundial.value/|sundial' "/^trace {/,/^};/d;s/trace/x/g|no 'trace' block" \
		's/"ust"/\xe2\x80\x9cust\xe2\x80\x9d/|typographic quote'; do
		sed "${edit%%|*}" text >"$file"
		# Releases of libbabeltrace2 differ in what they put up with.
		if babeltrace2 -o dummy trace 2>/dev/null; then
			run -0 threadline report trace
			continue
		fi
		run -1 threadline report trace
		contains "$output" "${edit#*|}"
	done
	# CTF has a default for it, and some releases of libbabeltrace2 divide by zero.
	sed '/freq = /d' text >"$file"
	babeltrace2 -o dummy trace || {
		run -1 threadline report trace
		contains "$output" "a clock has no 'freq'"
	}
}

@test "an index that is a pipe does not hold the reader up" {
	rm "$HOME_OF_STREAM/index/$CHANNEL.idx"
	mkfifo "$HOME_OF_STREAM/index/$CHANNEL.idx"
	TIME_LIMIT=20 expect_steps 1000
}

@test "the parsing process does not outlive a reader that is killed" {
	# A lease makes every open of the stream wait, as a file system that does not answer would.
	python3 -c 'import fcntl, os, signal, sys, time
signal.signal(signal.SIGIO, lambda *_: open("asked", "w").close())
fcntl.fcntl(os.open(sys.argv[1], os.O_RDWR), fcntl.F_SETLEASE, fcntl.F_WRLCK)
open("held", "w").close()
time.sleep(40)' "$STREAM" 3>&- &
	local holder=$! reader parser
	wait_until 60 test -e held
	"$THREADLINE" report trace 3>&- &
	reader=$!
	wait_until 30 test -e asked
	parser=$(pgrep -P "$reader")
	kill -KILL "$reader"
	wait_until 20 has_ended "$parser"
	kill "$holder"
}

@test "flipped bits end with an answer or an error" {
	local round file size byte code answers=0
	RANDOM=1
	for ((round = 0; round < 30; round++)); do
		rm -r trace
		cp -r "$DATA/kernel-ust/before" trace
		for file in trace/kernel/k_? trace/ust/uid/0/64-bit/u_?; do
			size=$(stat -c %s "$file")
			# Not in a subshell, which would seed RANDOM anew.
			printf -v byte '\\x%x' $((RANDOM % 256))
			overwrite "$file" $((RANDOM * size / 32768)) "$byte"
		done
		code=0
		TIME_LIMIT=20 threadline export --format ctf -o "out$round" trace || code=$?
		((code <= 1))
		answers=$((answers + (code == 0)))
	done
	((answers > 20))
}
