#!/usr/bin/env bats
# SPDX-License-Identifier: MIT
# A pattern means the same functions in every option, and one that means none is told at the start.

load helpers

setup_file() {
	cd "$BATS_FILE_TMPDIR" || return
	# With gcc, nothing brings the C++ library and its demangler along.
	gcc -g -finstrument-functions -fno-exceptions -o no-runtime "$PROGRAMS/tables.cpp"
	g++ -g -finstrument-functions -o shared-runtime "$PROGRAMS/tables.cpp" -Wl,--no-as-needed
	compile own-events.c -llttng-ust
}

setup() {
	enter_scratch
	ln -s "$BATS_FILE_TMPDIR"/* .
}

# found [ARG]...: the calls of each function, in order of name.
found() {
	threadline report --json --sort name "$@" | jq -r '[.functions[] | "\(.name)=\(.calls)"] | join(" ")'
}

@test "--only and --function take the same functions, with a demangler in the program or without" {
	local both='store::Table<int>::find(int)=1 store::Table<long>::find(long)=2' program pattern
	[[ $(ldd no-runtime) != *libstdc++* && $(ldd shared-runtime) == *libstdc++* ]]
	for program in shared-runtime no-runtime; do
		threadline record -o all "./$program"
		for pattern in store::Table::find 'store::Table<*>::find' '*::find(*)' '_ZN5store5Table*'; do
			run -0 threadline record --only "$pattern" "./$program"
			[[ $output != *match* ]]
			same "$(found)" "$both"
			same "$(found --function "$pattern" all)" "$both"
		done
	done
	threadline record --skip store::Table::find --skip label ./no-runtime
	same "$(found)" main=1
}

@test "--trigger-slow takes a name without its types" {
	threadline record --flight 1M --trigger-slow store::Table::find:1ms -o trace ./shared-runtime
	[[ -d trace.slow-1 ]]
}

@test "a pattern that matches nothing is told before the program starts, with the nearest names" {
	run -0 threadline record --only Table::find --skip lable --light --keep nothing_alike ./shared-runtime
	contains "${lines[0]}" "warning: --only 'Table::find' matches no function of ./shared-runtime"
	contains "${lines[0]}" "did you mean 'store::Table::find'?"
	contains "${lines[1]}" "did you mean 'label'?"
	[[ ${lines[2]} == *"--keep 'nothing_alike'"*libraries ]]
	same "${lines[3]}" started
	run -0 threadline run --only Table::find ./no-runtime
	contains "${lines[0]}" "did you mean 'store::Table::find'?"
}

@test "a library's functions count at the start, and a stripped program is named as the cause" {
	compile exact/library.c -fPIC -shared -DNAME=early
	# shellcheck disable=SC2016 # for the loader
	compile tables.cpp -Wl,--no-as-needed -L. -l:library -Wl,-rpath,'$ORIGIN'
	run -0 threadline record --skip early_work ./tables
	[[ $output != *match* ]]
	strip tables
	run -0 threadline record --skip label ./tables
	contains "${lines[0]}" "tables is stripped"
}

@test "behind a shell, a pattern is judged only at the end" {
	run -0 threadline record --only store::Table::find --skip nowhere sh -c ./shared-runtime
	same "${lines[0]}" started
	contains "$output" "--skip 'nowhere' matched no function"
	[[ $output != *Table* ]]
}

@test "the reading commands suggest names too" {
	threadline record ./shared-runtime
	for command in report graph "graph --callers" slowest replay; do
		# shellcheck disable=SC2086 # a command with its option
		threadline $command --function main --function Table::fnid 2>errors >/dev/null
		same "$(wc -l <errors)" 1
		contains "$(<errors)" "'Table::fnid'; did you mean 'store::Table::find'?"
	done
}

@test "-e with no such event is told at the start, with the nearest" {
	run -0 threadline record -e tracef,lttng_ust_tracef:event ./own-events
	contains "${lines[0]}" "warning: -e 'tracef' matches no tracepoint of ./own-events"
	contains "${lines[0]}" "did you mean 'lttng_ust_tracef:event'?"
	[[ $output != *"-e 'lttng"* ]]
}
