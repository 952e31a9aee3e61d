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
