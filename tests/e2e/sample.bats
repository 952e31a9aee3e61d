# SPDX-License-Identifier: MIT
# record --sample. The truth is the CPU time that the programs measure for themselves.
# shellcheck disable=SC2016 # $report is for jq

load helpers
load lttng
load recording
load sampling

setup() {
	enter_scratch
	needs_perf
}

SPLIT='(.heavy.samples / (.heavy.samples + .light.samples) - 0.75 | fabs < 0.05)'

@test "a split of 3 to 1 without frame pointers, for an ordinary user" {
	build_shares
	become_ordinary_user
	needs_perf
	run -0 threadline record --sample ./cpu-shares split 800
	[[ $output =~ ^threadline:\ 1\ thread,\ [0-9]+\ samples,.*nothing\ lost\;\ next:\ threadline\ report$ ]]
	sampled "$SPLIT and .main.samples > 650 and .main.samples < 950 and .main.self_samples == 0
		and .heavy.self_samples > 0.8 * .heavy.samples and \$report.lost_samples == 0"
	# They are no calls, and have no durations.
	sampled 'all(.calls == 0 and .total_ns == null and .self_ns == null and .p50_ns == null)'
	sampled '(map(.self_samples) | add) == $report.samples'
	same "$(babeltrace2 threadline.trace | grep -c threadline_sample:sample)" \
		"$(threadline report --json | jq .samples)"
	contains "$(threadline report)" "SELF SAMPLES"
	contains "$(threadline report --csv | head -1)" ,samples,self_samples,
	sampled 'has("light") and (has("main") | not)' --function light --callees
}

@test "--sample-rate sets the rate, and bad ones are refused" {
	build_shares
	threadline record --sample --sample-rate 250 ./cpu-shares split 400
	sampled '.main.samples > 80 and .main.samples < 125 and
		$report.sampled_cpu_ns == $report.samples * 4000000'
	local rate
	for rate in 0 -1 1.5 fast 10001; do
		run -2 threadline record --sample --sample-rate "$rate" touch ran
		contains "$output" "from 1 to 10000"
	done
	run -2 threadline record --sample-rate 99 touch ran
	run -2 threadline record --sample
	[[ ! -e ran ]]
}

@test "a static program is followed into its threads and children, with their creators" {
	build_shares -static 2>/dev/null
	run -0 threadline record --sample ./cpu-shares family 150
	same "${#lines[@]}" 1
	sampled '[.in_child, .in_outer_thread, .in_inner_thread | .samples > 110 and .samples < 190] | all'
	sampled 'has("in_inner_thread") and (has("in_outer_thread") | not)' --thread inner
	threadline tree --json | holds '.threads | length == 4 and (INDEX(.name) |
		.inner.parent == .outer.id and .outer.ptid == .outer.pid)'
}

