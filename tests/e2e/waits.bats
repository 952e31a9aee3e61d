# SPDX-License-Identifier: MIT
# The waits library and command, on programs whose holders and wakers are known.

load helpers
load lttng
load recording

setup() {
	enter_scratch
}

teardown() {
	end_started
	stop_daemon
}

compile_plain() {
	compile "$@" -O2 -fno-instrument-functions
}

# list_waits [OPTION]... [TRACE]: "KIND OBJECT WAITER <- WAKER IN" for each wait, counted and sorted.
list_waits() {
	threadline tree --json "${@: -1}" >tree.json
	threadline replay --json --events "$@" | jq -r --slurpfile tree tree.json '
		def name($id): $tree[0].threads[] | select(.id == $id) |
			if .tid == .pid then "main" else .name end;
		select(.event == "wait") |
		"\(.kind) \(.name // "-") \(name(.thread)) <- \(name(.by) // "-") \(.by_stack[-1] // "-")"' |
		LC_ALL=C sort | uniq -c | sed 's/^ *//'
}

# in_waits FILTER [OPTION]... [TRACE]
in_waits() {
	threadline waits --json "${@:2}" | jq -c "$1"
}

KNOWN='6 barrier gate early <- main release_barrier
1 cond never main <- - -
9 cond ready listener <- main release_cond
1 join leaver main <- leaver leave
2 join leaver main <- leaver run_actor
1 mutex - heaper <- main release_mutex
3 mutex big_lock locker <- main release_mutex
1 mutex c11_lock c11 <- main release_c11
1 mutex pool+0x40 pooler <- main release_mutex
6 rwlock read_table reader <- main release_rwlock
3 rwlock write_table writer <- main release_rwlock
3 semaphore tickets taker <- main release_semaphore'

check_known() {
	same "$(list_waits "$1")" "$KNOWN"
	same "$(in_waits '.objects[] | select(.name == "big_lock") |
		[.kind, .count, .longest.stack, .longest.by_stack, .longest.by_tid == .pid]' "$1")" \
		'["mutex",3,["run_actor","wait_for_mutex"],["main","contend","release_mutex"],true]'
	same "$(in_waits '[.blocked, .deadlocks]' "$1")" '[[],[]]'
}

@test "every kind and form of wait has its object, its waker and both stacks" {
	compile waits-known.c
	threadline record --waits -o trace ./waits-known
	check_known trace
	same "$(in_waits '[.objects[].total_ns] | . == (sort | reverse)' trace)" true
	same "$(in_waits '[.objects[] | select(.name == "used in wait_for_mutex") | .count]' trace)" '[1]'
	same "$(in_waits '.objects[] | select(.name == "never") |
		[.timeouts, .max_ns > 1e7, .longest.by_tid, .longest.by_stack]' trace)" '[1,true,null,null]'

	run -0 threadline waits trace
	contains "$output" "pool+0x40"
	contains "$output" "in main > signal_and_broadcast > release_cond"
	same "$(in_waits '[.objects[].name] | sort' --kind rwlock,barrier trace)" \
		'["gate","read_table","write_table"]'
	same "$(in_waits '[.objects[].name]' --thread taker trace)" '["tickets"]'
	same "$(in_waits '[.objects[].name]' --function wait_for_writing trace)" '["write_table"]'
	run -2 threadline waits --kind spinlock trace
	contains "$output" "'spinlock' is not one of"
}

@test "without instrumentation, the stacks of waits and of creations are unwound" {
	compile_plain waits-known.c -fomit-frame-pointer
	threadline record --waits -o trace ./waits-known
	check_known trace
	same "$(jq -c '.threads[] | select(.name == "pooler") | .created_at[:2]' tree.json)" \
		'["main","contend"]'
}

@test "under --libcalls, a stack still ends in the function that waits, wakes or creates" {
	[[ $(uname -m) == x86_64 ]] || skip "patching works on x86-64 only"
	compile_plain waits-known.c
	threadline record --waits --libcalls -o trace ./waits-known
	check_known trace
	same "$(jq -c '.threads[] | select(.name == "pooler") | .created_at[:2]' tree.json)" \
		'["main","contend"]'
	compile_plain waits-known.c -fno-optimize-sibling-calls
	threadline record --waits --libcalls --patch '*' -o patched ./waits-known
	check_known patched
}

