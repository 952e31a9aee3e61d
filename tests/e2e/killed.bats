# SPDX-License-Identifier: MIT
# A kill that finds a thread inside a tracepoint costs no call; or, where it must, says so.

load helpers
load lttng
load recording

setup() {
	enter_scratch
}

first_cpu() {
	awk '/^Cpus_allowed_list/ { print $2 + 0 }' /proc/self/status
}

# record_to_death ARG...: the recorder's messages go to the file "closing".
record_to_death() {
	local code=0
	threadline record "$@" 2>closing || code=$?
	same "$code" 137
}

# record_torn HOW OPTION...: on one CPU, so that all events share a ring.
record_torn() {
	compile exact/torn.c -I"$ROOT" -finstrument-functions-exclude-file-list=lttng,urcu,torn.h \
		-finstrument-functions-exclude-function-list=die,stay -llttng-ust -ldl
	record_to_death -e 'torn:*' "${@:2}" taskset -c "$(last_cpu)" ./torn "$1"
}

check_rescue() {
	record_torn last "$@"
	contains "$(<closing)" "nothing lost"
	same "$(calls_of step)" 1000
	babeltrace2 threadline.trace >events 2>warnings
	same "$(<warnings)" ""
	grep -q 'threadline:.*name = "torn"' events
}

@test "the events before an unfinished one are rescued" {
	check_rescue
	check_rescue --flight 256K
	check_rescue --direct --buffer-size 64K
	same "$(grep -c func_exit events)" 1000
}

@test "the same for an ordinary user" {
	become_ordinary_user
	check_rescue
}

buries_events() {
	record_torn buried --direct --buffer-size 256K
	grep -E '[0-9] (call|event|other event)s? lost' closing
}

@test "events behind an unfinished one are reported as lost, and later sub-buffers are kept" {
	# LTTng's timer may end the sub-buffer just after the unfinished event, and nothing is lost.
	buries_events || buries_events
	local exits
	exits=$(babeltrace2 threadline.trace 2>/dev/null | grep -c func_exit)
	((exits > 0 && exits < 1000))
}

record_stuck() {
	compile exact/stuck.c -rdynamic \
		-finstrument-functions-exclude-function-list=clock_gettime,sched_getcpu,true_ns
	threadline record --direct taskset -c "$(last_cpu)" ./stuck "$1" >verdict
	same "$(<verdict)" "waited for its turn"
}

@test "a thread stuck in a tracepoint delays another only briefly, whatever the program's clock says" {
	record_stuck skewed
}

@test "a thread that has jumped out of a hook still takes turns" {
	record_stuck jump
}

# kill_busy OPTION...: sets MISSING to the calls that were made and are not in the trace.
# It uses two CPUs at most, or a large machine would write gigabytes.
kill_busy() {
	local made threads=6
	record_to_death "$@" taskset -c "$(first_cpu),$(last_cpu)" ./killed $threads 30
	made=$(od -An -v -td8 -w8 calls.bin | awk '{ sum += $1 } END { print sum }')
	MISSING=$((made - $(calls_of step)))
	# A thread may have died between a call's entry and its count.
	((MISSING >= -threads))
	# Loss is never silent.
	((MISSING <= 0)) || grep -E '[0-9] (call|event|other event)s? lost' closing
}

@test "more busy threads than CPUs are killed, and every call is kept" {
	local option exact
	compile exact/killed.c -O2
	for option in "" --direct; do
		exact=0
		for _ in {1..8}; do
			kill_busy $option
			((MISSING > 0)) || ((++exact))
		done
		# A thread that the scheduler moves or starves at the worst moment still costs calls.
		((exact >= 6))
	done
}

@test "in a shared daemon, which rescues nothing, the loss is reported" {
	local losses=0 deadline=$((SECONDS + 120))
	lose_namespaces
	start_daemon
	threadline() {
		timeout 60 "${AS_USER[@]}" "$THREADLINE" "$@"
	}
	compile exact/killed.c -O2
	while ((losses < 2 && SECONDS < deadline)); do
		kill_busy --direct
		((MISSING <= 0)) || ((++losses))
	done
	same "$losses" 2
}
