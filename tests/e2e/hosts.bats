#!/usr/bin/env bats
# SPDX-License-Identifier: MIT
# Programs that use the loader and libc in unusual ways, recorded in each of the three ways.
# shellcheck disable=SC2030,SC2031 # bats runs a test and its teardown in one shell

load helpers
load lttng
load exact
load recording

WAYS=(packed direct run)

setup() {
	enter_scratch
}

# trace_in WAY COMMAND...: into ./trace. Sets OUTPUT to the command's.
trace_in() {
	local way=$1 option=()
	shift
	echo "$way: $*"
	rm -rf trace
	if [[ $way == run ]]; then
		[[ ${LTTNG_HOME-} ]] || start_daemon
		start_session trace packed
		OUTPUT=$(LTTNG_UST_ALLOW_BLOCKING=1 threadline run "$@")
		finish_session
		return
	fi
	[[ $way == packed ]] || option=(--direct)
	OUTPUT=$(threadline record -o trace "${option[@]}" "$@" 2>closing)
}

# calls_are "NAME=CALLS..." [PATTERN]: of all functions whose names match, with no loss or warning.
calls_are() {
	threadline report --json --sort name trace >report.json 2>warnings
	same "$(jq -r --arg pattern "${2-}" \
		'[.functions[] | select(.name | test($pattern)) | "\(.name)=\(.calls)"] | join(" ")' \
		report.json)$(cat warnings)" "$1"
	holds '.complete != false and .lost_events == 0 and .lost_calls == 0' <report.json
}

# The same, of all but the functions of host.c.
plugin_calls_are() {
	calls_are "$1" '^(?!(main|take|load|load_from_memory|copy|call)$)'
}

# library NAME SOURCE [FLAG]...
library() {
	build_traceable "${COMPILER:-gcc}" "$1" -shared -fPIC -DLIBRARY -Wall -Wextra -Werror \
		"$PROGRAMS/hosts/$2" "${@:3}"
}

# is_named_in_warning LIBRARY CAUSE
is_named_in_warning() {
	threadline report --json trace >report.json 2>warnings
	contains "$(cat warnings)" "calls of $PWD/$1 are missing: it $2"
	holds '.lost_calls != 0' <report.json
	[[ ! -e closing ]] || contains "$(cat closing)" "an unknown number of calls lost"
}

@test "ifunc resolvers run before the library is ready: in a program, a library and a plugin" {
	local way
	compile hosts/resolvers.c
	library libresolvers.so resolvers.c -Wl,-z,now
	compile hosts/linked.c -L. -lresolvers "-Wl,-rpath,$PWD"
	compile hosts/host.c
	for way in "${WAYS[@]}"; do
		trace_in "$way" ./resolvers
		same "$OUTPUT" 7
		calls_are "main=1 plug_main=1 portable=1"
		trace_in "$way" ./linked
		same "$OUTPUT" 7
		calls_are "main=1 plug_main=1 portable=1"
		trace_in "$way" ./host open=./libresolvers.so call
		same "$OUTPUT" 7
		plugin_calls_are "plug_main=1 portable=1 probe=1 resolve=1"
	done
}

@test "target_clones functions have their names and lines, and patterns match them" {
	[[ $(uname -m) == x86_64 ]] || skip "the clones are for x86-64"
	local build line
	line=$(grep -n ' int sum(' "$PROGRAMS/hosts/clones.c" | cut -d: -f1)
	for build in "gcc -O2" "gcc -fno-pie -no-pie -fcf-protection -Wl,-z,ibtplt" "clang -O2"; do
		build_as "$build" hosts/linked.c "$PROGRAMS/hosts/clones.c"
		trace_in packed ./linked
		calls_are "main=1 plug_main=1 sum=5 twice=3"
		holds ".functions[] | select(.name == \"sum\") | .line == $line" <report.json
		trace_in packed --only twice ./linked
		calls_are "twice=3"
	done
	library libclones.so clones.c
	compile hosts/host.c
	trace_in direct --skip sum ./host open=./libclones.so unlink call
	plugin_calls_are "plug_main=1 twice=3"
}

