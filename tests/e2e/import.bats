#!/usr/bin/env bats
# SPDX-License-Identifier: MIT
# threadline import: real tools' logs in, and traces out that babeltrace2 and our commands read.

load helpers

setup() {
	enter_scratch
}

simulator_log() {
	cat <<-'EOF'
		time,event,function,tid,ptid,cpu,to
		1715938200000000900,exit,serve,node b,,3,
		1715938200000000001,enter,boot,node a,,0,
		1715938200000000200,message,start,node a,,0,node b
		1715938200000000300,enter,serve,node b,node a,3,
		1715938200000000400,enter,"parse<int, char>",node b,,3,
		1715938200000000407,exit,"parse<int, char>",node b,,3,
		1715938200000000500,exit,boot,node a,,0,
	EOF
}

@test "a simulator's log keeps its names, nesting, creators, cores and messages" {
	simulator_log >sim.csv
	run -0 threadline import -o trace sim.csv
	contains "$output" "took them as nanoseconds"
	contains "$output" "imported 3 calls, 1 message and 2 threads"

	same "$(threadline replay --json trace |
		jq -sc 'map(select(.function) | [.function, .depth, .start_ns, .duration_ns]) | sort')" \
		'[["boot",0,0,499],["parse<int, char>",1,399,7],["serve",0,299,600]]'
	same "$(threadline tree --json trace | jq -c '.threads | [.[].name, .[1].parent == .[0].id]')" \
		'["node a","node b",true]'
	contains "$(threadline replay trace)" start

	babeltrace2 --clock-seconds trace >events.txt
	same "$(grep -c func_entry events.txt) $(grep -c func_exit events.txt)" "3 3"
	grep -q '^\[1715938200.000000407\].*func_exit.*"node b"' events.txt
	grep -q 'sched_switch: { cpu_id = 3 }.*next_comm = "node b"' events.txt
}

@test "a pipe is read, and read again when a late row changes the unit" {
	awk 'BEGIN { print "start,end,function,tid"
		for (i = 0; i < 100000; i++) print i "," i + 1 ",tick,1"
		print "100000,100000.5,last,1" }' | threadline import -o trace -
	same "$(threadline report --json trace | jq -c '[.functions[] | [.name, .total_ns]] | sort')" \
		'[["last",500000000],["tick",100000000000000]]'
}

@test "uftrace's Chrome output gives uftrace's own counts" {
	gcc -pg -pthread -o fib-thrice "$PROGRAMS/fib-thrice.c"
	timeout 30 uftrace record --no-libcall ./fib-thrice
	uftrace dump --chrome | threadline import -o trace -
	same "$(calls_of fib trace)" 75
	same "$(calls_of fib trace)" "$(uftrace report --no-pager -f call | awk '$2 == "fib" { print $1 }')"
	same "$(threadline tree --json trace | jq -c '[.threads[].name]')" \
		'["fib-thrice","fib-thrice","fib-thrice"]'
}

@test "clang's -ftime-trace gives the counts and longest times that jq finds in it" {
	clang -ftime-trace -ftime-trace-granularity=0 -O1 -c "$PROGRAMS/fib-thrice.c"
	threadline import -o trace fib-thrice.json
	same "$(threadline report --json trace | jq -c '[.functions[] | [.name, .calls, .max_ns]] | sort')" \
		"$(jq -c '[.traceEvents[] | select(.ph == "X" and (.args | has("avg ms") | not))] +
			[.traceEvents as $all | range($all | length) | select($all[.].ph == "b") |
				{name: $all[.].name, dur: ($all[. + 1].ts - $all[.].ts)}] | group_by(.name) |
			map([.[0].name, length, (map(.dur) | max * 1000)]) | sort' fib-thrice.json)"
	threadline import --detail -o trace fib-thrice.json
	contains "$(threadline report --json trace)" "CodeGen Function main"
}

