#!/usr/bin/env bats
# SPDX-License-Identifier: MIT
# graph and slowest, on an import whose times are known and on recordings whose calls are.
# shellcheck disable=SC2016 # the variables in filters are jq's

load helpers

setup_file() {
	cd "$BATS_FILE_TMPDIR" || return
	cat >shop.csv <<-'END'
		start_us,duration_us,function,tid
		0,1000,serve,1
		10,300,parse,1
		20,100,copy,1
		400,500,reply,1
		410,400,copy,1
		950,1,count,1
		0,2000,serve,2
		100,700,parse,2
		110,50,copy,2
		200,50,copy,2
	END
	# Thread 1 is inside its recursion for as long as thread 2 runs.
	cat >recursion.csv <<-'END'
		start_us,duration_us,function,tid
		0,100,eval,1
		10,80,apply,1
		20,60,eval,1
		30,40,eval,1
		40,20,add,1
		45,10,eval,2
		47,5,apply,2
	END
	threadline import -o shop shop.csv
	threadline import -o recursion recursion.csv
	compile bakery.c
	compile hot-and-cold.c
	compile requests.c -llttng-ust
	threadline record -o bakery.trace ./bakery
	threadline record -o light --light ./hot-and-cold
	threadline record -o requests.trace --waits -e 'lttng_ust_tracef:*' ./requests
}

