# SPDX-License-Identifier: MIT
# Each export, read by tools that are not ours.

load helpers
load lttng
load recording

FLAMEGRAPH=/usr/share/perl5/Devel/NYTProf/flamegraph.pl

setup_file() {
	cd "$BATS_FILE_TMPDIR" || return
	compile bakery.c
	compile tiny-calls.c
	threadline record -o bakery.trace ./bakery
	threadline record -o tiny.trace ./tiny-calls 40000
	# Three tasks on two cores: ties in time, a call of no length, tid 0, and odd names.
	cat >simulation.csv <<-'END'
		time_ns,event,function,tid,name,ptid,cpu,to
		0,enter,boot,0,root,,0,
		0,enter,"say ""hi""; 42",0,root,,0,
		10,message,start,0,root,,0,7
		20,exit,"say ""hi""; 42",0,root,,0,
		20,enter,nothing,0,root,,0,
		20,exit,nothing,0,root,,0,
		20,enter,serve,7,</b> née,0,1,
		20,enter,step,7,</b> née,0,1,
		30,exit,step,7,</b> née,0,1,
		30,exit,serve,7,</b> née,0,1,
		30,enter,serve,8,late,7,1,
		40,exit,serve,8,late,7,1,
		50,exit,boot,0,root,,0,
	END
	threadline import -o simulation simulation.csv
}