@test "a real function_graph recording gives the kernel's durations in each of its forms" {
	local form log
	for form in tracefs tracefs-all-columns trace-cmd; do
		log=$DATA/ftrace/$form.txt
		threadline import -o trace "$log"
		threadline replay --json trace | jq -c 'select(.function)' >calls.json
		same "$(jq -r 'select(.end == "return").duration_ns' calls.json | sort -n)" \
			"$(grep -o '[0-9.]* us *|' "$log" | awk '{ printf "%.0f\n", $1 * 1000 }' | sort -n)"
		same "$(jq -sc 'map(select(.function == "do_nanosleep") | [.tid, .depth]) | sort' calls.json)" \
			'[[90,0],[91,0]]'
	done
}

@test "--symbols names the addresses of raw ftrace records" {
	cat >raw.txt <<-'EOF'
		cat-410 [000] 100.000010: funcgraph_entry: func=0xffffffff81200104 depth=0
		cat-410 [000] 100.000013: funcgraph_exit:  func=0xffffffffc0000500 depth=1 calltime=3000 rettime=4000
		cat-410 [000] 100.000014: funcgraph_exit:  func=0xffffffff81208000 depth=1 calltime=4500 rettime=5000
		cat-410 [000] 100.000015: funcgraph_exit:  func=0xffffffff81200104 depth=0 calltime=1000 rettime=6000
	EOF
	printf '%b\n' 'ffffffffc0000500 t ext4_read\t[ext4]' 'ffffffff812000f0 T __pfx_vfs_read' \
		'ffffffff81200100 T vfs_read' >kallsyms
	run -0 threadline import --symbols kallsyms -o trace raw.txt
	contains "$output" "named 1 function by address"
	same "$(threadline report --json trace | jq -c '[.functions[] | [.name, .total_ns]] | sort')" \
		'[["0xffffffff81208000",500],["ext4_read [ext4]",1000],["vfs_read",5000]]'

	echo '0000000000000000 T vfs_read' >kallsyms
	run -1 threadline import --symbols kallsyms -o trace raw.txt
	contains "$output" "every address in kallsyms is 0"
}

@test "every format is read through gzip, from a file or a pipe, in one member or several" {
	# The last row changes the unit, so the file is unpacked twice.
	awk 'BEGIN { print "start,end,function,tid"
		for (i = 0; i < 100000; i++) print i "," i + 1 ",f,1" }' | gzip >csv.gz
	echo 100000,100000.5,f,1 | gzip >>csv.gz
	echo '[{"ph":"X","name":"f","tid":1,"ts":0,"dur":40}]' | iconv -t UTF-16 | gzip >chrome.gz
	echo '{"start":0,"end":1,"function":"f"}' | gzip >jsonl.gz
	echo ' 0)   1.250 us    |  f();' | gzip >ftrace.gz
	local format
	for format in csv:100001 chrome:1 jsonl:1 ftrace:1; do
		threadline import -o trace "${format%:*}.gz"
		same "$(calls_of f trace)" "${format#*:}"
		head -c 700 /dev/zero | cat "${format%:*}.gz" - | threadline import -o trace -
		same "$(calls_of f trace)" "${format#*:}"
	done

	head -c 100000 csv.gz >cut.gz
	run -1 threadline import -o trace cut.gz
	contains "$output" "cut.gz is a gzip file that is cut short"
	{ head -c -8 ftrace.gz && echo garbage; } >damaged.gz
	run -1 threadline import -o trace damaged.gz
	contains "$output" "damaged.gz is a damaged gzip file"
}

