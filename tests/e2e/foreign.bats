# SPDX-License-Identifier: MIT
# Traces that Threadline did not record: the stock libraries', the kernel's, and several at once.

load helpers
load lttng

setup() {
	enter_scratch
	KERNEL=$DATA/kernel-ust
}

teardown() {
	stop_daemon
}

# stock [-fast] PROGRAM [ARG]...
stock() {
	local kind=
	[[ $1 != -fast ]] || { kind=$1 && shift; }
	LTTNG_UST_ALLOW_BLOCKING=1 \
		LD_PRELOAD="liblttng-ust-fork.so.1 liblttng-ust-cyg-profile$kind.so.1" timeout 60 "$@"
}

calls() {
	threadline report --json --sort name "$@" | jq -r '[.functions[] | "\(.name)=\(.calls)"] | join(" ")'
}

needs_public_traces() {
	[[ -d ${THREADLINE_PUBLIC_TRACES:-} ]] || skip "THREADLINE_PUBLIC_TRACES does not name Trace Compass's test traces"
	cd "$THREADLINE_PUBLIC_TRACES" || return
}

# threads TRACE: as the program prints them.
threads() {
	threadline tree --json "$KERNEL/$1" | jq -r --argjson pid "$(sed -n '1s/.* pid=\([0-9]*\).*/\1/p' "$KERNEL/$1.truth.txt")" \
		'.threads[] | select(.pid == $pid) | "THREAD name=\(.name) pid=\(.pid) tid=\(.tid) creator=\(.ptid)"' | sort
}

@test "stock cyg-profile and cyg-profile-fast, with a thread and a forked child" {
	compile fib-thrice.c
	start_daemon
	start_session full direct
	stock ./fib-thrice
	finish_session
	same "$(calls full)" "fib=75 main=1 worker=1"
	same "$(threadline replay --json full | jq -sc 'map(select(.inherited) | [.function, .depth, .end])')" \
		'[["main",0,"return"]]'
	start_session fast direct
	stock -fast ./fib-thrice
	finish_session
	same "$(calls fast)" "??=0 fib=75 main=1 worker=1"
}

@test "a kernel trace gives names and creators" {
	same "$(threads before)" "$(grep THREAD "$KERNEL/before.truth.txt" | sort)"
	same "$(threads late | sed -n 's/THREAD name=\([^ ]*\).*creator=/\1</p' | xargs)" \
		"app<1 boss-a<null leaf-a1x<null post-a3<189 work-a1<null work-a2<null work-b1<null"
}

@test "without a vtid, each call goes to the thread that the kernel ran" {
	same "$(threads nocontext)" "$(grep THREAD "$KERNEL/nocontext.truth.txt" | sort)"
	local origin
	origin=$(babeltrace2 --clock-cycles "$KERNEL/nocontext/kernel" | sed -n '1s/^\[0*\([0-9]*\).*/\1/p')
	threadline replay --json --sysroot "$KERNEL/sysroot" "$KERNEL/nocontext" >calls.json
	# Each call of outer() lies within the times that its thread read around it.
	same "$(sed -n 's/^OUTER tid=\([0-9]*\).*begin=\([0-9]*\) end=\([0-9]*\)/[\1,\2,\3]/p' "$KERNEL/nocontext.truth.txt" |
		jq -sc --slurpfile calls calls.json --argjson origin "$origin" 'map(. as [$tid, $from, $to]
			| [$calls[] | select(.function == "outer" and .tid == $tid and .start_ns + $origin >= $from
				and .start_ns + .duration_ns + $origin <= $to)] | length) | [length, unique]')" "[18,[1]]"
}

@test "with neither a vtid nor a kernel trace, it names the fix" {
	run -1 threadline report "$KERNEL/nocontext/ust"
	contains "$output" "have no vtid"
	contains "$output" "lttng add-context -u -t vtid"
}

@test "exits with no entry become inherited outer frames" {
	threadline replay --json --sysroot "$KERNEL/sysroot" "$KERNEL/late" >calls.json
	same "$(jq -sc 'map(select(.inherited) | [.function, .depth]) | group_by(.) | map(.[0] + [length])' calls.json)" \
		'[["main",0,1],["thread_main",0,5]]'
	same "$(jq -sc 'map(select(.function == "outer").depth) | [length, unique]' calls.json)" "[18,[2]]"
}

