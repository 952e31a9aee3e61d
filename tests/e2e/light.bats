# SPDX-License-Identifier: MIT
# --light: hot and tiny functions are counted exactly, and the others keep every call.
# shellcheck disable=SC2016 # the variables in filters are jq's

load helpers
load lttng
load recording

setup() {
	enter_scratch
	compile hot-and-cold.c
}

# check_counts THREADS [TRACE]: read off the program's work().
check_counts() {
	threadline report --json "${@:2}" >report.json
	holds --argjson n "$1" '.functions | INDEX(.name) | map_values(.calls / $n) |
		[.tiny, .middle, .rare, .slow, .fib, .jumper, .work] ==
		[1000000, 1000000, 10, 2500, 635621, 1000000, 1]' <report.json
	holds '.lost_calls == 0 and all(.functions[]; .muted == (.timed_calls < .calls))' <report.json
}

muted_names() {
	jq -r '[.functions[] | select(.muted).name] | sort | join(" ")' report.json
}

check_light() {
	run -0 threadline record --light ./hot-and-cold
	contains "$output" "7,276,266 calls"
	check_counts 2
	same "$(muted_names)" "fib jumper middle tiny"
}

@test "hot and tiny functions are muted, with exact counts on each thread" {
	check_light
	threadline report --json --by-thread | holds '[.functions[] | select(.name == "tiny")] |
		map(.calls) == [1000000, 1000000] and
		all(.timed_calls > 0 or (.total_ns == null and .self_ns == null and .max_ns == null))'
	# What a muted function calls is traced, and goes to its caller. All frames are closed in order.
	threadline replay --json | holds -s 'map(select(.function == "rare")) | length == 20'
	threadline replay --json | holds -s 'all(.end == "return" or .function == "jumper")'
	threadline tree --json | holds '[.threads[].calls] | add == 7276266'
	contains "$(threadline report)" "(muted; times are of "
	# The main thread finds tiny() muted by the other, and so has neither a time nor a share for it.
	threadline report --by-thread | grep -E '^ +1,000,000 +tiny .*no call was timed'
}

@test "the same for an ordinary user, in the direct encoding, and with no cycle counter" {
	become_ordinary_user
	check_light
	THREADLINE_CLOCK=monotonic threadline record --light --direct --keep middle --skip middle \
		./hot-and-cold
	same "$(calls_of tiny) $(calls_of middle) $(calls_of fib)" "2000000 0 1271242"
}

@test "--keep exempts functions" {
	threadline record --light --keep 'ti*' ./hot-and-cold
	check_counts 2
	same "$(muted_names)" "fib jumper middle"
}

@test "--only counts the muted calls inside, and no others" {
	threadline record --light --only work_twice ./hot-and-cold
	same "$(calls_of tiny) $(calls_of fib)" "1000000 635621"
}

@test "counts stay exact through fork, exec and signal handlers" {
	threadline record --light ./hot-and-cold fork
	check_counts 4
	threadline record --light ./hot-and-cold exec
	check_counts 4
	threadline record --light ./hot-and-cold signals >total
	same "$(calls_of tiny)" "$(<total)"
}

@test "a call that was open when its function was muted ends rightly after jumps and exceptions" {
	local build target
	for build in "gcc -O0" "gcc -O2" "clang -O2"; do
		COMPILER=${build% *} compile muted-midway.cpp "${build#* }"
		for target in 2 4; do
			threadline record --light ./muted-midway $target
			threadline replay --json | holds -s '
				(map(select(.function == "after").depth) == [1, 1, 1]) and
				(map(select(.depth == 1 and (.function | test("jumping|throwing"))).end) ==
				 ["return", "return"])'
		done
	done
}

@test "an exception closes inlined frames when the catcher or a destructor is muted" {
	local build
	for build in "gcc -O2" "clang -O0" "clang -O2"; do
		COMPILER=${build% *} compile muted-catcher.cpp "${build#* }"
		threadline record --light ./muted-catcher
		threadline replay --json | holds -s 'map(select(.function == "after").depth) == [1, 2]'
	done
}

@test "plugins that take turns at one address keep their own counts" {
	local name
	for name in first second; do
		echo "void $name(void) {}" | gcc -g -shared -fPIC -finstrument-functions -x c -o $name.so -
	done
	compile hot-plugins.c
	threadline record --light ./hot-plugins
	same "$(calls_of first) $(calls_of second)" "1000000 1000000"
}