@test "a plugin keeps its names when it is deleted, replaced, or loaded from memory" {
	local way id
	compile hosts/host.c
	for way in "${WAYS[@]}"; do
		for id in sha1 none; do
			for name in deleted old renamed overwritten pathless; do
				library $name.so plug.c -DINNER=in_$name -Wl,--build-id=$id
			done
			trace_in "$way" ./host open=./deleted.so unlink call \
				open=./old.so call rename=renamed.so close open=./old.so call close \
				overwrite=overwritten.so open=./old.so call memory=pathless.so fork call
			calls_are "in_deleted=1 in_old=1 in_overwritten=1 in_pathless=2 in_renamed=1" ^in
			same "$(jq -c '[.functions[] | select(.file and (.name | test("^in"))) | .name]' \
				report.json)" '["in_overwritten"]'
		done
	done
}

@test "a deleted plugin has its names after a kill, in a snapshot and after a late attach" {
	compile hosts/host.c
	library plug.so plug.c
	become_ordinary_user
	run -137 threadline record -o trace --flight 1M ./host memory=plug.so call die
	plugin_calls_are "inner=1 plug_main=1"

	background host "$THREADLINE" run ./host open=./plug.so unlink call await=attached call
	wait_until 60 grep -q 3 host.out
	# shellcheck disable=SC2034 # for attach_in_background
	SERVER=$JOB
	attach_in_background -o trace
	touch attached
	await_exit "$JOB" 0
	plugin_calls_are "inner=1 plug_main=1"
}

@test "the symbols of a large plugin are stored once, however often it is loaded" {
	compile hosts/host.c
	seq 3000 | sed 's/.*/.type padding_&,@function; padding_&: .byte 0/' >padding.s
	library plug.so plug.c padding.s -Wa,--noexecstack
	trace_in packed sh -c './host memory=plug.so call close memory=plug.so call fork call
		./host open=./plug.so unlink call'
	same "$(calls_of inner trace)" 5
	same "$(babeltrace2 trace | grep -o 't padding_[0-9]*' | wc -l)" 3000
}

@test "a plugin is traced under RTLD_DEEPBIND and in another link namespace" {
	local way
	compile hosts/host.c "-Wl,-rpath,$PWD"
	library deep.so plug.c -DINNER=in_deep -DCONSTRUCTOR
	library bare.so plug.c -DINNER=in_bare -nostartfiles
	library jump.so plug.c -DINNER=in_jump -DJUMP
	library apart.so plug.c -DINNER=in_apart -DNESTED='"./nested.so"'
	library nested.so plug.c -DINNER=in_nested -DCONSTRUCTOR
	library libsought.so plug.c -DINNER=in_sought
	for way in "${WAYS[@]}"; do
		trace_in "$way" ./host deep=./deep.so call deep-lazy=./bare.so call deep-lazy=./jump.so call \
			namespace=./apart.so call call close namespace-lazy=libsought.so call
		same "$(xargs <<<"$OUTPUT")" "3 3 3 3 3 3"
		calls_are "construct=3 in_apart=2 in_bare=1 in_deep=1 in_jump=1 in_nested=2 in_sought=1" \
			'^(in_|construct)'
	done
}

@test "a plugin whose calls cannot all be traced is named in a warning" {
	local way
	compile hosts/host.c "-Wl,-rpath,$PWD"
	library exported.so plug.c -DOWN_HOOKS='"default"'
	library hidden.so plug.c -DOWN_HOOKS='"hidden"'
	library early.so plug.c -DCONSTRUCTOR
	library libplug.so plug.c -Wl,--default-symver,-soname,libplug.so
	for way in run packed direct; do
		trace_in $way ./host deep=./exported.so call open=./hidden.so call \
			namespace=./early.so call namespace=libplug.so call-versioned
		same "$(xargs <<<"$OUTPUT")" "3 3 3 3"
		is_named_in_warning exported.so "calls other -finstrument-functions hooks"
		is_named_in_warning hidden.so "calls other -finstrument-functions hooks"
		is_named_in_warning early.so "is in another link namespace, where its constructors ran"
		is_named_in_warning libplug.so "is in another link namespace, and may have run"
	done
}

