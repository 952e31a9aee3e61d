# SPDX-License-Identifier: MIT
# A kill that finds a thread inside a tracepoint costs no call; or, where it must, says so.

load helpers
load lttng
load recording

setup() {
	enter_scratch
}

# record_torn HOW OPTION...: on one CPU, so that all events share a ring.
record_torn() {
	compile exact/torn.c -I"$ROOT" -finstrument-functions-exclude-file-list=lttng,urcu,torn.h \
		-finstrument-functions-exclude-function-list=die,stay -llttng-ust -ldl
	run -137 threadline record -e 'torn:*' "${@:2}" taskset -c "$(last_cpu)" ./torn "$1"
}

check_rescue() {
	record_torn last "$@"
	contains "$output" "nothing lost"
	same "$(calls_of step)" 1000
	babeltrace2 threadline.trace >events 2>warnings
	same "$(<warnings)" ""
	grep -q 'threadline:.*name = "torn"' events
}

@test "the events before an unfinished one are rescued" {
	check_rescue
	check_rescue --flight 1M
	check_rescue --direct --buffer-size 64K
	same "$(grep -c func_exit events)" 1000
}

@test "the same for an ordinary user" {
	become_ordinary_user
	check_rescue
}

@test "events behind an unfinished one are reported as lost, and later sub-buffers are kept" {
	record_torn buried --direct --buffer-size 256K
	contains "$output" " lost; next"
	[[ $output != *"nothing lost"* ]]
	local exits
	exits=$(babeltrace2 threadline.trace 2>/dev/null | grep -c func_exit)
	((exits > 0 && exits < 1000))
}

# kill_busy THREADS OPTION...: sets MISSING to the calls that were made and are not in the trace.
kill_busy() {
	local made code=0
	threadline record "${@:2}" ./killed "$1" 30 2>closing || code=$?
	same "$code" 137
	made=$(od -An -v -td8 -w8 calls.bin | awk '{ sum += $1 } END { print sum }')
	MISSING=$((made - $(calls_of step)))
	# A thread may have died between a call's entry and its count.
	((MISSING >= -$1))
	# Loss is never silent.
	((MISSING <= 0)) || grep -E '[0-9] events? lost' closing
}

@test "more busy threads than CPUs are killed, and every call is kept" {
	local option exact
	compile exact/killed.c -O2
	for option in "" --direct; do
		exact=0
		for _ in {1..8}; do
			kill_busy $((3 * $(nproc))) $option
			((MISSING > 0)) || ((++exact))
		done
		# A thread that the scheduler moves or starves at the worst moment still costs calls.
		((exact >= 7))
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
		kill_busy $((3 * $(nproc))) --direct
		((MISSING <= 0)) || ((++losses))
	done
	same "$losses" 2
}
