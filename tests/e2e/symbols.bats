# SPDX-License-Identifier: MIT
# Where names, files and lines come from.

load helpers

setup() {
	enter_scratch
}

names() {
	threadline report --json --sort name "$@" | jq -r '[.functions[].name] | join("; ")'
}

# The place of tiny() in a report, and in the source.
reported_place() {
	threadline report --json --function tiny "$@" | jq -r '.functions[] | "\(.file):\(.line)"'
}

true_place() {
	echo "$PROGRAMS/tiny-calls.c:$(grep -n 'void tiny(' "$PROGRAMS/tiny-calls.c" | cut -d: -f1)"
}

# As a plain LTTng session leaves it.
record_without_symbols() {
	threadline record -o trace ./tiny-calls 4
	rm trace/.threadline-symbols
}

ALL="batch; main; slow; tiny"

@test "C++ and Rust names are demangled" {
	compile mangled.cpp
	threadline record -o trace ./mangled
	same "$(names trace)" "int shapes::twice<int>(int); main; oven::cool; oven::heat; scale(int); scale(int, int); shapes::Circle::area(int) const"
	same "$(names --function scale --function shapes::twice trace)" \
		"int shapes::twice<int>(int); scale(int); scale(int, int)"
}

@test "report --advise leaves out all instances of a template with one pattern" {
	# With no C++ runtime to demangle for the library, the advice has to name symbols.
	compile mangled.cpp -static-libstdc++
	threadline record -o trace ./mangled often
	same "$(threadline report --advise --json trace | jq -r '.advice.skip[]')" \
		"$(nm mangled | awk '/twice/ { print $3 }')"

	compile mangled.cpp -Wl,--no-as-needed
	threadline record -o trace ./mangled often
	threadline report --advise --json trace | jq .advice >advice.json
	same "$(jq -c '[.skip, .calls]' advice.json)" '[["shapes::twice<*>"],4001]'
	same "$(names --function "$(jq -r '.skip[0]' advice.json)" trace)" \
		"int shapes::twice<int>(int); long shapes::twice<long>(long)"
	threadline record -o skipped --skip "$(jq -r '.skip[0]' advice.json)" ./mangled often
	compile mangled.cpp "$(jq -r '.gcc_flags[0]' advice.json)"
	threadline record -o rebuilt ./mangled often
	same "$(threadline report --json skipped | jq '[.functions[].calls] | add')" 6
	same "$(names rebuilt)" "$(names skipped)"
}

@test "static functions have their file and line, however they were built" {
	local build
	for build in "gcc -O2 -no-pie" "gcc -O2 -flto" "gcc -gdwarf-4 -gz" "gcc -gsplit-dwarf" "clang -O2"; do
		echo "$build"
		# shellcheck disable=SC2086 # the flags are separate words
		COMPILER=${build%% *} compile tiny-calls.c ${build#* }
		threadline record -o trace ./tiny-calls 4
		same "$(reported_place trace)" "$(true_place)"
	done
}

@test "a recording keeps its names after a rebuild and a move, wherever the reading starts" {
	compile tiny-calls.c -Wl,--build-id=none
	threadline record -o trace ./tiny-calls 4
	compile tiny-calls.c -O2 -Wl,--build-id=none
	mkdir -p elsewhere/deeper
	mv trace elsewhere/deeper/moved
	same "$(names elsewhere/deeper/moved 2>&1)" "$ALL"
	same "$(reported_place elsewhere)" "$(true_place)"
	same "$(names "$(dirname "$(find elsewhere -name metadata | grep /ust/)")")" "$ALL"
	babeltrace2 elsewhere >/dev/null
}

@test "another build is refused, and --sysroot finds the right one" {
	compile tiny-calls.c
	record_without_symbols
	mkdir -p "root$PWD" flat
	cp tiny-calls flat
	mv tiny-calls "root$PWD"
	run -0 threadline report trace
	contains "$output" "tiny-calls is missing"
	compile tiny-calls.c -O1
	run -0 threadline report trace
	contains "$output" "tiny-calls is not the build that was traced"
	same "$(grep -c ' tiny-calls+0x' <<<"$output")" 4
	same "$(names --sysroot root trace 2>&1)" "$ALL"
	same "$(names --sysroot flat trace 2>&1)" "$ALL"
}

@test "separate debug files are found by link and by build id" {
	compile tiny-calls.c
	objcopy --only-keep-debug tiny-calls kept.debug
	objcopy --strip-all --add-gnu-debuglink=kept.debug tiny-calls
	record_without_symbols
	same "$(reported_place trace)" "$(true_place)"

	local id
	id=$(readelf -n tiny-calls | awk '/Build ID/ { print $3 }')
	mkdir -p "root/usr/lib/debug/.build-id/${id:0:2}"
	mv kept.debug "root/usr/lib/debug/.build-id/${id:0:2}/${id:2}.debug"
	run -0 threadline report trace
	contains "$output" "tiny-calls is stripped"
	rm tiny-calls
	same "$(reported_place --sysroot root trace)" "$(true_place)"
}

@test "without a build id, a linked debug file must have the right checksum" {
	compile tiny-calls.c -Wl,--build-id=none
	objcopy --only-keep-debug tiny-calls kept.debug
	objcopy --strip-all --add-gnu-debuglink=kept.debug tiny-calls
	record_without_symbols
	same "$(names trace)" "$ALL"
	echo >>kept.debug
	contains "$(names trace)" "tiny-calls+0x"
}

@test "--symbols takes nm's forms and perf maps" {
	compile tiny-calls.c
	record_without_symbols
	mv tiny-calls copy
	local flags
	for flags in -n -S -P -l; do
		nm "$flags" copy >list
		same "$(names --symbols list trace 2>&1)" "$ALL"
	done

	compile tiny-calls.c -no-pie
	record_without_symbols
	nm -S tiny-calls | awk 'NF == 4 { print $1, $2, $4 }' >perf.map
	mv tiny-calls copy
	same "$(names --symbols perf.map trace 2>&1)" "$ALL"
	run -1 threadline report --symbols copy trace
	contains "$output" "copy is not text"
}

@test "damaged saved symbols are told, and the binary fills in" {
	compile tiny-calls.c
	threadline record -o trace ./tiny-calls 4
	truncate -s 60 trace/.threadline-symbols
	run -0 names trace
	contains "$output" "is cut short"
	contains "$output" "$ALL"
}