# ticks_are_exact YEAR: the program's own clock is as it wished, and the trace's is true.
ticks_are_exact() {
	same "$OUTPUT" "$1"
	calls_are "nap=1 tick=3000" '^(nap|tick)$'
	holds '.functions[] | select(.name == "nap") | .total_ns >= 5e7 and .total_ns < 6e10' <report.json
}

@test "a clock that the program replaces, or libfaketime, is not the trace's" {
	local way
	compile hosts/ticks.c -DSHIFTED=86400 -rdynamic
	for way in "${WAYS[@]}"; do
		trace_in "$way" ./ticks
		ticks_are_exact 1970
		calls_are "clock_gettime=1" clock
	done

	command -v faketime >/dev/null || skip "needs faketime"
	compile hosts/ticks.c
	for way in "${WAYS[@]}"; do
		trace_in "$way" faketime -f '2001-01-01 00:00:00' ./ticks
		ticks_are_exact 2001
	done
	rm -r trace
	OUTPUT=$(timeout 60 faketime -f '2001-01-01 00:00:00' "$THREADLINE" record -o trace ./ticks)
	ticks_are_exact 2001
}

libc_imports() {
	nm -Du "$@" | sed -n 's/.* \([a-z][a-z0-9_]*\)@GLIBC.*/\1/p' | sort -u
}

# loaded_with_library PATTERN
loaded_with_library() {
	ldd "$LIBRARY" | awk "/$1/ { print \$3 }"
}

@test "a program may replace every function of libc's that the libraries call and it does not" {
	local way libraries others=(untouched)
	mapfile -t libraries < <(loaded_with_library liblttng-ust)
	build_traceable gcc untouched "$PROGRAMS/hosts/ticks.c"
	for way in "${WAYS[@]}"; do
		# lttng-ust brings libnuma, whose constructor runs before anything of ours can.
		[[ $way == packed ]] || mapfile -t -O 1 others < <(loaded_with_library libnuma)
		# An allocator is for all to use.
		libc_imports "$LIBRARY" "${LIBRARY%.so}-waits.so" "${libraries[@]}" |
			grep -vxE '(m|c|re)alloc|free|posix_memalign|environ|std(err|out)' |
			grep -vxFf <(libc_imports "${others[@]}") |
			sed 's/.*/void &(void) { __builtin_trap(); }/' >replaced.c
		(($(wc -l <replaced.c) > 100))
		compile hosts/ticks.c replaced.c -rdynamic -fno-builtin
		trace_in "$way" ./ticks
		ticks_are_exact "$(date -u +%Y)"
	done
}

@test "threads from a pthread_create that dlsym found have their creator, and none is a root" {
	local way
	library libruntime.so creators.c
	compile hosts/creators.c -L. -lruntime "-Wl,-rpath,$PWD"
	for way in "${WAYS[@]}"; do
		trace_in "$way" ./creators
		same "$(creators trace)" \
			"creators>c11 creators>handle creators>next creators>pthread creators>version"
		threadline tree trace >tree.txt
		same "$(grep -E '^[a-z]' tree.txt | cut -d' ' -f1)" creators
		contains "$(grep timer tree.txt)" "(creator unknown)"
	done
}

@test "a plugin's thread stays in its process, and its keys are its own" {
	local way
	compile hosts/host.c
	library plug.so plug.c -DTHREAD
	for way in "${WAYS[@]}"; do
		trace_in "$way" ./host deep=./plug.so call namespace=./plug.so call
		same "$(xargs <<<"$OUTPUT")" "3 3"
		plugin_calls_are "inner=2 plug_main=2 work=2"
		same "$(creators trace)" "host>host"
		same "$(threadline tree trace | grep -c '^host')" 1
	done
}
