#!/usr/bin/env bats
# SPDX-License-Identifier: MIT
# The quick ways of reading give the answers of the plain one: libbabeltrace2, and call by call.

load helpers
load lttng
load recording

# LeakSanitizer does not work under ptrace.
STRACE=(strace -E "ASAN_OPTIONS=${ASAN_OPTIONS-}:detect_leaks=0")

setup_file() {
	cd "$BATS_FILE_TMPDIR" || return
	compile busy-threads.c -O1
	threadline record -o threads ./busy-threads
	threadline record -o coroutines ./busy-threads coroutines
	threadline record -o filtered --min-duration 100ns ./busy-threads
	threadline record -o light --light ./busy-threads
	threadline record -o waits --waits ./busy-threads
}

setup() {
	enter_scratch
	MADE=$BATS_FILE_TMPDIR
}

# agree ARG...: on the output, the warnings and the status.
agree() {
	local quick=0 plain=0
	echo "threadline $*"
	threadline "$@" >quick.out 2>quick.err || quick=$?
	THREADLINE_TEST_PLAIN_READING=1 threadline "$@" >plain.out 2>plain.err || plain=$?
	same "$quick" "$plain"
	((quick <= 1))
	diff plain.err quick.err
	cmp plain.out quick.out
}

all_calls() {
	threadline report --json "$1" | jq '[.functions[].calls] | add'
}

largest_stream() {
	find "$1" -name 'threadline_*' ! -name '*.idx' -printf '%s %p\n' | sort -n | tail -1 | cut -d' ' -f2
}

# fetched ARG...: how many batches the command itself, and not its parser, takes from the files.
# On one core, it starts no thread to do that.
fetched() {
	timeout 60 taskset -c "$(awk '/^Cpus_allowed_list/ { print $2 + 0 }' /proc/self/status)" \
		"${STRACE[@]}" -y -e trace=pread64 -o system-calls "$THREADLINE" "$@" >/dev/null 2>&1
	grep -c '/threadline_[0-9]*>' system-calls || true
}

@test "whole recordings read the same either way" {
	local trace
	for trace in "$MADE"/{threads,coroutines,filtered,light,waits} "$DATA"/recordings/*-v[0-9]*; do
		agree report --json "$trace"
		[[ -s quick.out ]]
		agree report --by-thread --json "$trace"
		agree graph --json "$trace"
		agree graph --callers --json "$trace"
		agree slowest --json --top 50 "$trace"
		agree tree --json "$trace"
		agree stacks --json "$trace"
		agree stacks "$trace"
		agree waits --json "$trace"
		agree replay --function rare "$trace"
	done
	agree replay --json "$MADE/coroutines"
}

@test "selections read the same either way" {
	local trace tid end selection words tenth
	for trace in "$MADE"/{threads,coroutines,filtered}; do
		tid=$(threadline tree --json "$trace" | jq '.threads[1].tid')
		end=$(threadline report --json "$trace" |
			jq '.functions[] | select(.name == "main").total_ns')
		for selection in "--tid $tid" "--since $((end / 3))ns" "--until $((end / 4))ns" \
			"--since $((end / 5))ns --until $((end * 4 / 5))ns" "--function odd" \
			"--function finish --since $((end * 9 / 10))ns" "--thread busy-threads"; do
			read -ra words <<<"$selection"
			agree report --json "${words[@]}" "$trace"
			[[ -s quick.out ]]
			agree graph --json "${words[@]}" "$trace"
			agree slowest --json "${words[@]}" "$trace"
			agree tree --json "${words[@]}" "$trace"
			agree stacks "${words[@]}" "$trace"
			agree stacks --json "${words[@]}" "$trace"
		done
		for tenth in 1 2 3 4 5 6 7 8 9; do
			agree stacks --at $((end * tenth / 10))ns "$trace"
		done
		agree replay --since $((end / 2))ns --until $((end * 51 / 100))ns "$trace"
		agree replay --json --since $((end / 2))ns --until $((end * 51 / 100))ns "$trace"
	done
}

@test "a recording with scheduling reads the same either way" {
	local end range words
	needs_perf
	threadline record --sched "$MADE/busy-threads" coroutines
	end=$(threadline stacks --json | jq .time_ns)
	for range in "" "--function odd" "--since $((end / 3))ns --until $((end * 2 / 3))ns"; do
		read -ra words <<<"$range"
		agree report --json "${words[@]}"
		holds '.functions[0].self_on_cpu_ns != null' <quick.out
		agree report --json --by-thread "${words[@]}"
		agree graph --json --on-cpu "${words[@]}"
		agree slowest --json "${words[@]}"
	done
}

@test "batches come straight from the files, unless the plain way is asked for" {
	(($(fetched report "$MADE/threads") > 100))
	same "$(THREADLINE_TEST_PLAIN_READING=1 fetched report "$MADE/threads")" 0
}

@test "report, graph and slowest share the batches of a single thread among the cores" {
	(($(nproc) > 1)) || skip "there is only one core"
	compile tiny-calls.c
	threadline record ./tiny-calls 1000000
	for command in report graph slowest; do
		timeout 60 "${STRACE[@]}" -f -y -e trace=pread64 -o system-calls "$THREADLINE" $command >/dev/null
		# Who reads whole batches, by the size of the read. The parser reads only their heads.
		(($(grep -E ', 1[56][0-9]{3}, ' system-calls | grep -v ', 16384, ' | cut -d' ' -f1 | sort -u | wc -l) > 1))
		agree $command --json
	done
	agree slowest --json --function tiny --top 5000
}

@test "tree, stacks and narrow selections leave most batches unread" {
	local all tid
	all=$(fetched report "$MADE/threads")
	tid=$(threadline tree --json "$MADE/threads" | jq '.threads[1].tid')
	(($(fetched tree "$MADE/threads") < all / 4))
	(($(fetched stacks "$MADE/threads") < all / 4))
	(($(fetched report --until 1ms "$MADE/threads") < all / 4))
	(($(fetched report --since 1000s "$MADE/threads") < all / 4))
	(($(fetched report --tid "$tid" "$MADE/threads") < all * 2 / 3))
}

@test "the closing line counts every call, and saves the names that only skipped batches have" {
	cp "$MADE/busy-threads" program
	threadline record ./program 2>closing
	rm program
	THREADLINE_TEST_PLAIN_READING=1 threadline report --json >report.json
	contains "$(tr -d , <closing)" " $(jq '[.functions[].calls] | add' report.json) calls "
	same "$(jq -r '[.functions[].name] | sort | join(" ")' report.json)" \
		"even finish jump main odd once rare work"
}

@test "a report on 100,000 functions takes less than 100 MB" {
	if grep -q __asan_init "$THREADLINE"; then
		skip "AddressSanitizer takes more itself"
	fi
	compile many-addresses.c
	threadline record ./many-addresses 100000 100
	/usr/bin/time -f %M -o peak-kib timeout 60 "$THREADLINE" report --top 0 >report.txt
	contains "$(head -1 report.txt)" "100,001 functions"
	(($(<peak-kib) * 1024 < 100000000))
}

@test "a stream that is cut short, or whose packets or index are wrong, reads the same either way" {
	local stream offset
	# In the first packet: the magic, the UUID, both times, both sizes, the number, the losses.
	for offset in 0 5 35 43 49 57 64 72; do
		rm -rf trace
		cp -r "$MADE/threads" trace
		printf '\x55' | dd of="$(largest_stream trace)" bs=1 seek=$offset conv=notrunc status=none
		agree report --json trace
	done
	rm -rf trace
	cp -r "$MADE/threads" trace
	stream=$(largest_stream trace)
	printf '\x55' | dd of="${stream%/*}/index/${stream##*/}.idx" bs=1 seek=29 conv=notrunc status=none
	agree report --json trace
	rm -r "${stream%/*}/index"
	agree report --json trace
	truncate -s -5000 "$stream"
	agree report --json trace
	grep -q damaged quick.err
}