setup() {
	enter_scratch
	ln -s "$BATS_FILE_TMPDIR"/* .
	KERNEL=$DATA/kernel-ust
}

teardown() {
	end_started
	stop_daemon
}

check() {
	timeout 60 "$BATS_TEST_DIRNAME/check-export.py" "$@"
}

# The rows of the Control Flow view as "NAME<PARENT'S NAME".
family() {
	check control-flow "$1" |
		jq -r '. as $rows | .[] | .parent as $tid | "\(.name)<\(first($rows[] | select(.tid == $tid).name) // "")"'
}

@test "ctf: the Flame Chart has each thread's stacks in one row, under its last name" {
	threadline export --format ctf -o out bakery.trace
	check flame-chart out >rows.json
	same "$(jq -c '[to_entries[] | select(.key | startswith("baker-")).value] | [length, unique]' rows.json)" \
		'[12,[{"baker":1,"baker;knead":5,"baker;knead;fold":10,"baker;rest":1}]]'
	same "$(jq 'length' rows.json)" 15
}

@test "ctf: Control Flow nests every thread, and claims no CPU" {
	threadline export --format ctf -o out bakery.trace
	same "$(family out | grep -c '^baker-[0-9]*<chef$')" 12
	contains "$(family out)" "chef<bakery"
	babeltrace2 out/kernel >events
	run -1 grep 'sched_switch\|sched_process_fork\|status = [^0]' events
	same "$(grep -h 'uuid' out/{ust,kernel}/metadata | sort | uniq -d | grep -c '"')" 1
	grep -q 'threadline_kernel_events = "derived"' out/kernel/metadata
}

@test "ctf: reads back as the recording does" {
	threadline export --format ctf -o out bakery.trace
	for command in tree report replay stacks; do
		threadline "$command" --json out >read-back
		threadline "$command" --json bakery.trace | sed 's/"module":"[^"]*"/"module":null/' | diff read-back -
	done
	creators() {
		threadline tree --json "$1" | jq -c '[.threads[] | select(.parent) | [.name, .tid, .ptid]]'
	}
	contains "$(creators out/kernel)" "$(creators bakery.trace | sed 's/^.//; s/.$//')"
}

@test "ctf: C++ names need no binary, and one step restores them after a move" {
	compile mangled.cpp
	threadline record -o trace ./mangled
	threadline export --format ctf -o out trace
	rm -r mangled trace
	check flame-chart out | holds '.[] | has("main;shapes::Circle::area(int) const") and has("main;int shapes::twice<int>(int)")'
	mv out moved
	run -1 check flame-chart moved
	contains "$output" "'nm', '-l', '-C', '$PWD/out/"
	grep -q ' T int shapes::twice<int>(int)$' moved/symbols.txt
	threadline export --format ctf -o moved moved
	contains "$(check flame-chart moved)" 'main;scale(int, int)'
}

@test "ctf: equal times are parted for Trace Compass, and read back exactly" {
	same "$(check flame-chart simulation | jq -c '[.[] | keys[]] | sort')" \
		'["boot","boot;nothing","boot;say \"hi\"; 42","serve","serve","serve;step"]'
	same "$(check control-flow simulation | jq -c 'map([.name, .cpus])')" \
		'[["root",[0]],["</b> née",[1]],["late",[1]]]'
	same "$(family simulation | xargs -d'\n')" 'root< </b> née<root late<</b> née'
	same "$(threadline replay --json simulation | jq -sc 'map(select(.function) | [.tid, .start_ns, .duration_ns])')" \
		'[[0,0,50],[0,0,20],[0,20,0],[7,20,10],[7,20,10],[8,30,10]]'
}

@test "ctf: a real kernel trace keeps its events, even through a second export" {
	threadline export --format ctf --sysroot "$KERNEL/sysroot" -o out "$KERNEL/before"
	threadline export --format ctf -o again out
	switches() {
		babeltrace2 --clock-cycles --no-delta "$1/kernel" | grep 'sched_switch\|sched_waking\|sched_process_fork'
	}
	switches "$KERNEL/before" >recorded
	switches out | diff recorded -
	switches again | diff recorded -
	contains "$(family out)" "leaf-a1x<work-a1"
}

@test "ctf: after a late start, outer frames are present and no creator is made up" {
	threadline export --format ctf --sysroot "$KERNEL/sysroot" -o out "$KERNEL/late"
	same "$(check flame-chart out | jq '."leaf-a1x-194"."thread_main;work;outer;inner;nap"')" 6
	same "$(family out | grep '^post-a3\|^leaf-a1x\|^app<' | sort | xargs)" "app<init leaf-a1x< post-a3<boss-a"
}

@test "ctf: the program's own events keep their fields" {
	compile field-kinds.c -I"$ROOT" -llttng-ust
	start_daemon
	start_session trace direct
	./field-kinds 9
	finish_session
	threadline export --format ctf -o out trace
	run -0 babeltrace2 out
	same "$(grep -c kinds:all <<<"$output")" 9
	contains "$output" '{ negative = -3, large = 18446744073709551612, port = 768, quarter = 0.75, half = 1.5, string = "defgh", padded = "defgh", counted = "abc", _array_length = 3, array = [ [0] = -1, [1] = 2, [2] = 300 ], _sequence_length = 3, sequence = [ [0] = -1, [1] = 2, [2] = 300 ], parity = 1 }'
	threadline export --format chrome -o out.json out
	same "$(jq -c '[.traceEvents[] | select(.name == "kinds:all").args.string] | .[7:]' out.json)" '["h",""]'
}

@test "ctf: 10,000 threads make as many rows, and no more files" {
	awk 'BEGIN { print "start_ns,end_ns,function,tid,ptid"
		for (i = 1; i <= 10000; i++) print i "," i + 20000 ",job," i "," (i > 1 ? int(i / 2) : "") }' >many.csv
	threadline import -o many many.csv
	(ulimit -n 32 && threadline export --format ctf -o out many)
	same "$(check flame-chart out | jq length)" 10000
	head -n 3 many.csv | threadline import -o two -
	threadline export --format ctf -o few two
	same "$(find out -type f | wc -l)" "$(find few -type f | wc -l)"
}

@test "scheduling shows in the CTF and Chrome exports" {
	needs_perf
	compile work-and-rest.c
	threadline record --sched -o trace taskset -c 0 ./work-and-rest
	threadline export --format ctf -o out trace
	same "$(check control-flow out | jq -c '.[] | select(.name == "worker").cpus')" "[0]"
	(($(babeltrace2 out/kernel | grep -c 'prev_comm = "worker".*prev_state = 1,') >= 20))
	threadline export --format chrome -o out.json trace
	check chrome out.json | holds '.rows[] | select(.name == "CPU 0").stacks.worker > 20'
}

@test "waits are slices with arrows, and with scheduling also wake-ups" {
	compile waits-known.c
	threadline record --waits --sched -o trace ./waits-known
	threadline export --format chrome -o out.json trace
	check chrome out.json >seen.json
	same "$(jq -c '[.rows[] | select(.name == "locker").stacks["run_actor;wait_for_mutex;wait: mutex big_lock"]]' seen.json)" "[1,1,1]"
	same "$(jq -c '.arrows | [.["wake: waits-known > locker"], .["wake: leaver > waits-known"]]' seen.json)" "[3,3]"
	threadline export --format ctf -o out trace
	threadline waits --json out >read-back
	threadline waits --json trace | diff read-back -
	needs_perf
	# shellcheck disable=SC2016 # for jq
	check control-flow out | holds '.[0].tid as $main | map(select(.name == "locker").wakers) == [[$main], [$main], [$main]]'
}

@test "a deadlock is drawn up to the end" {
	compile waits-deadlock.c
	threadline record --waits -o trace ./waits-deadlock ring exit
	threadline export --format chrome -o out.json trace
	check chrome out.json | holds '.rows[] | select(.name == "eater-0").stacks["run_actor;eat;take;wait: mutex fork_1"] == 1'
}

@test "coroutines that move between threads" {
	compile exact/coroutines.c
	threadline record -o trace ./coroutines
	threadline export --format ctf -o out trace
	threadline replay --json out >read-back
	threadline replay --json trace | diff read-back -
	check flame-chart out | holds '[.[] | keys[]] | any(. == "body;step;transfer") and all(contains(";body") | not)'
	threadline export --format chrome -o out.json trace
	# Three rounds of four coroutines, each of which takes five steps.
	same "$(check chrome out.json | jq -c '[.rows[] | select(.name | startswith("coroutine")).stacks] | [(map(.body) | add), (map(."body;step") | add)]')" "[12,60]"
}

@test "ctf: after attaching, every thread has its creator and its stack" {
	compile server.c
	start_server server run ./server
	# The checker is slow, and needs only a few calls.
	tell_server WINCH
	attach_in_background
	wait_until 60 has_calls job_main
	interrupt_recorder
	threadline export --format ctf -o out
	same "$(family out | grep -c '^idle<server$')" 3
	contains "$(family out)" "job<pool"
	same "$(check flame-chart out | jq '[.[]."idle_main;wait_for_work"] | add')" 3
	local first last
	read -r first last < <(babeltrace2 --clock-cycles out/ust | sed -n 's/^\[0*\([0-9]*\).*func_e.*/\1/p' | sed -n '1p;$p' | xargs)
	check control-flow out | holds "map(select(.name == \"idle\")) | all(.to - .from > ($last - $first) / 2)"
}