@test "it works in a plain session, with direct events" {
	compile waits-known.c
	start_daemon
	start_session trace direct
	LD_PRELOAD=$LIBRARY:$BUILD/lib/libthreadline-waits.so timeout 30 ./waits-known
	finish_session
	check_known trace
	same "$(babeltrace2 trace | grep -c 'threadline:wait: ')" 37
}

@test "a waker that cannot be told is null, and a condition wait lets go of its mutex" {
	compile waits-rivals.c
	threadline record --waits -o trace ./waits-rivals
	same "$(list_waits trace)" '2 cond contested waiter <- - -
1 cond in_turn waiter <- first notify
1 cond in_turn waiter <- second notify
1 cond single waiter <- first notify
1 cond taken main <- taker take
1 mutex big_lock taker <- main lend'
}

@test "every function answers as it does untraced" {
	compile waits-semantics.c
	timeout 30 ./waits-semantics >expected
	same "$(tail -n 1 expected)" "done"
	threadline run --waits ./waits-semantics >idle
	diff expected idle
	threadline record --waits -o trace ./waits-semantics >recorded
	diff expected recorded
	# The forked child's mutex is process-shared: any process might have unlocked it.
	same "$(list_waits trace | grep -v ' join \| cond - ')" '1 cond cancelled_cond cancelled <- - -
1 mutex - main <- - -
1 mutex - small <- main small_stack
1 mutex checked waiter <- main unlock_last
1 mutex inheriting waiter <- main unlock_last
1 mutex recursive waiter <- main unlock_last
1 mutex robust main <- mortal -
1 semaphore cancelled_sem cancelled <- - -
2 semaphore interrupted_sem signalled <- - -
1 semaphore interrupted_sem signalled <- main signals'
	same "$(in_waits .blocked trace)" '[]'
}

@test "free objects write no event, and an empty result says why" {
	compile_plain waits-uncontended.c
	threadline record --waits -o trace ./waits-uncontended 2
	babeltrace2 trace >events
	grep -q libthreadline-waits events
	run -1 grep 'threadline:wait' events
	run -0 threadline waits trace
	contains "$output" "no thread blocked"
	threadline record -o other true
	run -0 threadline waits other
	contains "$output" "record --waits"
}

@test "a contended C++ queue gives the same result, and each side wakes the other" {
	compile_plain waits-queue.cpp
	same "$(threadline record --waits -o trace ./waits-queue 1000)" "4000 items, sum 2002000"
	same "$(list_waits trace | awk '$2 == "cond" && $6 != "-" { print $4, $6 }' | sort -u)" \
		$'consumer producer\nproducer consumer'
	same "$(in_waits '[.objects[] | select(.kind == "cond") | .name] | sort' trace)" \
		'["used in Queue::pop()","used in Queue::push(long)"]'
	same "$(in_waits '[.blocked, .deadlocks]' trace)" '[[],[]]'

	compile waits-queue.cpp
	same "$(threadline record --waits -o trace ./waits-queue 200)" "800 items, sum 80400"
	same "$(in_waits '[.objects[] | select(.kind == "cond") | .name] | sort' trace)" \
		'["used in Queue::pop()","used in Queue::push(long)"]'
}

