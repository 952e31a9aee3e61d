#!/usr/bin/env bats
# SPDX-License-Identifier: MIT
# Time on a CPU, and report --diff --fail-above.
# shellcheck disable=SC2016 # the variables in filters are jq's

load helpers
load lttng
load recording

setup() {
	enter_scratch
}

# made NAME FUNCTION:MICROSECONDS[*COUNT]...: an import with these calls, one after the other.
made() {
	printf '%s\n' "${@:2}" | awk -F'[:*]' 'BEGIN { print "start_us,duration_us,function,tid" }
		{ for (i = 0; i < ($3 ? $3 : 1); i++) { print now + 0 "," $2 "," $1 ",1"; now += $2 } }' >"$1.csv"
	threadline import -o "$1" "$1.csv"
}

@test "--fail-above exits with 3 when a selected function grew by more, whatever --top lists" {
	made old 'parse:10000*10' 'reply:20000*10' idle:900000
	made new 'parse:12000*10' 'reply:19000*10' idle:100000 added:500000
	run -3 --separate-stderr threadline report --diff old --fail-above 10% --top 1 new
	# shellcheck disable=SC2154 # set by run
	contains "$stderr" "parse got slower: 100.00 ms to 120.00 ms, +20.0%"
	contains "$stderr" "1 of 3 functions"
	contains "$output" idle
	run -0 threadline report --diff old --fail-above 20% new
	run -0 threadline report --diff old --fail-above 10% --function reply new
	run -3 --separate-stderr threadline report --diff old --fail-above 19.9 --json new
	holds '.regressions == [{ name: "parse", total_ns: 120000000, other_total_ns: 100000000,
		noise_ns: 5000000, estimated: false }]' <<<"$output"
}

@test "--fail-above ignores small growth and a stray slow call, but not many" {
	made old tiny:10 'quick:10*1000'
	made stray tiny:5000 'quick:10*998' 'quick:40000*2'
	run -0 threadline report --diff old --fail-above 10% stray
	contains "$output" "none of 2 functions"
	made many tiny:5020 'quick:10*980' 'quick:4000*20'
	run -3 --separate-stderr threadline report --diff old --fail-above 10% --json many
	# Twice the root of 20 * 0.98 * (4 ms - 10 us) squared is 35.3 ms; a bucket is 3% wide.
	holds '.regressions | map(.name) == ["quick", "tiny"] and
		(.[0].noise_ns | . > 34700000 and . < 35900000)' <<<"$output"
}

@test "--fail-above does not pass where it cannot judge" {
	made old parse:10000
	run -1 threadline report --diff old --fail-above 10% --function prase old
	contains "$output" "nothing to judge"
	compile hot-and-cold.c
	threadline record -o light --light ./hot-and-cold
	run -1 threadline report --diff light --fail-above 10% --function tiny light
	contains "$output" "did not judge 1 muted function"
	cp -r light short
	mv short/.threadline-complete short/.threadline-cut-short
	run -1 threadline report --diff light --fail-above 10% short
	contains "$output" "lacks a part of its run"
	run -2 threadline report --fail-above 10% old
	run -2 threadline report --diff old --fail-above ten old
}

@test "a report says that its times are summed over threads, if they are" {
	printf 'start,end,function,tid\n0,10,f,1\n0,10,f,2\n' >two.csv
	threadline import -o two two.csv
	same "$(threadline report two | head -1)" "2 calls of 1 function; wall time, summed over threads"
	same "$(threadline report --tid 1 two | head -1)" "1 call of 1 function"
	same "$(threadline report --by-thread two | head -1)" "2 calls of 1 function"
}

@test "--on-cpu says what it needs" {
	made plain parse:10000
	for command in report graph "report --diff plain" "export -f folded -o folded"; do
		# shellcheck disable=SC2086 # a command with its options
		run -1 threadline $command --on-cpu plain
		same "$output" "threadline: --on-cpu needs scheduling data or samples, and plain has neither; record with --sched, --sample or --kernel"
	done
	[[ ! -e folded ]]
	run -2 threadline export -f chrome -o - --on-cpu plain
}

# work() uses 100 ms of CPU time, by the kernel's own account, and rest() sleeps for as long.
@test "--on-cpu leaves out sleep and pre-emption" {
	local right='.work > 80000000 and .work < 200000000 and .rest < .work / 4'
	needs_perf
	compile work-and-rest.c
	threadline record --sched ./work-and-rest
	threadline report --on-cpu --json | holds '.measure == "on-cpu" and .functions[0].name == "work" and
		(.functions | INDEX(.name) | map_values(.total_ns) | '"$right"')'
	threadline graph --on-cpu --json | holds '.roots[0] | .name == "worker_main" and
		(.children | INDEX(.name) | map_values(.total_ns) | '"$right"')'
	same "$(threadline graph --on-cpu --callers --json | jq -c '[.roots[] | [.name, .total_ns, .self_ns]] | sort')" \
		"$(threadline report --json | jq -c '[.functions[] | [.name, .on_cpu_ns, .self_on_cpu_ns]] | sort')"
	threadline export -f folded -o folded --on-cpu
	jq -Rn '[inputs | split(" ") | { (.[0] | ltrimstr("worker_main;")): (.[1] | tonumber) }] | add' folded |
		holds "$right"
	same "$(awk '{ sub(/.*;/, ""); print }' folded | sort)" \
		"$(threadline report --json | jq -r '.functions[] | "\(.name) \(.self_on_cpu_ns)"' | sort)"
	threadline report --on-cpu --diff threadline.trace --json | holds '.functions | INDEX(.name) |
		map_values(.other.total_ns) | '"$right"
	threadline slowest --json --function rest | holds '.calls[0] | .blocked_ns > 90000000 and
		.on_cpu_ns + .preempted_ns + .blocked_ns == .duration_ns and
		(.longest_wait | .kind == "blocked" and .function == "rest" and .duration_ns > 4000000)'
	contains "$(threadline report --sort self-on-cpu)" "SELF ON CPU  FUNCTION"
	contains "$(threadline report --sort p90 --diff threadline.trace)" "P90  CHANGE"
}

@test "without scheduling, --on-cpu takes the samples, which slowest cannot rank" {
	needs_perf
	compile work-and-rest.c
	threadline record --sample ./work-and-rest
	threadline report --on-cpu --json | holds '.measure == "samples"'
	threadline graph --on-cpu --callers --function work --json | holds '.measure == "samples" and
		(.roots[0] | .samples > 50 and .samples < 200 and .children[0].name == "worker_main")'
	threadline export -f folded -o - --on-cpu | awk '/;work[; ]/ { sum += $NF } END { print sum }' |
		holds '. > 50 and . < 200'
	compile work-and-rest.c -fno-instrument-functions
	threadline record --sample ./work-and-rest
	threadline graph --json --function work | holds '.roots[0] | .calls == null and .samples > 50'
	run -0 threadline slowest
	contains "$output" "samples do not tell how long a call took"
}
