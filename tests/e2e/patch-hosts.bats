#!/usr/bin/env bats
# SPDX-License-Identifier: MIT
# --libcalls, and --patch through libraries, children, sessions and confinement.

load helpers
load exact
load patch
load lttng
load recording

setup() {
	needs_x86_64
	enter_scratch
}

@test "library calls are counted however they are bound, and the loader is none the wiser" {
	for build in "gcc -O2 -Wl,-z,lazy" "gcc -O2 -Wl,-z,now -fcf-protection -Wl,-z,ibtplt" \
		"gcc -O2 -fno-plt" "clang -O2 -fno-pie -no-pie"; do
		build_host "$build"
		as_untraced --libcalls -- ./host
		same "$(counts strtod plugin_work plugin_next longjmp waitpid)" "100 100 1 1 2"
		same "$(counts dlopen dlsym _setjmp vfork main)" "0 0 0 0 0"
	done
	contains "$(./host)" $'equal pointers: 1 1\nnext: 1\nplugin: 72\nplugin: 72\nchildren: 0 -1'
	contains "$(threadline doctor --libcalls ./host)" "dlopen: it looks at its caller's address"
	as_untraced --libcalls --skip 'str*' -- ./host
	same "$(counts strtod plugin_work)" "0 100"
}

@test "libraries are patched before their constructors, each time that they are loaded" {
	build_host "gcc -O2 -fno-plt"
	as_untraced --patch '*' --patch 'plugin_*@libloaded' -- ./host
	same "$(counts plugin_start plugin_work plugin_inner open_directly open_by_pointer)" "2 4 10 1 1"
	as_untraced --patch '*@*' --libcalls -- ./host
	same "$(counts plugin_start plugin_work plugin_inner strtod)" "3 104 211 100"
	compile patch/plugin.c -O2 -shared -fPIC -Wl,-Bsymbolic
	mv plugin plugins/liblinked.so
	as_untraced --libcalls -- ./host
	same "$(counts plugin_work)" 100
}

@test "children and exec are reached, with an emptied environment too, and for an ordinary user" {
	build_plain "gcc -O2" shapes patch/shapes.c
	as_untraced --patch tail_first --light -- sh -c './shapes; ./shapes & wait; exec env -i ./shapes'
	same "$(counts tail_first)" 9000
	become_ordinary_user
	as_untraced --patch tail_first -- ./shapes
	same "$(counts tail_first)" 3000
}

@test "under run, a plain session gets stock events, and a late look finds the stacks" {
	build_plain "gcc -O2" shapes patch/shapes.c
	start_daemon
	start_session plain direct
	run threadline run --patch 'tail_*' ./shapes
	same "$output" "$(./shapes)"
	finish_session
	babeltrace2 plain >events.txt
	# 3,000 rounds: tail_last is called by half of tail_middle's, by a pointer, and by one case of 7.
	same "$(grep -c 'lttng_ust_cyg_profile:func_exit' events.txt)" $((3000 + 3000 + 1500 + 3000 + 429))
	same "$(grep -c "func_entry.* addr = 0x[0-9A-F]*$(nm shapes | sed -n 's/.*\(...\) T tail_first/\U\1/p')," events.txt)" 3000
	build_plain "gcc -O2 -fno-inline" server server.c
	start_server server run --patch '*' ./server
	threadline stacks --json --pid "$SERVER" |
		holds 'any(.threads[]; .name == "idle" and .frames[-1].function == "wait_for_work")'
}

@test "Debian's bash and python3 run a workload as they do untraced" {
	# shellcheck disable=SC2016 # for that shell
	as_untraced --patch '*' --libcalls -- bash -c '
		fib() { (($1 < 2)) && r=$1 && return; fib $(($1 - 1)); local a=$r; fib $(($1 - 2)); r=$((a + r)); }
		trap "echo signal" USR1; kill -USR1 $$; fib 10; echo "$(echo $r | tr 5 6)"; (eval ": $((r))/0"); exit 3'
	contains "$(<errors.txt)" "nothing lost"
	# Each of the 177 calls of fib returns from one context.
	same "$(counts push_context pop_context)" "177 177"
	as_untraced --patch '*@*' --libcalls --light -- /usr/bin/python3 -c '
import json, threading, zlib
def work(): print(zlib.crc32(zlib.compress(json.dumps(list(range(9999))).encode())))
for _ in range(5): thread = threading.Thread(target=work); thread.start(); thread.join()'
	same "$(counts Py_BytesMain pthread_create deflateEnd)" "1 5 5"
}

@test "where code may not change, nothing runs; a program that confines itself lives" {
	build_plain gcc confined patch/confined.c
	build_host "gcc -O2"
	run ./confined filter plugins/libloaded.so
	((status != 77)) || skip "needs seccomp"
	run -0 threadline record --patch '*@libloaded' ./confined filter plugins/libloaded.so
	contains "$output" "libloaded.so: the process has a seccomp filter"
	./confined deny true || skip "needs PR_SET_MDWE, of Linux 6.3"
	run -125 ./confined deny "$THREADLINE" record --libcalls touch ran
	contains "$output" "forbids a process to change its code"
	[[ ! -e ran ]]
	as_untraced --patch 'open_*' -- ./confined deny ./host
	contains "$(<errors.txt)" "host: the system does not let this process change its code"
}

@test "threads that load and unload plugins side by side have every one patched and filtered" {
	build_plain gcc reloads patch/reloads.c
	for name in a b c; do
		build_plain "gcc -O2" "lib$name.so" patch/plugin.c -shared -fPIC -Wl,-Bsymbolic
	done
	as_untraced --patch 'plugin_*@lib[abc].so' --skip plugin_inner -- ./reloads ./lib{a,b,c}.so
	same "$(counts plugin_start plugin_work plugin_inner)" "180 180 0"
}

@test "exceptions pass with LLVM's libunwind, and a process that throws with Savannah's is left alone" {
	build_plain "g++ -O2" unwinders patch/unwinders.cpp -Wl,--no-as-needed -l:libunwind.so.8
	as_untraced --patch '*' -- ./unwinders
	# Some distributions build it without that part.
	if nm -D "$(gcc -print-file-name=libunwind.so.8)" | grep -q _Unwind_RaiseException; then
		contains "$(<errors.txt)" "unwinders: the process throws exceptions with libunwind.so.8"
	else
		same "$(counts pass_on descend)" "1 4"
	fi
	LD_PRELOAD=libgcc_s.so.1 as_untraced --patch '*@*' -- ./unwinders
	same "$(counts pass_on descend)" "1 4"
	[[ $(gcc -print-file-name=libunwind.so.1) == /* ]] || skip "needs LLVM's libunwind"
	build_plain "g++ -O2" unwinders patch/unwinders.cpp -Wl,--no-as-needed -l:libunwind.so.1
	as_untraced --patch '*@*' -- ./unwinders
	same "$(counts pass_on descend)" "1 4"
}

@test "a plugin that a thread loads while the program still starts is patched once" {
	build_plain "gcc -O2" libearly.so patch/plugin.c -shared -fPIC -Wl,-Bsymbolic
	build_plain gcc libloader.so patch/early-loader.c -shared -fPIC
	build_plain gcc reloads patch/reloads.c -Wl,--no-as-needed ./libloader.so
	# The first call of a library starts the recording, so the thread's come after that.
	as_untraced --patch start@libloader --patch 'plugin_*@libearly' -- ./reloads
	same "$(counts plugin_start plugin_work plugin_inner)" "1 1 3"
	[[ $(<errors.txt) != *warning* ]]
}
