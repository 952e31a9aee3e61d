#!/usr/bin/env bats
# SPDX-License-Identifier: MIT
# The program is unharmed and its trace true, from before its start to after its death.

load helpers
load exact

setup() {
	enter_scratch
}

@test "children of fork, vfork, exec, posix_spawn, system and popen hang under their creators" {
	for build in "${BUILDS[1]}" "${BUILDS[2]}"; do
		build_as "$build" exact/processes.c
		WITH_RAW_FORK=1 exact_in packed ./processes
		same "$(jq -r 'select(.function == "become") | .end' replay.json | sort -u)" unwound
		same "$(jq -c '[.threads[] | select(.pid == .tid and .parent) | .created_at[-1]] | unique' \
			tree.json)" '["start"]'
		exact_in direct ./processes
	done
}

@test "a daemon that gets rid of every descriptor is still traced, and its files are untouched" {
	build_as "gcc -O2" exact/daemon.c
	for how in close closefrom close_range syscall dup2; do
		exact_in packed ./daemon "$how"
	done
	exact_in direct ./daemon closefrom
	exact_in direct ./daemon dup2
}

@test "small stacks, threads from libc itself, and destructors; the process ends with its last thread" {
	exact_in_every_build threads.c
}

@test "OpenMP and SIGEV_THREAD threads" {
	for build in "gcc -O2" "clang -O2"; do
		build_as "$build" exact/threads.c -fopenmp
		exact ./threads
	done
}

@test "10,000 short threads leave memory flat" {
	build_as "gcc -O2" exact/churn.c
	for option in "" --direct; do
		growth=$(threadline record $option ./churn 10000)
		((${growth:?} < 1024))
		same "$(calls_of work)" 100000
		same "$(threadline tree --json | jq -c '.threads | [length,
			(map(select(.parent == 1)) | length), (map(.parent) | unique | length)]')" \
			"[10001,2500,7502]"
	done
}

@test "threads that reuse a tid stay apart" {
	unshare -pf --mount-proc sh -c 'echo 400 >/proc/sys/kernel/ns_last_pid' ||
		skip "needs a pid namespace, and so root"
	build_as "gcc -O2" exact/churn.c -DREUSE_TIDS
	timeout 60 unshare -pf --mount-proc "$THREADLINE" record ./churn 400
	threadline tree --json >tree.json
	(($(jq '[.threads[].tid] | unique | length' tree.json) < 100))
	same "$(jq -c '.threads | [length, (map(select(.parent == 1)) | length),
		(map(.parent) | unique | length)]' tree.json)" "[401,100,302]"
	same "$(threadline replay --json | jq -sc 'group_by(.thread)[1:] | map(length) | unique')" "[11]"
}

build_startup() {
	mkdir -p plugins
	for name in base linked one two; do
		local needs=()
		[[ $name != linked ]] || needs=("-Wl,--no-as-needed,-rpath,\$ORIGIN" -Lplugins -lbase)
		compile exact/library.c -O1 -fPIC -shared -DNAME=$name "${needs[@]}"
		mv library "plugins/lib$name.so"
	done
	compile exact/startup.c -O1 -Lplugins -llinked "-Wl,-rpath,\$ORIGIN/plugins" "$@"
}

@test "constructors and destructors, of libraries too, and two plugins at one address" {
	build_startup
	exact ./startup
	contains "$(<errors.txt)" "plugins at one address: 1"
}

@test "a program with an instrumented allocator of its own" {
	build_startup -DOWN_MALLOC
	exact ./startup
	(($(calls_of malloc) > 0))
	same "$(calls_of carve)" "$(calls_of malloc)"
}

@test "every call up to the last is kept, however the program dies" {
	build_as "gcc -O2" exact/death.c
	for how in abort segv kill; do
		exact ./death "$how"
		contains "$(<errors.txt)" die
	done
	same "$(threadline stacks --json | jq -c '[.threads[] | [.frames[].function]]')" \
		'[["main","die"],["sleeper","park"]]'
}

@test "exit and _exit while another thread is in mid-call" {
	build_as "gcc -O2" exact/death.c
	for how in exit _exit; do
		exact ./death "$how"
		contains "$(<errors.txt)" "nothing lost"
	done
}

@test "a stack overflow keeps the whole recursion" {
	build_as "gcc -O2" exact/death.c
	ulimit -s 1024
	for encoding in packed direct; do
		exact_in $encoding ./death overflow
		# The last call may have been recorded and have died before it could count itself.
		extra=$(($(calls_of recurse) - $(od -An -td8 calls.bin)))
		((extra == 0 || extra == 1))
	done
}

@test "a program built with AddressSanitizer runs under record" {
	# clang links the sanitizer in, and such a program is not patched.
	for build in "gcc -O1" "clang -O1"; do
		[[ $build == gcc* || ! ${THREADLINE_TEST_PATCHED-} ]] || continue
		build_as "$build" exact/exceptions.cpp -fsanitize=address
		exact ./exceptions
	done
}

@test "the stock helpers beside us cause no deadlock and no double count" {
	build_as "gcc -O2" exact/daemon.c
	local stock=liblttng-ust-cyg-profile.so.1:liblttng-ust-fork.so.1:liblttng-ust-fd.so.1
	for option in "" --direct; do
		rm -f truth.log
		same "$(LD_PRELOAD=$stock threadline record $option ./daemon close)" \
			"my files are untouched"
		check_truth
	done
}

@test "a child is traced after its parent has overwritten the environment" {
	build_as "gcc -O1" exact/awkward.c
	exact_in packed ./awkward title
}

@test "what is taken out of an emptied environment leaves the auxiliary vector in place" {
	build_as "gcc -O1" exact/awkward.c
	for option in "" --max-depth=50; do
		same "$(threadline record $option env -i ./awkward auxv)" "$(getconf PAGESIZE)"
	done
}

@test "fork and forkpty work with an allocator that has fork handlers" {
	build_as "gcc -O1" exact/awkward.c -DLOCKING_MALLOC
	exact_in packed ./awkward plain
	exact_in packed ./awkward terminal
}

@test "fork works while another thread is inside the dynamic loader" {
	build_as "gcc -O1" exact/awkward.c
	gcc -shared -x c -o empty.so /dev/null
	exact_in packed ./awkward loading ./empty.so
}

@test "C++ plugins of a C program keep their own run-times" {
	build_as "gcc -O1" exact/awkward.c
	compile exact/rethrow.cpp -shared -fPIC -fno-instrument-functions -static-libstdc++
	mv rethrow static.so
	compile exact/rethrow.cpp -shared -fPIC -fno-instrument-functions
	exact_in packed ./awkward plugins ./rethrow ./static.so
}

@test "a child after chroot, and a crash after setuid, lose nothing" {
	((EUID == 0)) || skip "needs root"
	build_as "gcc -O1" exact/awkward.c
	exact_in packed ./awkward chroot
	contains "$(<errors.txt)" "nothing lost"
	exact_in packed ./awkward setuid
	contains "$(<errors.txt)" "nothing lost"
}
