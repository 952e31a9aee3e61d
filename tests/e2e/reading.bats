# SPDX-License-Identifier: MIT
# tree, report, replay and stacks, on recordings of a program whose calls are known.

load helpers

setup_file() {
	cd "$BATS_FILE_TMPDIR" || return
	compile bakery.c
	compile tiny-calls.c
	threadline record -o whole ./bakery
	threadline record -o crashed ./bakery crash || (($? == 128 + 6))
	threadline record -o tiny ./tiny-calls 40000
}

setup() {
	enter_scratch
	ln -s "$BATS_FILE_TMPDIR"/* .
	export LC_ALL=C.UTF-8
}

teardown() {
	[[ -z ${PROGRAM_PID:-} ]] || kill "$PROGRAM_PID" 2>/dev/null || true
}

# calls [ARG]...: "NAME=CALLS ..." in order of name.
calls() {
	threadline report --json --sort name "$@" | jq -r '[.functions[] | "\(.name)=\(.calls)"] | join(" ")'
}

@test "tree nests threads by creator, and says where each was created" {
	threadline tree --json whole >tree.json
	same "$(jq -c '.threads as $all | [$all[] | select(.name == "baker-7") | .parent as $id
		| .start_routine, .created_at, ($all[] | select(.id == $id) | .name)]' tree.json)" \
		'["baker",["chef","hire"],"chef"]'
	same "$(jq '.threads | length' tree.json)" 15
	threadline tree --json --helpers whole | holds '[.threads[] | select(.helper | not)] | length == 15'
}

@test "tree folds a pool unless asked not to" {
	run -0 threadline tree whole
	contains "$output" "└─ baker-* (12 threads)"
	contains "$output" "baker from chef > hire"
	contains "$output" "15 threads in 2 processes"
	same "$(LC_ALL=C threadline tree --all whole | grep -c '[|`]- baker-[0-9]')" 12
}

@test "report counts every call, and a recursion's time once" {
	same "$(calls whole)" \
		"baker=12 chef=1 deliver=1 drop=1 fold=121 hire=12 knead=60 main=1 rest=12 rise=10 supervise=1"
	threadline report --json whole | holds '.functions[] | select(.name == "rise")
		| .total_ns == .max_ns and .self_ns == .total_ns and .min_ns >= 50000000'
}

@test "report agrees with the durations that replay lists" {
	same "$(threadline report --json whole |
		jq -c '.functions[] | select(.name == "knead") | [.total_ns, .min_ns, .p50_ns, .p99_ns]')" \
		"$(threadline replay --json whole |
			jq -sc 'map(select(.function == "knead").duration_ns) | sort | [add, .[0], .[29], .[59]]')"
}

@test "report sorts, limits, splits by thread and writes CSV" {
	same "$(threadline report --csv --sort calls --top 2 whole | cut -d, -f1,2 | xargs)" \
		"name,calls fold,121 knead,60"
	same "$(threadline report --json --by-thread whole |
		jq -c '[.functions[] | select(.name == "fold").calls] | group_by(.) | map([.[0], length])')" \
		"[[1,1],[10,12]]"
	run -0 threadline report --by-thread whole
	contains "$output" "baker-11 (tid "
	run -2 threadline report --sort speed whole
	contains "$output" "'speed' is not one of name, calls, total"
}

@test "report --diff shows what changed, came and went" {
	same "$(threadline report --json --diff crashed whole |
		jq -c '[.functions[] | select(.change.calls != 0) | [.name, .calls, .other.calls]]')" '[["burn",0,1]]'
	run -0 threadline report --diff tiny whole
	[[ $(grep knead <<<"$output") == *"+60"*new* ]]
	[[ $(grep ' tiny ' <<<"$output") == *"-40,000"*gone* ]]
}

@test "the flags that report --advise prints work as they stand" {
	run -0 threadline report --advise tiny
	local skip exclude
	skip=$(grep -e '^ *--skip' <<<"$output")
	exclude=$(grep -e '^ *-finstrument' <<<"$output")
	eval "threadline record -o skipped $skip ./tiny-calls 40000"
	same "$(calls skipped)" "main=1 slow=1"
	rm tiny-calls
	eval "compile tiny-calls.c $exclude"
	threadline record -o rebuilt ./tiny-calls 40000
	same "$(calls rebuilt)" "main=1 slow=1"

	run -0 threadline report --advise whole
	contains "$output" "nothing worth leaving out"
}

@test "report states the recording's filters" {
	threadline record -o filtered --skip fold --skip 'no such*' ./bakery
	run -0 threadline report filtered
	contains "$output" "--skip fold"
	contains "$output" "--skip 'no such*' (matched nothing)"
}

@test "replay marks frames that were unwound, inherited or left open" {
	run -0 threadline replay whole
	contains "$output" "    drop  (unwound)"
	contains "$output" "    deliver  (inherited)"
	same "$(threadline replay --json whole | jq -sc 'map(select(.inherited) | [.function, .depth, .start_ns, .duration_ns])')" \
		'[["main",0,null,null],["deliver",1,null,null]]'
	run -0 threadline replay --thread chef crashed
	contains "$output" "      burn  (still open)"
	contains "$output" "killed by SIGABRT"
}

@test "replay --interleave has the same calls, in order of time" {
	same "$(threadline replay --json --interleave whole | sort)" "$(threadline replay --json whole | sort)"
	threadline replay --json --interleave whole | holds -s 'map(.start_ns // .first_seen_ns) | . == sort'
	same "$(threadline replay --json --max-depth 1 --thread 'baker-*' whole | jq -r .function | uniq -c | xargs)" "12 baker"
}

@test "a closed pipe ends replay quietly" {
	threadline replay tiny 2>errors | head -n 1 >first
	same "${PIPESTATUS[0]}" $((128 + 13))
	contains "$(cat first)" tiny-calls
	same "$(cat errors)" ""
}

@test "selection by thread, process and function" {
	local tid pid
	read -r tid pid < <(threadline tree --json whole |
		jq -r '.threads | "\(map(select(.name == "chef"))[0].tid) \(map(select(.tid == .pid))[1].pid)"')
	same "$(calls --tid "$tid" whole)" "chef=1 hire=12 supervise=1"
	same "$(calls --pid "$pid" whole)" "deliver=0 fold=1 main=0"
	same "$(calls --thread 'baker-1*' whole)" "baker=3 fold=30 knead=15 rest=3"
	same "$(calls --function 'kn*' whole)" "knead=60"
	same "$(calls --function 'kn*' --callees whole)" "fold=120 knead=60"

	run -0 threadline report --thread cook whole
	contains "$output" "nothing in the trace matches the selection"
	run -2 threadline tree --tid chef whole
	contains "$output" "--thread selects by name"
	run -2 threadline tree --since 5 whole
	contains "$output" "give a number with a unit"
}

@test "a time range cuts the calls, and stacks --at looks inside them" {
	local asleep
	asleep=$(threadline replay --json whole | jq 'select(.depth == 10).start_ns')
	same "$(threadline report --json --since "$((asleep + 1000))ns" --until "$((asleep + 3000))ns" whole |
		jq -c '[.functions[] | [.name, .calls, .total_ns, .self_ns]]')" '[["rise",0,2000,2000],["main",0,2000,0]]'
	same "$(threadline stacks --json --at "$((asleep + 1000))ns" whole | jq -c '[.threads[].frames | length]')" "[11]"
	run -0 threadline stacks --at "$((asleep + 1000))ns" whole
	contains "$output" "rise (10 times)"
}

@test "stacks shows where each thread was at a crash" {
	same "$(threadline stacks --json crashed | jq -c '[.threads[].frames | map(.function) | join(">")] | unique')" \
		'["baker>rest","chef>supervise>burn","main"]'
	run -0 threadline stacks crashed
	contains "$output" "killed by SIGABRT"
	contains "$output" "baker-* (12 threads)"
	same "$(threadline stacks --json --function burn crashed | jq -c '[.threads[] | .name, (.frames | length)]')" '["chef",3]'
}

@test "stacks --pid shows a running process, even after its binary is replaced" {
	rm bakery
	compile bakery.c
	mkfifo input
	"$THREADLINE" run ./bakery stay <>input >said 3>&- &
	PROGRAM_PID=$!
	wait_until 10 grep -q ready said
	rm bakery
	compile bakery.c -O1
	same "$(threadline stacks --json --pid "$PROGRAM_PID" | jq -c '[.threads[].frames | map(.function) | join(">")] | group_by(.) | map([.[0], length])')" \
		'[["baker>rest",12],["chef>supervise",1],["main",1]]'
}

@test "stacks and replay show waits, and stacks a deadlock" {
	compile waits-deadlock.c
	threadline record --waits -o stuck ./waits-deadlock ring exit
	# shellcheck disable=SC2016 # for jq
	threadline stacks --json stuck | holds '(.threads | INDEX(.name)) as $threads
		| ($threads.guest.waits_on | .name == "fork_0" and .holder_tids == [$threads["eater-0"].tid])
		and (.deadlocks | map(sort)) == [[$threads["eater-\(0, 1, 2)"].tid] | sort]'
	run -0 threadline stacks stuck
	contains "$output" "waits on mutex fork_0, held by eater-0"
	contains "$output" "Deadlock of 3 threads"
	run -0 threadline replay --thread guest stuck
	contains "$output" "        ~ still waits on mutex fork_0, held by eater-0"
}

@test "names stay text in terminals, JSON and CSV" {
	local address
	address=$(nm bakery | awk '$3 == "fold" { print $1 }')
	printf '%s t =cmd("\033[2J\xff")\n0 T main\n' "$address" >names
	run -0 threadline report --symbols names whole
	contains "$output" '=cmd("\x1b[2J\xff")'
	same "$(threadline report --json --symbols names --function '=*' whole | jq -a '.functions[].name')" \
		'"=cmd(\"\u001b[2J\ufffd\")"'
	run -0 threadline report --csv --symbols names whole
	contains "$output" "\"'=cmd(\"\"\\x1b"
}

@test "with a kernel trace, tree has cores and CPU time, and stacks only the traced program" {
	local trace=(--sysroot "$DATA/kernel-ust/sysroot" "$DATA/kernel-ust/before")
	# The program pinned this thread to one core and then to the other.
	threadline tree --json --thread work-b1 "${trace[@]}" | holds '.threads[0] | .cpus == [0, 1] and
		.cpu_ns > 0 and .cpu_ns + .preempted_ns + .blocked_ns <= .end_ns - .start_ns'
	threadline report --json "${trace[@]}" | holds '.functions | INDEX(.name) |
		.spin.blocked_ns == 0 and .nap.blocked_ns > .nap.on_cpu_ns and
		all(.on_cpu_ns + .preempted_ns + .blocked_ns == .total_ns)'
	same "$(threadline stacks --json --at 850ms "${trace[@]}" | jq -c '[.threads[].pid] | unique')" "[147]"
	# This is before its first call.
	same "$(threadline stacks --json --at 500ms "${trace[@]}" | jq -c '[.threads[].pid] | unique')" "[147]"
}