@test "at a damaged event, libbabeltrace2 goes on where the quick way stopped" {
	local stream packets packet field offset
	threadline record -o small --buffer-size 256K "$MADE/busy-threads"
	stream=$(largest_stream small)
	packets=$(threadline inspect --json --stream "${stream##*/}" small | jq '.traces[].streams[].packets | length')
	for packet in $((packets / 3)) $((packets * 2 / 3)); do
		threadline inspect --json --stream "${stream##*/}" --packet $packet small >packet.json
		for field in id timestamp _words_length; do
			# The field's highest byte, in the packet's last batch.
			offset=$(jq --arg name $field '[.events[].fields | select(any(.name == "_words_length"))][-1] |
				first(.[] | select(.name == $name)) | .offset + .bits / 8 - 1' packet.json)
			rm -rf trace
			cp -r small trace
			printf '\xdd' | dd of="trace/${stream#small/}" bs=1 seek="$offset" conv=notrunc status=none
			if [[ $field == _words_length && $(babeltrace2 --version) != *" 2.0."* ]]; then
				# Later releases also lose the event before that one.
				(($(all_calls trace 2>quick.err) >= $(THREADLINE_TEST_PLAIN_READING=1 all_calls trace)))
			else
				agree report --json trace
			fi
			[[ $field == timestamp ]] || grep -q damaged quick.err
		done
		fetched report trace >/dev/null
		grep -qF "/${stream##*/}>" system-calls
	done
}

@test "streams with discarded events or missing packets take the quick way too" {
	local seed stream
	threadline record -o small --buffer-size 256K "$MADE/busy-threads"
	for seed in 1 2 3 4; do
		rm -rf trace
		cp -r small trace
		stream=$(largest_stream trace)
		rm -r "${stream%/*}/index"
		python3 "$BATS_TEST_DIRNAME/lose-packets.py" "$stream" $seed
		agree report --json trace
		holds '.lost_events > 0' <quick.out
		agree replay --function rare trace
		fetched report trace >/dev/null
		grep -qF "/${stream##*/}>" system-calls
	done
}

@test "a flight recording takes the quick way too" {
	threadline record -o trace --flight 1M "$MADE/busy-threads"
	agree report --json trace
	fetched report trace >/dev/null
	grep -q '/calls_[0-9]*>' system-calls
}

@test "damaged records read the same either way" {
	local seed
	for seed in 1 2 3 4 5 6; do
		rm -rf trace
		cp -r "$MADE/threads" trace
		python3 -c '
import os, random, sys
random.seed(sys.argv[2])
with open(sys.argv[1], "r+b") as stream:
    for _ in range(20):
        stream.seek(random.randrange(os.path.getsize(sys.argv[1])))
        stream.write(random.randbytes(4))' "$(largest_stream trace)" $seed
		agree report --json trace
		agree stacks --json trace
	done
}