setup() {
	enter_scratch
	ln -s "$BATS_FILE_TMPDIR"/* .
	export LC_ALL=C.UTF-8
}

# outline ARG...: the graph as NAME:CALLS:TOTAL:SELF(CHILD ...), in microseconds; * marks recursion.
outline() {
	threadline graph --json "$@" | jq -r '
		def line: "\(.name)\(if .recursive then "*" else "" end):\(.calls):\(.total_ns / 1000):\(
			.self_ns / 1000)" + (.children | map(line) | if . == [] then "" else "(\(join(" ")))" end);
		.roots | map(line) | join(" ")'
}

@test "graph merges the threads' paths, the largest first" {
	same "$(outline shop)" \
		"serve:2:3000:1499(parse:2:1000:800(copy:3:200:200) reply:1:500:100(copy:1:400:400) count:1:1:1)"
	same "$(outline --function parse --tid 2 shop)" "parse:1:700:600(copy:2:100:100)"
	same "$(outline --since 500us --until 600us --tid 1 shop)" \
		"serve:0:100:0(reply:0:100:0(copy:0:100:100))"
}

@test "graph --callers gives each caller its part" {
	same "$(outline --callers --function copy shop)" \
		"copy:4:600:600(reply:1:400:400(serve:1:400:400) parse:3:200:200(serve:3:200:200))"
	same "$(threadline graph --callers --json shop | jq -r '[.roots[].name] | join(" ")')" \
		"serve parse copy reply count"
	run -0 threadline graph --callers --function copy shop
	contains "$output" "400.00 us   66.7%  400.00 us      1  ├─ reply < serve"
}

@test "graph folds small and deep branches, and keeps their figures" {
	run -0 threadline graph shop
	contains "$output" "1.00 us      1  └─ ... count"
	[[ $(threadline graph --min-share 0 shop) != *...* ]]
	threadline graph --json --min-share 20% shop | holds '.roots[0]
		| [.children[].name] == ["parse"] and .folded.branches == 2 and .folded.total_ns == 501000'
	same "$(outline --max-depth 1 shop)" serve:2:3000:1499
	run -2 threadline graph --min-share -1% shop
	contains "$output" "'-1%' is not a percentage"
}

@test "a recursion is one level, and its time counts once on each thread" {
	same "$(outline recursion)" \
		"eval:2:110:25(apply:2:85:25(eval*:1:60:20) add:1:20:20 eval*:1:20:20)"
	same "$(outline --callers --function eval recursion)" \
		"eval:4:110:65(apply:1:0:20(eval*:1:0:20) eval*:1:0:20)"
}

@test "a recursion 100,000 deep is quick to show, and a path too deep for the graph is told" {
	awk 'BEGIN { print "start,end,function,tid"; for (i = 0; i < 100000; i++) print i "," 200000 - i ",f,1" }' >deep.csv
	threadline import -o deep deep.csv
	same "$(outline deep)" "f:1:200:0.002(f*:99999:199.998:199.998)"
	threadline slowest --json deep | holds '[.calls[].stack | length] == [range(1; 11)]'
	awk -F, -v OFS=, 'NR > 1 { $3 = $3 NR } NR <= 3001' deep.csv >long.csv
	threadline import -o long long.csv
	run -0 threadline graph long
	contains "$output" "the tree is cut at 1,000,000 paths and 2,000 levels"
	[[ $output =~ 1,000\ .*\[2000\]\ \[other\ calls\] ]]
}

@test "graph has a recording's calls where the program makes them" {
	threadline graph --json --callers --function fold bakery.trace | holds '.roots[0]
		| .calls == 121 and (.children | map({ (.name): .calls }) | add) == { knead: 120, deliver: 1 }'
	threadline graph --json bakery.trace | holds '.roots[] | select(.name == "baker")
		| .calls == 12 and (.children[] | select(.name == "knead") | [.calls, .children[0].calls]) == [60, 120]'
}

@test "a muted function has all its calls counted, and only the timed ones placed" {
	threadline graph --json --callers --function tiny light | holds '.roots[0]
		| .muted and .calls == 2000000 and .timed_calls < 1000000 and .children[0].calls == .timed_calls'
	contains "$(threadline graph --callers --function tiny light)" "more have no time and no caller"
	threadline slowest --json --function tiny light |
		holds '.whole_calls + (.muted[] | select(.name == "tiny").untimed_calls) == 2000000'
	contains "$(threadline slowest light)" "did not time them"
	run -0 threadline slowest --function tiny light
	[[ $output == *"warning: --light did not time 1,9"??,???" calls of tiny, "*--keep* ]]
	[[ $(threadline slowest --function main light 2>&1) != *warning* ]]
	contains "$(threadline graph --function main light)" "a muted call is in no path"
}

@test "slowest lists the longest calls, with their whole stacks" {
	same "$(threadline slowest --json --top 3 shop | jq -c '.calls[] | [.tid, .start_ns, .duration_ns, .stack]' | xargs)" \
		"[2,0,2000000,[serve]] [1,0,1000000,[serve]] [2,100000,700000,[serve,parse]]"
	threadline slowest --json --function copy shop | holds '.whole_calls == 4 and
		[.calls[] | [.start_ns / 1000, .stack[1], .on_cpu_ns, .longest_wait]] ==
		[[410, "reply", null, null], [20, "parse", null, null], [110, "parse", null, null], [200, "parse", null, null]]'
	run -2 threadline slowest --top 0 shop
}

@test "a call that was not seen whole is listed apart, with no duration" {
	threadline slowest --json --until 1500us --top 1 shop | holds '.calls[0].duration_ns == 1000000 and
		[.incomplete[] | [.tid, .duration_ns, .last_seen_ns, .end]] == [[2, null, 1500000, "open"]]'
	contains "$(threadline slowest --until 1500us shop)" ">1.50 ms  serve  on"
}

@test "slowest names the longest wait and the holder, and its command replays that call with its tracepoint" {
	cp -rL requests.trace "it's a trace"
	threadline slowest --json --function serve "it's a trace" |
		jq '.calls[] | select(.longest_wait.name == "table_lock")' >call.json
	holds '.stack == ["main", "serve"] and (.longest_wait | .kind == "mutex" and
		.function == "look_up" and .duration_ns >= 300000000 and
		.by_stack == ["janitor"] and .holder.stack == ["janitor"] and .holder.held_ns >= 300000000)' <call.json
	run -0 eval "$(jq -r .replay call.json)"
	same "$(grep -o 'request [0-9]*' <<<"$output")" "request 13"
	[[ $(grep -w serve <<<"$output") == *s\ \ \ \ serve ]]
	run -0 threadline slowest --function serve requests.trace
	[[ $output == *"on mutex table_lock in look_up"*"held by janitor (tid "*" in janitor"* ]]
}

@test "replay --min-duration keeps the tracepoints of the calls that it keeps, and no others" {
	threadline replay --json --events requests.trace >all.json
	threadline replay --json --events --min-duration 90ms requests.trace >kept.json
	# Pre-emption can make any request long.
	same "$(jq -sc '[.[].fields.msg // empty]' kept.json)" "$(jq -sc 'map(select(.function == "serve"))
		| [to_entries[] | select(.value.duration_ns >= 90000000) | "request \(.key)"]' all.json)"
	holds -s '["request 13", "request 17"] - [.[].fields.msg] == []' <kept.json
}
