# SPDX-License-Identifier: MIT
# doctor, and the same warnings from record.
# shellcheck disable=SC2030,SC2031 # each test reads the output of its own run

load helpers
load lttng
load recording

setup() {
	enter_scratch
	compile steps.c
}

@test "a working machine and an instrumented program pass, for an ordinary user too" {
	become_ordinary_user
	run -0 threadline doctor ./steps
	for topic in version library "shared memory" daemon linking calls symbols; do
		grep -q "^ok  *$topic " <<<"$output"
	done
	for topic in clock kernel perf; do
		grep -q "^[a-z]*  *$topic " <<<"$output"
	done
	run -1 grep -x "done" <<<"$output"
}

@test "an uninstrumented or stripped program gets its fix" {
	gcc -o plain "$PROGRAMS/steps.c"
	run -0 threadline doctor ./plain
	contains "$output" "fix: build it with -finstrument-functions"
	strip steps
	run -0 threadline doctor ./steps
	contains "$output" "./steps is stripped"
	run -0 threadline record ./steps 1
	contains "$output" stripped
}

# both_say PROGRAM TEXT
both_say() {
	run -1 threadline doctor "$1"
	contains "$output" "$2"
	contains "$output" "fix: "
	run threadline record "$1"
	contains "$output" "warning: $1 $2"
}

@test "a static program" {
	gcc -static -o static "$PROGRAMS/steps.c"
	both_say ./static "is statically linked"
	same "$status" 0
}

@test "a program for another architecture" {
	# e_machine becomes EM_SPARCV9.
	printf '\053\000' | dd of=steps bs=1 seek=18 conv=notrunc status=none
	both_say ./steps "is for another architecture"
}

@test "a setuid program" {
	needs_root "to give a file away"
	chown nobody steps
	chmod u+s steps
	both_say ./steps "is setuid"
	same "$status" 0
}

@test "a missing lttng-sessiond" {
	run -1 timeout 60 env PATH=/nonexistent "$THREADLINE" doctor
	contains "$output" "fix: install lttng-tools"
	run -125 timeout 60 env PATH=/nonexistent "$THREADLINE" record ./steps
	contains "$output" "install lttng-tools"
}

@test "a clock source that is not the cycle counter" {
	needs_mounts
	echo hpet >source
	# shellcheck disable=SC2016 # for the inner shell
	run -0 timeout 60 unshare --mount sh -c 'mount --bind source \
		/sys/devices/system/clocksource/clocksource0/current_clocksource && "$1" doctor' \
		sh "$THREADLINE"
	grep -q "^warning  *clock .* hpet" <<<"$output"
}

@test "doctor records known calls in each way, whatever filters the environment has" {
	mkdir scratch
	TMPDIR=$PWD/scratch THREADLINE_SKIP=step run -0 threadline doctor
	for topic in record attach direct; do
		grep -q "^ok  *$topic  *100 calls were recorded" <<<"$output"
	done
	same "$(ls -A scratch)" ""
}

# with_hollow LIBRARY: THREADLINE becomes a copy in which that library loads, and records nothing.
with_hollow() {
	rm -rf product
	mkdir product
	cp -rL "$BUILD"/{bin,lib,share} product
	gcc -shared -o "product/lib/$1" -x c /dev/null
	THREADLINE=$PWD/product/bin/threadline
}

@test "doctor fails if the calls of either way do not arrive" {
	with_hollow libthreadline-bare.so
	run -1 threadline doctor
	grep -q "^problem  *record .* not read back" <<<"$output"
	grep -q "^ok  *attach " <<<"$output"

	with_hollow libthreadline.so
	run -1 threadline doctor
	grep -q "^ok  *record " <<<"$output"
	grep -q "^problem  *attach .* not read back" <<<"$output"
	grep -q "^problem  *direct .* not read back" <<<"$output"
}

@test "record fails when LTTng silently takes none of the calls" {
	local only
	compile deaf-session.c -shared -fPIC -fno-instrument-functions
	for only in no:such threadline:thread_start; do
		run -125 timeout 60 env "LD_PRELOAD=$PWD/deaf-session" ONLY=$only "$THREADLINE" record ./steps 3
		contains "$output" "calls are missing: the trace has 0 of the"
		run -1 grep "nothing lost" <<<"$output"
	done
	threadline report --json | holds '.complete == false'
}
