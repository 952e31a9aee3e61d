# SPDX-License-Identifier: MIT
# The limits and habits of the viewers that the exports are for.

load helpers

setup_file() {
	cd "$BATS_FILE_TMPDIR" || return
	"$ROOT/tests/view/install-tools"
	compile tiny-calls.c
	threadline record -o tiny.trace ./tiny-calls 40000
}

setup() {
	enter_scratch
	ln -s "$BATS_FILE_TMPDIR"/* .
}

check() {
	timeout 60 "$BATS_TEST_DIRNAME/check-export.py" "$@"
}

# speedscope TRACE [OPTION...]: its profiles, with how often each stack is entered.
speedscope() {
	threadline export --format chrome -o out.json "$@"
	timeout 60 node "$ROOT/tests/view/speedscope.js" out.json
}

# Calls of three functions, most of which begin or end on the same nanosecond as others, and some of
# which have no length. `truth` gets how often each stack that takes time is entered.
tied_calls() {
	awk -v now="$1" 'function event(kind, name) { printf "%.0f,%s,%s,1\n", now, kind, name }
		function call(name, path, depth,  start, left) {
			start = now
			event("enter", name)
			for (left = depth == 1 ? 1000 : depth < 5 ? int(rand() * 3) : 0; left > 0; left--) {
				callee = substr("fgh", 1 + int(rand() * 3), 1)
				call(callee, path ";" callee, depth + 1)
			}
			now += rand() < 0.5 ? 0 : 1 + int(rand() * 99)
			event("exit", name)
			if (now > start) entered[path]++
		}
		BEGIN { print "time_ns,event,function,tid\n0,enter,boot,2\n7,exit,boot,2"
			call("main", "main", 1)
			for (path in entered) print path, entered[path] >"truth" }'
}

@test "speedscope nests calls that touch, early and an hour into a trace" {
	local start
	for start in 13 3600000000013; do
		tied_calls "$start" | threadline import -o tied -
		speedscope tied | jq -r '.[0].stacks | to_entries[] | "\(.key) \(.value)"' | sort | diff - <(sort truth)
		# To a viewer that counts nanoseconds, nothing has moved.
		jq -r '.traceEvents[] | select(.ph == "X") | "\(.ts * 1000 | round) \(.dur * 1000 | round)"' out.json | sort >seen
		threadline replay --json tied | jq -r '"\(.start_ns) \(.duration_ns)"' | sort | diff - seen
		check chrome out.json >/dev/null
	done
}

@test "speedscope shows plain names for open and inherited calls, waits and CPUs" {
	printf 'start_ns,end_ns,function,tid,cpu,name\n0,90,main,1,0,one\n10,40,work,1,0,one\n40,70,work,1,0,one\n' |
		threadline import -o cut -
	same "$(speedscope cut --since 20ns --until 60ns | jq -Sc 'map(.stacks)')" '[{"main":1,"main;work":2},{"one":1}]'
	same "$(jq -c '[.traceEvents[] | select(.name == "work").cat] | sort' out.json)" '["inherited","open"]'
	compile waits-known.c
	threadline record --waits -o trace ./waits-known
	same "$(speedscope trace | jq -c '[.[].stacks["run_actor;wait_for_mutex;wait: mutex big_lock"] | values]')" "[1,1,1]"
	holds '[.traceEvents[] | select(.name == "wait: mutex big_lock").args.by_tid | values] | length == 3' <out.json
}

@test "chrome: says when Perfetto would leave deep calls out" {
	nested() {
		awk -v depth="$1" 'BEGIN { print "start_ns,end_ns,function,tid"
			for (i = 0; i < depth; i++) print i "," 2000 - i ",f,1" }' | threadline import -o deep - 2>/dev/null
		threadline export --format chrome -o out.json deep "${@:2}" 2>&1
	}
	same "$(nested 512)" ""
	contains "$(nested 513)" "513 deep, and Perfetto leaves out those deeper than 512"
	same "$(nested 513 --min-duration 1us)" ""
}

@test "Control Flow: rows last to the end of an import" {
	printf 'start_us,end_us,function,tid\n0,900,a,1\n200,700,b,2\n' | threadline import -o trace -
	check control-flow trace | holds 'map(.from) == [0, 200000] and .[0].to == 900000 and .[1].to >= 700000'
	threadline export --format ctf --until 500us -o part trace
	check control-flow part | holds 'map(.to) == [500000, 500000]'
}

@test "Control Flow: a thread leaves its core before it takes a busy one, even in a swap" {
	printf 'start_us,end_us,function,tid,cpu\n0,900,a,1,0\n0,900,b,2,1\n100,800,c,2,0\n' >move.csv
	cat move.csv - <<<100,800,d,1,1 >swap.csv
	local file
	for file in move swap; do
		threadline import -o "$file" "$file.csv"
		check control-flow "$file" | holds '.[1].cpus == [0, 1]'
		contains "$(babeltrace2 --clock-cycles "$file/kernel" | grep '^\[0*10000.\].*_tid = 2\b' | tail -n 1)" "next_tid = 2"
	done
}

@test "--min-duration keeps the long calls, and those that were not seen whole" {
	printf 'start_us,end_us,function,tid\n0,900,main,1\n10,19,short,1\n20,30,long,1\n21,22,short,1\n498,505,last,1\n' |
		threadline import -o trace -
	local stacks='{"main":1,"main;last":1,"main;long":1}'
	threadline export --format ctf --min-duration 10us --until 500us -o out trace
	same "$(check flame-chart out | jq -c '.[]')" "$stacks"
	contains "$(threadline report out)" "min-duration 10us"
	threadline export --format chrome --min-duration 10us --until 500us -o out.json trace
	same "$(check chrome out.json | jq -c '.rows[].stacks')" "$stacks"
	run -2 threadline export --format folded --min-duration 10us -o - trace
	contains "$output" "--min-duration is for --format chrome and ctf"
	run -2 threadline export --format ctf --min-duration soon -o out trace
}

@test "ctf: --min-duration leaves waits and coroutines whole" {
	compile waits-known.c
	threadline record --waits -o trace ./waits-known
	threadline export --format ctf --min-duration 1ms -o out trace
	diff <(threadline waits --json trace) <(threadline waits --json out)
	compile exact/coroutines.c
	threadline record -o trace ./coroutines
	threadline export --format ctf --min-duration 100s -o out trace
	check flame-chart out | holds '[.[] | keys[]] | any(. == "body;step;transfer")'
}

@test "ctf: over its budget it drops the shortest calls, and says which" {
	# Call N lasts N ns. The messages, which are always kept, take a good part of the room.
	awk 'BEGIN { print "time_ns,event,function,tid,to\n0,enter,idle,2,\n1,exit,idle,2,"
		for (i = 1; i <= 5000; i++) {
			print i * 10000 ",enter,f,1,\n" i * 10001 ",exit,f,1,"
			if (i % 5 == 0) print i * 10001 ",message,done,1,2" } }' | threadline import -o trace -
	run -0 threadline export --format ctf --max-size 200K -o out trace
	contains "$output" "calls shorter than"
	local size shortest
	size=$(find out -type f -exec cat {} + | wc -c)
	((size <= 200 * 1024 && size > 180 * 1024))
	shortest=$(threadline report --json out | jq -r '.filters[0].value | rtrimstr("ns") | sub("us"; "000")')
	same "$(check flame-chart out | jq '[.[].f] | add')" $((5001 - shortest))
	run -0 threadline export --format ctf --max-size 10K -o out trace
	contains "$output" "larger than 10.0 KiB even so"
	run -0 threadline export --format ctf --max-size 10M -o out trace
	same "$(check flame-chart out | jq '[.[].f] | add')" 5000
}

@test "ctf: says when Trace Compass will be slow" {
	run -0 threadline export --format ctf -o out tiny.trace
	[[ $output != *slow* ]]
	threadline record -o large ./tiny-calls 800000
	run -0 threadline export --format ctf -o out large
	contains "$output" "slow to open this: it analyses 1,000,002 calls for about 2 minutes"
	run -0 threadline export --format ctf --max-size 20M -o out large
	[[ $output != *slow* ]]
}

@test "ctf: long C++ names are as short as in a report, and read back whole" {
	local name='std::vector<std::basic_string<char>, std::allocator<std::basic_string<char> > >::push_back(std::basic_string<char> const&)'
	printf 'start_us,end_us,function,tid\n0,9,"%s",1\n' "$name" | threadline import -o trace -
	threadline export --format ctf -o out trace
	same "$(check flame-chart out | jq -r '.[] | keys[]')" 'std::vector::push_back(...)'
	contains "$(threadline report trace)" 'std::vector::push_back(...)'
	same "$(threadline replay --json out | jq -r .function)" "$name"
}

@test "a packed recording tells of the export in the first rows of a table of events" {
	local hint="threadline:hint.*threadline export --format ctf"
	same "$(babeltrace2 tiny.trace | sed -n 1,3p | grep -c "$hint")" 1
	threadline record --flight 1M -o flight ./tiny-calls 10
	same "$(babeltrace2 flight/facts | grep -c "$hint")" 1
}
