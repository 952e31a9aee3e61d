# SPDX-License-Identifier: MIT
# What differs between the releases of LTTng: its variables, and the format that it writes.

load helpers
load lttng
load recording

setup() {
	enter_scratch
	compile steps.c
}

# needs_lttng MINOR
needs_lttng() {
	pkg-config --atleast-version="2.$1" lttng-ctl || skip "needs LTTng 2.$1"
}

@test "inherited paths of another daemon do not lead a recording there" {
	mkdir other
	export LTTNG_RUNDIR=$PWD/other LTTNG_UST_CTL_PATH=$PWD/other LTTNG_UST_APP_PATH=$PWD/other
	export LTTNG_UST_ALLOW_BLOCKING=1
	threadline record --direct ./steps 7
	same "$(calls_of step)" 7
	contains "$(babeltrace2 threadline.trace)" lttng_ust_cyg_profile:func_entry
	same "$(ls -A other)" ""
}

@test "root has a private daemon without a namespace" {
	needs_lttng 14
	lose_namespaces
	compile server.c
	start_server server record ./server
	find_daemons_of "$JOB"
	same "$(readlink "/proc/$DAEMON/ns/mnt")" "$(readlink /proc/self/ns/mnt)"
	run ! daemon_answers
	wait_until 60 has_calls next_token
}

@test "attaching to a process that is bound to another daemon says so" {
	needs_lttng 14
	compile server.c
	LTTNG_UST_APP_PATH=$PWD start_server server run ./server
	run -1 threadline record --pid "$SERVER"
	contains "$output" "has LTTNG_UST_APP_PATH set"
}

@test "recordings and snapshots are CTF 1.8" {
	local trace
	threadline record -o stream ./steps 1
	threadline record -o flight --flight 1M ./steps 1
	for trace in stream flight; do
		contains "$(babeltrace2 --output-format=ctf-metadata \
			"$(dirname "$(find "$trace" -path '*/ust/*' -name metadata)")")" $'major = 1;\n\tminor = 8;'
	done
}