@test "a stock trace with losses has gaps, and no call across one" {
	compile tiny-calls.c
	start_daemon
	start_session trace direct --subbuf-size=4096 --num-subbuf=2 --read-timer=10000
	stock ./tiny-calls 200000
	finish_session
	local discarded
	discarded=$(babeltrace2 trace 2>&1 >/dev/null | sed -n 's/.*discarded \([0-9]*\) event.*/\1/p' | jq -s add)
	((discarded > 0))
	same "$(threadline report --json trace | jq .lost_events)" "$discarded"
	threadline replay --json trace >calls.json
	holds -s 'any(.end == "gap") and all(.function != "main" or .inherited or .end == "gap")' <calls.json
	# A lost exit must not leave a function open under the next call of itself.
	threadline export --format folded -o stacks trace
	grep -q 'batch;tiny ' stacks
	run -1 grep 'tiny;\|batch;.*batch' stacks
}

@test "rotated chunks read as one trace, also while the session still runs" {
	compile steps.c
	start_daemon
	start_session trace direct
	stock ./steps 1000
	ctl rotate "$SESSION"
	stock ./steps 200
	ctl rotate "$SESSION"
	same "$(calls trace)" "main=2 step=1200"
	stock ./steps 30
	finish_session
	same "$(calls trace)" "main=3 step=1230"
}

@test "a recording is readable while it grows" {
	compile tiny-calls.c
	start_daemon
	start_session trace direct --subbuf-size=64K --blocking-timeout=5000000
	stock ./tiny-calls 200000 3>&- &
	has_calls() {
		threadline report --json trace | holds '.functions[] | select(.name == "tiny").calls > 0'
	}
	wait_until 20 has_calls
	wait $!
	finish_session
	same "$(calls trace)" "batch=50000 main=1 slow=1 tiny=200000"
}

@test "two hosts with the same tids stay apart, in the export too" {
	mkdir both
	cp -r "$KERNEL/before" both/one
	cp -r "$KERNEL/before" both/two
	# The metadata as text, with another host, clock and trace.
	for metadata in both/two/kernel both/two/ust/uid/0/64-bit; do
		babeltrace2 -o ctf-metadata "$metadata" >text
		sed -e '1i /* CTF 1.8 */' -e 's/hostname = "guest"/hostname = "other"/; s/"d9b0d428/"00000000/' text >"$metadata/metadata"
	done
	threadline export --format ctf --sysroot "$KERNEL/sysroot" -o out both
	for trace in both out; do
		same "$(threadline tree --json "$trace" | jq -c '[.threads[] | select(.tid == 155) | [.host, .calls]] | sort')" \
			'[["guest",23],["other",23]]'
	done
	same "$(babeltrace2 out/kernel-2-other | grep -c sched_switch)" "$(babeltrace2 "$KERNEL/before" | grep -c sched_switch)"
}

@test "old stock traces, with no vpid and names from a file" {
	needs_public_traces
	same "$(threadline report --json --symbols cyg-profile-mapping.txt glxgears-cyg-profile |
		jq -c '[([.functions[].calls] | add), any(.functions[]; .name == "draw_frame")]')" "[2490,true]"
	same "$(threadline replay --json glxgears-cyg-profile-fast | jq -sc '[length, map(select(.end == "open") | .depth)]')" \
		"[2582,[0,1,2]]"
	same "$(threadline report --json context-switches-ust | jq '[.functions[].calls] | add')" \
		"$(babeltrace2 context-switches-ust | grep -c func_entry)"
}

@test "an old kernel trace" {
	needs_public_traces
	same "$(threadline tree --json flipping-endianness | jq -r '.threads[] | select(.start_ns) | "\(.ptid) \(.tid)"' | sort)" \
		"$(babeltrace2 flipping-endianness | sed -n 's/.*parent_tid = \([0-9]*\).*child_tid = \([0-9]*\).*/\1 \2/p' | sort)"
}

@test "a missing, empty or foreign directory says what was expected" {
	mkdir empty foreign false
	touch foreign/notes.txt
	echo "title: holiday" | tee false/metadata >false/photo
	for path in missing empty foreign foreign/notes.txt false; do
		run -1 threadline tree "$path"
		contains "$output" "$path"
		contains "$output" "expected"
	done
}
