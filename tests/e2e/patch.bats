#!/usr/bin/env bats
# SPDX-License-Identifier: MIT
# --patch counts exactly, leaves alone what it must, and changes nothing that a program computes.

load helpers
load exact
load patch

setup() {
	needs_x86_64
	enter_scratch
}

SHAPE_BUILDS=(
	"gcc -O0 -fcf-protection"
	"gcc -O2"
	"gcc -O2 -fno-pie -no-pie -fcf-protection"
	"gcc -Os -fpatchable-function-entry=5"
	"clang -O0 -fno-pie -no-pie"
	"clang -O2 -fcf-protection -fpatchable-function-entry=7,2"
	"clang -Os"
)

@test "optimised code of every shape computes the same, and has callgrind's counts" {
	for build in "${SHAPE_BUILDS[@]}"; do
		build_plain "$build" shapes patch/shapes.c
		cp shapes before
		callgrind_counts ./shapes >expected.txt
		as_untraced --patch '*' -- ./shapes
		traced_counts >traced.txt
		# Callgrind also lists start code, shows libgcc another processor, and takes a jump back
		# from a cold part for a call.
		diff <(grep -vE '^(0x|_|\(|frame_dummy|(de)?register_tm|.*cpu|get_|with_cold_part)' expected.txt) \
			<(grep -vE '^(_|.*cpu|get_|with_cold_part)' traced.txt)
		same "$(counts with_cold_part rarely)" "3000 60"
		cmp shapes before
	done
}

@test "so it does in the direct encoding, under --light and under the filters" {
	build_plain "gcc -O2" shapes patch/shapes.c
	callgrind_counts ./shapes >expected.txt
	for option in --direct --light; do
		as_untraced --patch '*' $option -- ./shapes
		contains "$(<expected.txt)" "frugal $(counts frugal)"$'\n'
		same "$(counts tail_first tail_middle vector)" "3000 3000 $(grep -c -m1 avx /proc/cpuinfo | sed 's/1/3000/')"
	done
	threadline report --json | holds '.functions[] | select(.name == "frugal") |
		.muted and .timed_calls < .calls / 2'
	as_untraced --patch '*' --only tail_first --skip tail_middle -- ./shapes
	same "$(traced_counts | xargs)" "frugal 3000 tail_first 3000 tail_last 1500"
	as_untraced --patch '*' --max-depth 2 -- ./shapes
	same "$(counts tail_first tail_middle)" "3000 0"
	as_untraced --patch '*' --min-duration 1s -- ./shapes
	threadline report --json | holds '[.functions[].calls] | add // 0 | . < 100'
}

@test "tail calls nest as in the source, and an endless chain stays shallow" {
	build_plain "gcc -O2" shapes patch/shapes.c
	objdump -d shapes | grep -A3 '<tail_first>:' | grep -q 'jmp .*<tail_middle>'
	as_untraced --patch 'tail_*' --patch 'is_*' --patch main -- ./shapes
	threadline export --format folded -o - | grep -q 'main;tail_first;tail_middle;tail_last '
	threadline replay --json >replay.json
	holds -s 'map(.end) | unique == ["return"]' <replay.json
	holds -s 'map(select(.function | startswith("is_")) | .depth) | length == 1002 and max == 32' <replay.json
}

@test "hard entries are moved, and unsafe ones are left alone with their reasons" {
	for build in gcc "gcc -no-pie"; do
		build_plain "$build" entries patch/entries.S
		./entries
		for option in "" --direct --light; do
			as_untraced --patch '*' $option -- ./entries
			same "$(traced_counts | grep -c '^moved_.* 10$')" "$(nm entries | grep -c ' moved_')"
			same "$(traced_counts | grep -v ^moved_ | xargs)" "helper 40 main 1"
		done
		contains "$(<errors.txt)" "12 left alone"
	done
	threadline doctor --patch '*' ./entries >doctor.txt
	diff <(sed -nE 's/^note +left alone +(\w+) \(.*\)/\1/p' doctor.txt) - <<-EOF
		sees_return_address: it reads its own return address
		sees_it_undescribed: it reads its own return address
		too_short: it is too short
		loops_inside: a branch leads into its first five bytes
		loops_to_start: a loop goes back to its first instruction
		entered_by_neighbour: a branch leads into its first five bytes
		entered_from_afar: a branch leads into its first five bytes
		entered_by_pointer: a table of jumps may lead into its first five bytes
		entered_by_case: a table of jumps may lead into its first five bytes
		returned_into: a call returns into its first five bytes
		pinned: it begins with an instruction that cannot be moved
		holds_data: some of its bytes are no instructions
	EOF
}

@test "a function that is both instrumented and patched counts once" {
	compile patch/shapes.c -O2 -finstrument-functions-exclude-function-list=frugal
	as_untraced --patch '*' --libcalls -- ./shapes
	same "$(counts tail_first tail_middle jump_table main qsort)" "3000 3000 3000 1 1"
	contains "$(callgrind_counts ./shapes)" "frugal $(counts frugal)"$'\n'
}

@test "names come from a separate debug file, or else from the dynamic symbols" {
	build_plain "gcc -O2 -g" shapes patch/shapes.c -rdynamic
	objcopy --only-keep-debug shapes shapes.debug
	objcopy --strip-all --add-gnu-debuglink=shapes.debug shapes
	as_untraced --patch 'fru*' --patch 'tail_*' --skip tail_last --only tail_first -- ./shapes
	same "$(traced_counts | xargs)" "frugal 3000 tail_first 3000 tail_middle 3000"
	rm shapes.debug
	as_untraced --patch frugal --patch tail_first -- ./shapes
	same "$(traced_counts | xargs)" "tail_first 3000"
	contains "$(<errors.txt)" "it is stripped"
}

@test "exceptions pass with a static run-time, and with the patterns of --only" {
	for build in "g++ -O2 -static-libgcc -static-libstdc++" "clang++ -Os"; do
		build_plain "$build" exceptions exact/exceptions.cpp -DPATCHED -fno-inline
		as_untraced --patch '*' --libcalls -- ./exceptions
		check_truth
	done
	build_plain "g++ -O2 -fno-inline" tables tables.cpp
	as_untraced --patch store::Table::find -- ./tables
	threadline report --json | holds '[.functions[].calls] | sort == [1, 2]'
}

@test "a program with a sanitizer linked in is left alone, and says so" {
	build_plain "clang -O2" shapes patch/shapes.c -fsanitize=address
	as_untraced --patch '*' -- ./shapes
	contains "$(<errors.txt)" "shapes: a sanitizer's run-time is linked into it"
}

@test "bad patterns are refused or warned of, before the program runs" {
	build_plain "gcc -O2" shapes patch/shapes.c
	for pattern in "" @libz 'a@' 'a;b'; do
		run -2 threadline record --patch "$pattern" ./shapes
		contains "$output" "needs GLOB or GLOB@MODULE"
	done
	run -2 threadline record --patch main --pid $$
	contains "$output" "threadline run"
	run threadline run --patch jump_tabel ./shapes
	contains "${lines[0]}" "did you mean 'jump_table'"
	run threadline record --patch 'qsort@libc' --patch 'x@libnone' ./shapes
	contains "$output" "--libcalls traces the calls into it"
	contains "$output" "--patch 'x@libnone' matched no function"
	run threadline record --patch qsort ./shapes
	contains "$output" "among the executable's symbols; add @LIBRARY"
}