@test "chrome: rows in tree order, creation arrows and nesting" {
	threadline export --format chrome -o out.json bakery.trace
	check chrome out.json >seen.json
	same "$(jq -r '[.rows[].name] | .[index("chef"):][:3] | join(" ")' seen.json)" "chef baker-0 baker-1"
	same "$(jq -c '.rows[] | select(.name == "baker-7").stacks' seen.json)" \
		'{"baker":1,"baker;knead":5,"baker;knead;fold":10,"baker;rest":1}'
	same "$(jq '.arrows | [.["create thread: chef > baker-7"], add] | @csv' seen.json)" '"1,14"'
}

@test "chrome: messages are arrows, cores are rows, and ties keep their nesting" {
	threadline export --format chrome -o - simulation >out.json
	check chrome out.json >seen.json
	same "$(jq '.arrows["start: root > </b> née"]' seen.json)" 1
	same "$(jq -c '.rows[] | select(.tid == 7).stacks' seen.json)" '{"serve":1,"serve;step":1}'
	same "$(jq -c '.rows[] | select(.name == "CPU 1").stacks' seen.json)" '{"</b> née":1,"late":1}'
}

@test "chrome: over its budget it drops the shortest calls, and says which" {
	run -0 threadline export --format chrome --max-size 200K -o small.json tiny.trace
	contains "$output" "calls shorter than"
	(($(stat -c %s small.json) <= 200 * 1024))
	check chrome small.json | holds '.rows[0].stacks["main;slow"] == 1'
	run -0 threadline export --format chrome --max-size none -o all.json tiny.trace
	same "$output" ""
	check chrome all.json | holds '.rows[0].stacks["main;batch;tiny"] == 40000'
	same "$(jq -c '[.traceEvents[] | select(.dur)] | length' small.json)" \
		"$(jq -c --argjson ns "$(jq .otherData.min_duration_ns small.json)" \
			'[.traceEvents[] | select(.dur and (.dur * 1000 | round) >= $ns)] | length' all.json)"
}