@test "overlapping and async spans keep their lengths in the trace and in its readers" {
	cat >spans.json <<-'EOF'
		[{"ph":"X","name":"upload","pid":1,"tid":1,"ts":0,"dur":600},
		 {"ph":"X","name":"download","pid":1,"tid":1,"ts":200,"dur":900},
		 {"ph":"b","name":"request","id":7,"pid":1,"tid":1,"ts":100},
		 {"ph":"e","name":"request","id":7,"pid":1,"tid":2,"ts":800}]
	EOF
	threadline import -o trace spans.json
	same "$(threadline report --json trace | jq -c '[.functions[] | [.name, .calls, .self_ns]] | sort')" \
		'[["download",1,900000],["request",1,700000],["upload",1,600000]]'
	threadline export --format chrome -o again.json trace
	same "$(jq -c '[.traceEvents[] | select(.ph == "X") | [.name, .dur + 0]] | sort' again.json)" \
		'[["download",900],["request",700],["upload",600]]'
	babeltrace2 trace >/dev/null
}

@test "patterns read another line format, and show the lines that they miss" {
	printf '%s\n' 'starting up' '1.5 db -> query' '2.25 db <- query' >sim.log
	run -0 threadline import -o trace sim.log \
		--pattern '^(?<time_ms>\S+) (?<tid>\w+) ((?<enter>->)|(?<exit><-)) (?<function>.+)'
	contains "$output" "1 line matched no pattern"
	contains "$output" "line 1: starting up"
	same "$(threadline report --json trace | jq '.functions[0].total_ns')" 750000
}

@test "--column maps a pattern's group, and is refused if there is no such group" {
	local pattern='^(?<start>\d+) (?<end>\d+) (?<tid>\d+) (?<zork>\w+)'
	echo '1 5 7 query' >sim.log
	run -2 threadline import -o trace --pattern "$pattern" --column function=zork --column pid=zap sim.log
	contains "$output" "--column names 'zap'"
	threadline import -o trace --pattern "$pattern" --column function=zork sim.log
	same "$(calls_of query trace)" 1
}

@test "a fault writes nothing and keeps the old trace, unless --lenient mends it" {
	printf '%s\n' start,end,function,tid 0,10,a,1 5,15,b,1 >overlap.csv
	run -1 threadline import -o trace overlap.csv
	contains "$output" "overlap.csv:3: 'b' starts inside 'a' of line 2"
	same "$(find . -mindepth 1 -not -name 'separate-stderr*')" ./overlap.csv

	run -0 threadline import --lenient -o trace overlap.csv
	contains "$output" "repaired or skipped 1 fault"
	run -1 threadline import -o trace overlap.csv
	same "$(calls_of b trace)" 1
	[[ ! -e trace.old ]]
}

@test "names from the log stay text on a terminal and in the trace" {
	printf 'start,end,function,tid\n0,9,"\033[2J"";} \xd0\xb6",1\n' >names.csv
	threadline import -o trace names.csv
	same "$(threadline report --json trace | jq -r '.functions[0].name')" $'\033[2J";} \xd0\xb6'
	printf 'x\033[2J,1,f,1\n' >>names.csv
	run -1 threadline import -o trace names.csv
	contains "$output" 'x\x1b[2J'
}

@test "a bidirectional control in a name cannot reorder a terminal's line" {
	local override=$'\xe2\x80\xae' command
	printf 'start,end,function,tid\n0,9,safe%sexe,t%s\n' "$override" "$override" >names.csv
	threadline import -o trace names.csv
	for command in report 'report --json' tree replay graph slowest 'stacks --at 5ns'; do
		# shellcheck disable=SC2086 # a command with its options
		run -0 threadline $command trace
		contains "$output" '\u202e'
		[[ $output != *"$override"* ]]
	done
	same "$(threadline report --json trace | jq -r '.functions[0].name')" "safe${override}exe"
}

@test "an endless line is refused at once, and wrong usage is status 2" {
	run -1 threadline import -o trace /dev/zero
	contains "$output" "longer than the limit"
	run -1 threadline import -o trace absent.csv
	contains "$output" "cannot open absent.csv"
	run -2 threadline import -o trace
	run -2 threadline import --format xml -o trace /dev/null
	run -2 threadline import --time-unit fortnight -o trace /dev/null
	run -2 threadline import --date-order day -o trace /dev/null
	run -2 threadline import --column colour=x -o trace /dev/null
}