@test "counts stay exact through a kill" {
	local made recorded
	compile exact/killed.c -O2
	for milliseconds in 5 50 1200; do
		run -137 threadline record --light ./killed 8 $milliseconds 9
		made=$(od -An -v -td8 -w8 calls.bin | awk '{ sum += $1 } END { printf "%.0f", sum }')
		recorded=$(calls_of step)
		echo "$made calls made, $recorded recorded"
		((made > 0 && recorded >= made && recorded <= made + 8))
	done
}

@test "an attach counts only the calls that are made while it runs" {
	start_server server run --light ./hot-and-cold wait
	tell_server USR1
	for _ in 1 2; do
		attach_in_background
		tell_server USR1
		interrupt_recorder
		check_counts 2
	done
}

@test "a flight recording keeps the counts of a thread that has long been idle" {
	compile idle-and-busy.c
	run -137 threadline record --flight 128K --light --keep busy ./idle-and-busy
	(($(calls_of busy) < 200000))
	same "$(calls_of tiny --thread resting)" 100000
}

@test "the closing line does not suggest --light for a program that has it from elsewhere" {
	compile tiny-calls.c
	THREADLINE_LIGHT=1 run -0 threadline record ./tiny-calls 20000000
	[[ $output == *"25,000,002 calls"* && $output != *--light* ]]
}

@test "a plain session has the counts, by the variable" {
	start_daemon
	start_session plain packed
	LTTNG_UST_ALLOW_BLOCKING=1 THREADLINE_LIGHT=1 LD_PRELOAD=$LIBRARY ./hot-and-cold fork
	finish_session
	check_counts 4 plain
}

@test "selections apply to muted calls" {
	threadline record --light ./hot-and-cold
	local tid
	tid=$(threadline tree --json | jq '.threads[0].tid')
	same "$(calls_of tiny --tid "$tid")" 1000000
	threadline report --json --function fib | holds '[.functions[] | [.name, .calls]] == [["fib", 1271242]]'
	# All calls but those of main() and work_twice() are within work(): listed, or else warned of.
	run -0 --separate-stderr threadline report --json --callees --function work
	# shellcheck disable=SC2154 # run sets it
	contains "${stderr//,/}" "leaves out $((7276266 - 2 - $(jq '[.functions[].calls] | add' <<<"$output"))) calls"
	run -0 --separate-stderr threadline report --callees --function '*'
	same "$stderr" ""
	run -0 --separate-stderr threadline report --function work --until 1000s
	same "$stderr" ""
	run -0 --separate-stderr threadline report --until 5ms
	contains "$stderr" "once a second"
	run -0 --separate-stderr threadline replay --until 5ms --max-depth 1
	[[ $stderr == *"only counted are missing"* && $stderr != *second* ]]
}

@test "a comparison gives no change in the time of a muted function, and advice no cost to its calls" {
	local unjudged='.functions | INDEX(.name) | (.tiny.change | [.calls, .total_ns, .self_ns]) ==
		[0, null, null] and .slow.change.total_ns != null'
	threadline record -o light --light ./hot-and-cold
	threadline record -o whole ./hot-and-cold
	threadline report --json --diff whole light | holds "$unjudged"
	threadline report --json --diff light whole | holds "$unjudged"
	threadline report --diff light whole | grep -E '^ +2,000,000 +0 +tiny .*muted in the other trace'
	contains "$(threadline report --advise light)" "Without --light, tracing would cost"
}

@test "every export says which functions were muted, and the CTF export keeps the counts" {
	threadline record --light ./hot-and-cold
	local format untimed
	untimed=$(threadline report --json | jq '.functions[] | select(.name == "tiny") | 2000000 - .timed_calls')
	for format in ctf chrome folded callgrind; do
		run -0 threadline export -f $format -o $format
		contains "$output" "of 4 muted functions, and did not time them: "
	done
	check_counts 2 ctf
	same "$(jq '.otherData.muted[] | select(.name == "tiny").calls' chrome)" "$untimed"
	contains "$(callgrind_annotate callgrind)" "Muted: $untimed more calls of tiny"
}

@test "options that cannot go with it are refused, and the library says so of its variables" {
	run -2 threadline record --light --min-duration 1ms ./hot-and-cold
	contains "$output" "--min-duration drops some"
	run -2 threadline record --keep tiny ./hot-and-cold
	contains "$output" "from --light"
	THREADLINE_LIGHT=1 run -0 threadline record --max-depth 1 ./hot-and-cold
	contains "$output" "ignored THREADLINE_LIGHT"
}
