# SPDX-License-Identifier: MIT
# Traces that perf has converted to CTF, and CTF of which nothing can be used.
# shellcheck disable=SC2016 # the dollars are for jq

load helpers
load sampling

setup() {
	enter_scratch
}

perf() {
	HOME=$PWD timeout --kill-after=5 60 perf "$@" </dev/null
}

# needs_perf_event EVENT [OPTION]...
needs_perf_event() {
	perf record -q -N -o probe.data -e "$@" true 2>/dev/null || skip "perf cannot record $1 here"
	perf data convert -i probe.data --to-ctf probe 2>/dev/null || skip "this perf cannot write CTF"
}

# record_shares 'OPTION...' ARG...
record_shares() {
	needs_perf_event cpu-clock:u
	build_shares -g0 -fno-omit-frame-pointer "${FLAGS[@]}"
	# shellcheck disable=SC2086 # several options
	perf record -q -N $1 ./cpu-shares "${@:2}"
	perf data convert --all --to-ctf trace
}

# samples_by_perf FUNCTION
samples_by_perf() {
	perf script -G -F ip,sym | awk -v name="$1" '$2 == name { n++ } END { print n + 0 }'
}

@test "samples fall in the functions that perf names, and have their callers" {
	record_shares '-e cpu-clock:u -c 1000000 -P -g' split 200
	local heavy light
	heavy=$(samples_by_perf heavy) light=$(samples_by_perf light)
	((heavy > light && light > 0))
	sampled ".heavy.self_samples == $heavy and .light.self_samples == $light" trace
	sampled "\$report.sampled_cpu_ns == $(perf script -G -F tid | wc -l) * 1000000" trace
	same "$(samples_with ';main;split;heavy [0-9]+$' trace)" "$heavy"

	mkdir root
	mv cpu-shares root
	run -0 threadline report trace
	contains "$output" "cpu-shares is missing"
	sampled ".heavy.self_samples == $heavy" --sysroot root trace

	perf data convert --to-ctf bare
	run -0 threadline report bare
	contains "$output" "perf data convert --all"
}

@test "samples of threads and of a forked child, in a program at a fixed address, with data mapped" {
	FLAGS=(-no-pie)
	record_shares '-e cpu-clock:u -d' family 50
	local name
	for name in in_child in_outer_thread in_inner_thread; do
		sampled ".$name.self_samples | . > 0 and . == $(samples_by_perf $name)" trace
	done
	threadline tree --json trace | holds '.threads | INDEX(.id) as $by |
		map([.name, $by[.parent | tostring].name, .end_ns < 60e9]) | sort ==
		[["cpu-shares", null, true], ["cpu-shares", "cpu-shares", true],
		 ["inner", "outer", true], ["outer", "cpu-shares", true]]'
}

@test "cycles are turned into time, and other counters are marks" {
	record_shares '-e cpu-clock:u -c 1000000 -P' split 200
	# Few test machines count cycles. These are of a processor at 1 GHz.
	sed -i 's/"cpu-clock:u"/"cycles:u"/' trace/metadata
	sampled '$report | .sampled_cpu_ns / .samples | . > 0.9e6 and . < 4e6' trace
	sed -i 's/"cycles:u"/"cache-misses:u"/' trace/metadata
	same "$(threadline replay trace | grep -c cache-misses)" "$(perf script -F tid | wc -l)"
}

@test "scheduler events give names, creators and time on a CPU" {
	needs_perf_event sched:sched_switch -a
	build_shares
	# On one CPU its threads take many turns.
	perf sched record -q -N taskset -c "$(last_cpu)" sh -c 'echo $$ >pid; exec ./cpu-shares family 50'
	local all tid cpu_ns
	tid=$(perf script -F comm,pid,tid | sed -n "s|^ *inner  *$(<pid)/\([0-9]*\).*|\1|p" | tail -1)
	# The turns of which perf saw both ends, up to the exit. In a pid namespace, the switches have
	# another id for the thread, so the first reading finds that.
	perf script --ns --show-task-events -F trace:tid,time,trace >events
	cpu_ns=$(awk -v tid="$tid" '
		NR == FNR { if ($1 == tid && match($0, / prev_pid=[0-9]+ /)) id = substr($0, RSTART + 10, RLENGTH - 10); next }
		$0 ~ "PERF_RECORD_EXIT[(][0-9]+:" tid "[)]" { exit }
		index($0, " prev_pid=" id) && since { sum += $2 - since; since = 0 }
		index($0, " next_pid=" id) { since = $2 + 0 }
		END { printf "%d", sum * 1e9 }' events events)
	echo "thread $tid ran for $cpu_ns ns"
	((cpu_ns > 0))
	for all in '' --all; do
		rm -rf trace
		perf data convert $all --to-ctf trace
		threadline tree --json trace | holds ".threads | INDEX(.id) as \$by | .[] | select(.tid == $tid) |
			.name == \"inner\" and \$by[.parent | tostring].name == \"outer\" and
			.cpu_ns >= 0.999 * $cpu_ns and .cpu_ns < $cpu_ns + 50e6"
	done
	run -0 threadline report trace
	contains "$output" "only the scheduling"
	threadline export --format ctf -o exported trace
	babeltrace2 exported | grep -q 'sched_switch: .*next_comm = "inner"'

	perf record -q -N -e sched:sched_switch sh -c 'sleep 0.01; sleep 0.01'
	perf data convert --to-ctf own
	run -0 threadline tree own
	contains "$output" "'perf sched record' sees the switches"
}

@test "a trace of which nothing can be used says what it holds" {
	mkdir trace
	cat >trace/metadata <<-'EOF'
		/* CTF 1.8 */
		trace { major = 1; minor = 8; byte_order = le; };
		env { domain = "bare"; };
		clock { name = c; freq = 1000; };
		typealias integer { size = 8; map = clock.c.value; } := time;
		stream {
			packet.context := struct { time timestamp_begin; time timestamp_end; };
			event.header := struct { time timestamp; };
		};
		event { name = "valve_opened"; fields := struct { integer { size = 8; } valve; }; };
	EOF
	printf '\1\3\1\7\2\7\3\7' >trace/stream
	run -0 threadline tree trace
	contains "$output" "3 events of another tracer, such as 'valve_opened'"
	sed -i s/bare/kernel/ trace/metadata
	run -0 threadline tree trace
	contains "$output" "3 events, such as 'valve_opened', but none of the scheduler's"
}