@test "stacks lead through a signal handler, libc and a plugin" {
	build_shares
	compile calling-plugin.c -O2 -fomit-frame-pointer -fno-instrument-functions -shared -fPIC
	threadline record --sample ./cpu-shares nested ./calling-plugin
	rm cpu-shares calling-plugin
	local stack
	for stack in 'raise;.*;in_handler' 'qsort[^;]*;(.*;)?in_comparison' \
		'plugin_calls;plugin_relays;in_callback'; do
		(($(samples_with "^_start;.*;main;nested;${stack}[; ]") > 70))
		same "$(samples_with "^_start;.*;main;nested;${stack}[; ]")" "$(samples_with "${stack##*[;?]}")"
	done
}

@test "a stack that is deeper than its copy is marked" {
	build_shares
	threadline record --sample ./cpu-shares deep 100
	sampled '$report.unrooted_samples > 70 and .descend.samples <= $report.samples'
	(($(samples_with '^\[unknown callers\];descend;descend') > 70))
	contains "$(threadline report)" "could not be unwound to the root"
}

@test "inlined functions and the vDSO have names, which are saved" {
	build_shares
	threadline record --sample -o inlined ./cpu-shares inlined 100
	threadline record --sample -o clock ./cpu-shares clock 200
	rm cpu-shares
	(($(samples_with ';main;holds_inlined;outer_inlined;inner_inlined [0-9]' inlined) > 60))
	(($(samples_with ';reads_clock;[a-z_]*clock_gettime;(__vdso_|__kernel_|\[vdso\])' clock) > 20))
}

@test "a stripped function is one row, and its debug file names it" {
	build_shares
	local heavy id
	heavy=$(nm cpu-shares | sed -n 's/^0*\(.*\) T heavy$/\1/p')
	id=$(readelf -n cpu-shares | sed -n 's/.*Build ID: //p')
	mkdir -p "root/usr/lib/debug/.build-id/${id:0:2}"
	objcopy --only-keep-debug cpu-shares "root/usr/lib/debug/.build-id/${id:0:2}/${id:2}.debug"
	strip cpu-shares
	threadline record --sample ./cpu-shares split 400
	rm cpu-shares
	sampled ".[\"cpu-shares+0x$heavy\"].samples / \$report.samples - 0.75 | fabs < 0.07"
	sampled "$SPLIT" --sysroot root
}

@test "generated code is named by its perf map, or else is one row" {
	build_shares
	threadline record --sample ./cpu-shares generated 100 >map
	rm "$(cat map)"
	(($(samples_with ';main;runs_generated;Compiled.count\(long\) ') > 60))
	run -0 env NO_MAP=1 "$THREADLINE" record --sample ./cpu-shares generated 100
	contains "$output" "${lines[0]} is missing"
	(($(samples_with ';main;runs_generated;\[generated code\] ') > 60))
}

@test "beside calls, samples tell where self time went, and the hooks are overhead" {
	compile calls-and-library.c
	threadline record --sample --waits --sched ./calls-and-library
	sampled '.mixed.calls == 1 and .tiny.calls == 3000000 and .library_inner.calls == 0 and
		.mixed.on_cpu_ns > 350000000 and
		(.mixed.self_parts | INDEX(.name) |
			.library_entry.samples / (.library_entry.samples + .mixed.samples) - 0.75 | fabs < 0.05)'
	sampled '.["[threadline overhead]"].self_samples == $report.overhead_samples and
		$report.overhead_samples > .tiny.self_samples + .main.self_samples and
		all(.module // "" | contains("libthreadline") | not)'
	contains "$(threadline report)" "WENT TO"
}

@test "under --libcalls, a library's time is its own, and that of the stubs is overhead" {
	[[ $(uname -m) == x86_64 ]] || skip "patching works on x86-64 only"
	build_shares
	threadline record --sample --libcalls ./cpu-shares fills 200
	sampled '.memset.calls > 0 and
		([.[] | select(.name | test("memset|^libc")) | .self_samples] | add) > 150'
	run -0 threadline record --sample --sample-rate 4000 --libcalls --light ./cpu-shares clock 200
	[[ $output != *"perf map"* ]]
	sampled '$report.overhead_samples > 40 and (has("[generated code]") | not) and
		all(.module // "" | contains("planner") | not)'
	threadline tree --json | holds '.threads | length == 1'
}

has_samples() {
	threadline report --json 2>/dev/null | holds ".samples >= $1" 2>/dev/null
}

@test "--pid samples a process that never had the library, and its creators stay unknown" {
	build_shares
	become_ordinary_user
	needs_perf
	start_shares serve
	attach_in_background --sample --sched
	wait_until 60 has_samples 600
	interrupt_recorder
	sampled "$SPLIT and \$report.complete and .works.samples >= 600"
	threadline tree --json | holds '.threads | length == 3 and all(.parent == null and .ptid == null)'
	kill -0 "$SERVER"
}

@test "--pid takes in the children that a process has already" {
	build_shares
	background server sh -c './cpu-shares serve; true'
	local shell=$JOB
	await_server server
	SERVER=$shell attach_in_background --sample
	wait_until 60 has_samples 50
	interrupt_recorder
	sampled '.works.samples >= 50'
}

check_flight() {
	kill -USR1 "$SERVER"
	makes_progress server 40
	threadline snapshot --pid "$SERVER" -o snapshot
	sampled '(has("early") | not) and .late.samples > 30 and .late.samples < 200' snapshot
	threadline tree --json snapshot | holds '[.threads[].name] == ["cpu-shares"]'
}

@test "--flight keeps the latest samples, of a program and of a running process" {
	build_shares
	start_server server record --sample --flight 16K ./cpu-shares phases
	check_flight
	kill "$SERVER"
	await_exit "$JOB" 143
	sampled '(has("early") | not) and .late.samples > 30'

	start_shares phases
	attach_in_background --sample --flight 16K
	check_flight
	interrupt_recorder
	sampled '.late.samples > 30'
}

@test "samples that are lost are counted" {
	build_shares
	start_shares phases
	attach_in_background --sample --sample-rate 4000
	stop_process "$JOB"
	kill -USR1 "$SERVER"
	makes_progress server 60
	stop_process "$SERVER"
	kill -CONT "$JOB"
	interrupt_recorder
	contains "$(cat recorder.err)" "samples lost"
	# Each dot stands for 10 ms.
	local dots
	dots=$(tr -cd . <server.out | wc -c)
	kill -KILL "$SERVER"
	sampled "\$report.lost_samples > 1000 and
		((\$report.samples + \$report.lost_samples) / ($dots * 40) | . > 0.7 and . < 1.4)"
}

@test "CPU time in threads that are too short for a sample is pointed out" {
	needs_root "to sample the kernel, whose count has its own time too"
	build_shares
	run -0 threadline record --sample --sample-rate 20 ./cpu-shares brief 200
	contains "$output" "a higher --sample-rate sees shorter threads"
	run -0 threadline record --sample --sample-rate 4000 ./cpu-shares brief 200
	[[ $output != *--sample-rate* ]]
	sampled '.in_brief_thread.samples > 400'
}

@test "where perf events are refused, record and doctor name the setting" {
	compile without-perf.c
	run -125 ./without-perf "$THREADLINE" record --sample touch ran
	contains "$output" kernel.perf_event_paranoid
	[[ ! -e ran && ! -e threadline.trace ]]
	contains "$(./without-perf "$THREADLINE" doctor)" "no --sample: ${output#*cannot sample: }"
}

@test "a recording with no calls offers --sample, and its report has no samples" {
	run -0 threadline record true
	contains "${lines[-1]}" --sample
	compile tiny-calls.c
	run -0 threadline record ./tiny-calls
	[[ $output != *--sample* ]]
	sampled 'all(.samples == null and .self_samples == null)'
}