@test "folded: flamegraph.pl draws the true times" {
	threadline export --format folded -o out.folded simulation
	same "$(sort out.folded)" $'boot 30\nboot;say "hi":_42 20\nserve 10\nserve;step 10'
	run -0 perl "$FLAMEGRAPH" --countname ns out.folded
	contains "$output" "boot (50 ns, 71.43%)"
	contains "$output" "serve (20 ns, 28.57%)"
	contains "$(threadline export --format folded --by-thread -o - simulation)" "late-8;serve 10"
}

@test "callgrind: callgrind_annotate finds the calls, and a recursion's time once" {
	threadline export --format callgrind -o out.callgrind bakery.trace
	run -0 callgrind_annotate --auto=no --threshold=100 --tree=caller --inclusive=yes out.callgrind
	contains "$output" "bakery.c:knead (120x)"
	contains "$output" "bakery.c:rise (9x)"
	printf 'start_ns,end_ns,function,tid\n0,100,f,1\n10,70,g,1\n20,50,f,1\n' >nested.csv
	threadline import -o nested nested.csv
	threadline export --format callgrind -o out.callgrind nested
	costs() {
		callgrind_annotate --auto=no --threshold=100 "$@" out.callgrind | sed -n 's/^ *\([0-9]*\) .*???:\([fg]\) .*/\2=\1/p' | xargs
	}
	same "$(costs)" "f=70 g=30"
	same "$(costs --inclusive=yes)" "f=100 g=60"
}

@test "every format honours the selection" {
	local select=(--thread baker-7 --function knead bakery.trace)
	threadline export --format ctf -o out "${select[@]}"
	same "$(check flame-chart out | jq -c '[.[]]')" '[{"knead":5,"knead;fold":10}]'
	threadline export --format chrome -o out.json "${select[@]}"
	same "$(check chrome out.json | jq -c '[.rows[].stacks]')" '[{"knead":5,"knead;fold":10}]'
	same "$(threadline export --format folded -o - --since 25ns --until 35ns simulation | sort | xargs)" \
		"boot 10 serve 5 serve;step 5"
	threadline export --format ctf -o out --since 25ns --until 35ns simulation
	check flame-chart out >/dev/null
	same "$(threadline replay --json out | jq -sc 'map([.function, .start_ns, .inherited, .end])')" \
		'[["boot",null,true,"open"],["serve",null,true,"return"],["step",null,true,"return"],["serve",5,false,"open"]]'
}

@test "wrong usage and failures leave nothing behind" {
	run -2 threadline export -o out bakery.trace
	contains "$output" "choose ctf, chrome, folded or callgrind"
	run -2 threadline export --format ctf -o - bakery.trace
	run -2 threadline export --format folded bakery.trace
	run -2 threadline export --format ctf -o bakery.trace bakery.trace
	run -2 threadline export --format ctf -o bakery.trace/out bakery.trace
	contains "$output" "read twice"
	run -1 threadline export --format ctf -o out missing
	run -1 threadline export --format chrome -o /dev/full tiny.trace
	contains "$output" "No space left"
	# shellcheck disable=SC2016 # for the inner shell
	run -1 bash -c 'trap "" XFSZ; ulimit -f 1024; "$0" export --format ctf -o out tiny.trace' "$THREADLINE"
	contains "$output" "File too large"
	same "$(find . -name '*out*')" ""
}

@test "the XML analyses read only events and fields that the library writes" {
	threadline record --direct -o trace ./bakery
	local metadata file name events=0 fields=0
	metadata=$(babeltrace2 -o ctf-metadata "$(dirname "$(find trace -path '*bakery*' -name metadata | head -n 1)")")
	for file in "$ROOT"/scripts/tracecompass/*.xml; do
		for name in $(xmllint --xpath '//eventHandler[starts-with(@eventName, "threadline:")]/@eventName' "$file" | cut -d'"' -f2); do
			contains "$metadata" "name = \"$name\";"
			((++events))
		done
		for name in $(xmllint --xpath '//eventHandler[starts-with(@eventName, "threadline:")]//*[@type="eventField"]/@value' "$file" | cut -d'"' -f2); do
			grep -q " _${name}[;[]" <<<"$metadata"
			((++fields))
		done
	done
	((events > 0 && fields > 0))
}