main_is_joining() {
	[[ $(cat "/proc/$JOB"/task/*/comm | grep -c consumer) == 4 &&
	$(cut -d ' ' -f 3 "/proc/$JOB/stat") == S ]]
}

@test "dumps of a busy queue find waits, and never a cycle" {
	compile_plain waits-queue.cpp
	start_daemon
	background queue "$THREADLINE" run --waits ./waits-queue 1000000000
	wait_until 20 main_is_joining
	for _ in 1 2 3; do
		same "$(threadline stacks --json --pid "$JOB" |
			jq -c '[any(.threads[]; .waits_on.kind == "join"), .deadlocks]')" '[true,[]]'
	done
}

@test "a wait that ends before a late session's dump leaves no address without a name" {
	compile_plain waits-queue.cpp
	background queue "$THREADLINE" run --waits ./waits-queue 1000000000
	wait_until 20 main_is_joining
	for _ in {1..10}; do
		run -0 threadline record --pid "$JOB" --duration 1ms
		[[ $output != *warning* ]]
	done
}

# cycles TRACE: by the threads' names.
cycles() {
	threadline tree --json "$1" >tree.json
	threadline waits --json "$1" | jq -c --slurpfile tree tree.json '
		.deadlocks | map(map(. as $tid | $tree[0].threads[] | select(.tid == $tid) | .name))'
}

RING='[["eater-0","eater-1","eater-2"]]'

has_ring() {
	[[ $(cycles trace 2>/dev/null) == "$RING" && $(in_waits '.blocked | length' trace) == 4 ]]
}

@test "a deadlock of three is in the trace of a program that is killed" {
	compile waits-deadlock.c
	start_server recorder record --waits -o trace ./waits-deadlock ring
	# The recording on disk lags by half a second.
	wait_until 20 has_ring
	kill -KILL "$SERVER"
	await_exit "$JOB" 137
	same "$(cycles trace)" "$RING"
	same "$(in_waits '[.blocked[].name]' trace)" '["fork_1","fork_2","fork_0","fork_0"]'
	run -0 threadline waits trace
	contains "$output" "Deadlock of 3 threads"
	[[ $output =~ guest\ \(tid\ [0-9]+\)\ waits\ on\ mutex\ fork_0,\ held\ by\ eater-0 ]]
	same "$(in_waits .deadlocks --until 1ns trace)" '[]'
}

@test "a process that was stuck before the session shows its deadlock" {
	compile_plain waits-deadlock.c
	start_server stuck run --waits ./waits-deadlock ring
	threadline record --pid "$SERVER" --duration 10ms -o trace
	same "$(cycles trace)" "$RING"
	same "$(in_waits '[.blocked[].start_ns < 0] | unique' trace)" '[true]'
	same "$(threadline stacks --json --pid "$SERVER" | jq -c .deadlocks)" "$(in_waits .deadlocks trace)"
	run -0 threadline stacks --pid "$SERVER"
	contains "$output" "waits on mutex fork_1, held by eater-1"
	contains "$output" "run_actor > eat > take"
}

@test "cycles pass through read locks, joins, conditions and a single thread" {
	compile waits-deadlock.c
	threadline record --waits -o trace ./waits-deadlock mixed exit
	same "$(cycles trace)" '[["reader","writer"]]'
	threadline record --waits -o trace ./waits-deadlock cond exit
	same "$(cycles trace)" '[["sleeper","waker"]]'
	threadline record --waits -o trace ./waits-deadlock self exit
	same "$(cycles trace)" '[["twice"]]'
}

@test "the exports have a slice for each wait, and an arrow or a wake-up from its waker" {
	compile waits-known.c
	threadline record --waits --sched -o trace ./waits-known
	threadline export --format chrome -o chrome.json trace
	same "$(jq '[.traceEvents[] | select(.ph == "X" and .name == "wait: mutex big_lock")] | length' chrome.json)" 3
	same "$(jq -c '[.traceEvents[] | select(.cat == "wakeup") | .ph] |
		[map(select(. == "s")), map(select(. == "f"))] | map(length)' chrome.json)" '[36,36]'
	threadline export --format ctf -o exported trace
	same "$(list_waits exported)" "$KNOWN"
	needs_perf
	babeltrace2 exported >events
	same "$(grep -c 'sched_waking.*comm = "locker"' events)" 3
	same "$(grep -c 'sched_waking.*comm = "waits-known"' events)" 3
}

@test "a process-shared condition variable is told from a private one, and has no waker" {
	compile waits-sharing.c
	threadline record --waits ./waits-sharing
	same "$(list_waits threadline.trace | grep '^1 cond')" \
		$'1 cond private_cond main <- waker wake\n1 cond shared_cond main <- - -'
}
