#!/usr/bin/env bats
# SPDX-License-Identifier: MIT
# Filters that act inside the library, on a program whose calls are known.

load helpers
load lttng
load exact

setup() {
	enter_scratch
	compile filtered.cpp -O1
}

teardown() {
	stop_daemon
}

# kept: "depth:function*calls" for what the recording holds, constructors aside.
kept() {
	threadline replay --json "$@" | jq -r '"\(.depth):\(.function)"' | grep -v 'Till::Till' |
		sed 's/(.*//; s/int //' | LC_ALL=C sort | uniq -c | awk '{ print $2 "*" $1 }' | xargs
}

# keeps EXPECTED OPTION...: in both encodings.
keeps() {
	for option in "" --direct; do
		threadline record $option "${@:2}" ./filtered
		same "$(kept)" "$1"
	done
	rows
}

@test "--max-depth cuts below a depth" {
	keeps "0:main*1 1:customer*1 1:slow_day*1" --max-depth 2
}

@test "--skip drops a function and keeps what it calls, by demangled and static names" {
	keeps "0:main*1 1:shop::price<int>*10 1:slow_day*1 2:give_up*1 2:rest*1 2:shop::price<int>*6000" \
		--skip 'shop::Till::add' --skip 'cust*'
}

@test "--only keeps a function and all below it" {
	keeps "0:customer*3 0:rest*1 1:shop::Till::add*6010" \
		--only customer --only 're?t' --skip 'shop::price<*>'
}

@test "names are demangled with the C++ library linked in, too" {
	compile filtered.cpp -O1 -static-libstdc++ -Wl,--undefined=__cxa_throw
	threadline record --only 'shop::price*' ./filtered
	same "$(kept)" "0:shop::price<int>*6010"
}

@test "filters apply to a library that is loaded later" {
	compile exact/library.c -fPIC -shared -DNAME=late
	threadline record --only 'late_*' --skip late_work ./filtered "$PWD/library"
	same "$(kept)" "0:late_begin*1 0:late_end*1"
}

# Pre-emption can make any call long, so the program says how long each one took.
@test "--min-duration keeps the long calls, with their callers and true times" {
	compile timed.c
	for clock in auto monotonic; do
		THREADLINE_CLOCK=$clock threadline record --min-duration 110ms ./timed >stated.json
		threadline replay --json >kept.json
		timeout 60 python3 "$BATS_TEST_DIRNAME/check-durations.py" 110000000 stated.json kept.json
	done
}

@test "--min-duration keeps a call that is still running at a crash" {
	run -137 threadline record --min-duration 1h ./filtered crash
	same "$(kept)" "0:main*1 1:crash*1"
}

@test "a report states the filters, and a pattern that matched nothing is told" {
	run -0 threadline record --skip nowhere --skip customer --max-depth 9 ./filtered
	contains "$output" nowhere
	[[ $output != *customer* ]]
	run -0 threadline report
	contains "$output" customer
	contains "$output" "max-depth"
}

@test "the variables work in a plain session, and a bad value is told by the readers" {
	start_daemon
	start_session trace packed
	THREADLINE_SKIP='shop::*; customer' THREADLINE_MAX_DEPTH=deep LD_PRELOAD=$LIBRARY ./filtered
	finish_session
	same "$(kept trace 2>errors.txt)" "0:main*1 1:slow_day*1 2:give_up*1 2:rest*1"
	contains "$(<errors.txt)" THREADLINE_MAX_DEPTH
}
