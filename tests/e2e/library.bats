#!/usr/bin/env bats
# SPDX-License-Identifier: MIT
# The library with nothing but stock tools, and on real code under `record`.
# shellcheck disable=SC2030,SC2031 # bats runs a test and its teardown in one shell

load helpers
load lttng
load exact

setup() {
	enter_scratch
}

teardown() {
	stop_daemon
	leave_ordinary_user
}

traced() {
	timeout 60 env LTTNG_UST_ALLOW_BLOCKING=1 LD_PRELOAD="$LIBRARY" "$@"
}

# tree_is_as_printed TRACE: named-tree has printed "name tid creator" lines to truth.txt.
tree_is_as_printed() {
	same "$(threadline tree --json "$1" |
		jq -r '.threads[] | select(.parent) | "\(.name) \(.tid) \(.ptid)"' | sort)" \
		"$(sort truth.txt)"
}

@test "stock commands give balanced rows that follow each renaming, and each call once" {
	compile named-tree.c -fno-pie -no-pie
	start_daemon
	SESSION=threadline-test-$BASHPID
	ctl create "$SESSION" --output="$PWD/trace"
	ctl enable-event -u -a
	ctl add-context -u -t vtid -t vpid -t procname
	ctl start
	traced ./named-tree >truth.txt
	finish_session

	rows trace >rows.txt
	same "$(cut -d' ' -f3 rows.txt | sort -u)" 0
	# Each thread has its name by the time of its six calls of inner().
	local inner
	inner=$(printf '0x%X' "0x$(nm named-tree | awk '$3 == "inner" { print $1 }')")
	same "$(grep "func_entry.* addr = $inner," events.txt |
		sed 's/.*vtid = \([0-9]*\).*procname = "\([^"]*\)".*/\2 \1/' | sort | uniq -c | xargs)" \
		"$(cut -d' ' -f1,2 truth.txt | sort | sed 's/^/6 /' | xargs)"
	tree_is_as_printed trace
	same "$(calls_of inner trace)" 36
}

@test "each thread has its start routine and its creator's stack, as root and as a user" {
	compile named-tree.c
	become_ordinary_user
	for option in "" --direct; do
		threadline record $option ./named-tree >truth.txt
		tree_is_as_printed threadline.trace
		same "$(threadline tree --json | jq -c '.threads[] |
			select(.name == "boss-a" or .name == "leaf-a1x") | [.start_routine, .created_at]')" \
			'["run_node",["main","run_children","spawn"]]
["run_c11_node",["run_node","run_children","spawn"]]'
		same "$(calls_of inner)" 36
	done
}

@test "linking the library works as preloading it does" {
	compile named-tree.c -L"$BUILD/lib" -lthreadline -Wl,-rpath,"$BUILD/lib"
	start_daemon
	start_session trace packed
	timeout 60 ./named-tree >truth.txt
	finish_session
	tree_is_as_printed trace
	same "$(calls_of inner trace)" 36
}

@test "a program without instrumentation still gets its tree and names" {
	compile named-tree.c -fno-instrument-functions
	threadline record ./named-tree >truth.txt 2>errors.txt
	contains "$(<errors.txt)" -finstrument-functions
	tree_is_as_printed threadline.trace
}

@test "the stock library ahead of ours records each call once" {
	compile named-tree.c
	start_daemon
	start_session trace all
	LIBRARY=liblttng-ust-cyg-profile.so.1:liblttng-ust-fork.so.1:$LIBRARY traced ./named-tree >truth.txt
	finish_session
	same "$(timeout 60 babeltrace2 trace | grep -c func_entry)" 75
	same "$(calls_of inner trace)" 36
	tree_is_as_printed trace
}

@test "module events carry the path, the address and the build id" {
	compile named-tree.c -fno-pie -no-pie
	threadline record ./named-tree
	local id
	id=$(readelf -n named-tree | awk '/Build ID/ { print $3 }')
	contains "$(timeout 60 babeltrace2 threadline.trace | grep module_load | grep -F "$id")" \
		"start = 0x400000, size = "
	contains "$(timeout 60 babeltrace2 threadline.trace | grep -F "$id")" "path = \"$PWD/named-tree\""
}

@test "Duktape: packed, direct and an independent counter agree on every function" {
	gcc -O2 -g -finstrument-functions -c /usr/share/duktape/duktape.c
	compile duktape-pool.c -O2 -I/usr/share/duktape duktape.o -lm
	compile count-calls.c -O2 -fno-instrument-functions -shared -fPIC
	timeout 60 env LD_PRELOAD="$PWD/count-calls" ./duktape-pool 5 >expected.txt
	join <(sort counts.txt) <(nm duktape-pool | awk '$2 ~ /^[tT]$/ && $3 !~ /\./ { print $1, $3 }' | sort) |
		awk '{ print $3, $2 }' | sort >counted.txt
	(($(wc -l <counted.txt) > 500))

	for option in "" --direct; do
		threadline record $option ./duktape-pool 5 >actual.txt
		diff actual.txt expected.txt
		threadline report --json | jq -r '.functions[] | "\(.name) \(.calls)"' | sort | diff - counted.txt
		same "$(creators threadline.trace)" \
			"duktape-pool>team-0 duktape-pool>team-1 team-0>js-0.0 team-0>js-0.1 team-1>js-1.0 team-1>js-1.1"
	done
}

@test "20 million calls record with none lost, and report reads them in under 100 MB" {
	compile tiny-calls.c -O2
	threadline record ./tiny-calls 20000000
	timeout 120 time -o peak.txt -f %M "$THREADLINE" report --json >report.json
	same "$(jq -c '[.lost_events, (.functions[] | select(.name == "tiny") | .calls)]' report.json)" \
		"[0,20000000]"
	# The sanitizers' own memory is not the product's.
	ldd "$THREADLINE" | grep -q libasan || (($(<peak.txt) < 100000))
}

@test "packed times lie between LTTng's own, with the cycle counter and without" {
	compile clock-probe.c -O2 -llttng-ust
	start_daemon
	for clock in auto monotonic; do
		create_session "$clock" packed
		ctl enable-event -s "$SESSION" -u -c channel 'lttng_ust_tracef:*'
		ctl start "$SESSION"
		THREADLINE_CLOCK=$clock traced ./clock-probe 700
		finish_session
		read -r _ error _ < <(python3 "$ROOT/tests/e2e/clock-error.py" "$THREADLINE" "$clock")
		((${error:?} <= 2000))
	done
	contains "$(timeout 60 babeltrace2 monotonic | grep process_start)" "flags = 8"
}

@test "the registry survives a torture test under ThreadSanitizer" {
	gcc -O1 -g -fsanitize=thread -D_GNU_SOURCE -I"$ROOT" -o torture "$PROGRAMS/registry-torture.c" \
		"$ROOT"/lib/preload/{state/registry,base/sync}.c
	# The sanitizer's memory layout needs less randomness than recent kernels use.
	run -0 timeout 120 setarch -R ./torture
	same "$output" "created 7500, listed 0, most freed: 1, walked: 1"
}
