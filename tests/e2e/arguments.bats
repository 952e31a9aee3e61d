#!/usr/bin/env bats
# SPDX-License-Identifier: MIT
# --args, on programs whose values are known.

load helpers
load lttng

setup() {
	[[ $(uname -m) == x86_64 ]] || skip "--args works on x86-64 only"
	enter_scratch
}

teardown() {
	stop_daemon
	leave_ordinary_user
}

# build SOURCE [FLAG]...: not instrumented, unless a flag says so.
build() {
	local compiler=${COMPILER:-gcc} name=${1%.*}
	[[ $1 != *.cpp ]] || compiler=${compiler/gcc/g}++
	"$compiler" -O2 -g -pthread -o "$name" "$PROGRAMS/$1" "${@:2}"
}

# The lines of replay, without their times.
calls() {
	threadline replay "$@" | sed -n 's/^ *[0-9]*\.[0-9]\{9\} .\{11\}  //p'
}

# all_hold FILTER [TRACE]: of the array of all calls.
all_hold() {
	threadline replay --json "${@:2}" | holds --slurp "$1"
}

DOUBLED='map(select(.function == "twice" and .end == "return" and (.inherited | not)))
	| all(.result == 2 * .args[0].value)'

# is_right COMPILER FLAG EXTERN STATIC: see random-arguments.py.
is_right() {
	local script=$ROOT/tests/e2e/random-arguments.py
	"$script" write 1 60 >random.c
	"$1" "$2" -g -w -Wno-psabi -o random random.c
	threadline record --args 'f[0-9]*' ./random
	threadline replay --json | "$script" check 1 60 "$3" "$4"
}

@test "gcc: random parameters of every kind are right, and those of clones never wrong" {
	is_right gcc -O0 1 1
	is_right gcc -O2 1 0.3
	nm random | grep -q '\.constprop\.'
}

@test "clang: the same, though it changes functions under their old names" {
	is_right clang -O0 0.85 0.85
	# Later releases describe fewer parameters of static functions: a tenth, with clang 19.
	is_right clang -O2 0.7 0.05
}

@test "functions with the same code have their own types, with -flto too" {
	cat >twins.c <<-'END'
		static int one(int a) { return a * 1000 + 7; }
		static int other(int b) { return b * 1000 + 7; }
		int (*volatile both[])(int) = { one, other };
		int main(void) { return both[0](1) + both[1](2) != 3014; }
	END
	for flag in -fno-lto -flto; do
		gcc -O2 -g $flag -o twins twins.c
		threadline record --args one --args other ./twins
		same "$(calls)" $'one(a = 1) = 1007\nother(b = 2) = 2007'
	done
}

@test "C++: this, hidden pointers and classes by value shift nothing" {
	for COMPILER in gcc clang; do
		for level in -O0 -O2; do
			build methods.cpp -std=c++17 $level
			threadline record --args 'shop::*' ./methods
			all_hold '[.[].args[] | select(.name == "last") | .value] | length >= 16 and all(. == 7)'
			output=$(calls | sed 's/0x[0-9a-f]*/ADDRESS/g')
			contains "$output" 'shop::Till::add(this = ADDRESS, size = small, last = 7) = 6'
			contains "$output" 'shop::Till::name(this = ADDRESS, last = 7) = ?'
			contains "$output" 'shop::Till::operator==(this = ADDRESS, last = 7) = true'
			contains "$output" 'shop::after<shop::Holder>(value = ?, last = 7) = 7'
			# That of a std::string has a name that is too long.
			contains "$output" 'shop::after(value = ?, last = 7) = 7'
			contains "$output" 'shop::throws(last = 7)  (unwound)'
			all_hold 'map(select(.function | test("pack")) | [.args[].value, .result]) == [[7, 8, 15]]'
		done
	done
	threadline record --args 'shop::Till::operator==' ./methods
	all_hold 'map(.result) == [true]'
}

@test "strings are cut, stay text, and a wild one neither faults nor changes errno" {
	build arguments.c
	become_ordinary_user
	threadline record --args echo --args many ./arguments strings
	x128=$(printf 'x%.0s' {1..128})
	same "$(calls --function echo | sed 's/^echo(text = \(.*\)) = \1$/\1/')" 'NULL
0x1 (unreadable)
0xffffffffffffffff (unreadable)
"a\"b\\c\n\x1b[31m</script>"
"\xff\xfe café"
"across"
"xxxx"...
"end"
"'"$x128"'"...
"'"$x128"'"'
	all_hold '.[0].args == [{name: "text", value: null}] and (.[0] | has("result") and .result == null)'
	all_hold '.[3].result == "a\"b\\c\n\u001b[31m</script>" and .[4].result_text == "\"\\xff\\xfe café\""'
	all_hold '.[8] | .args[9].value == 7 and (.args[:9] | all(.text | test("^\"x*\"...$"))) and (has("result") | not)'
}

@test "a string whose page another thread takes away is whole or unreadable" {
	build arguments.c
	threadline record --args echo ./arguments race 20000
	all_hold 'length == 20000 and all(.args[0] | .value == "here" or (.text | test("unreadable")))'
}

@test "a child's and a last thread's strings are their own" {
	build arguments.c
	threadline record --args echo ./arguments family
	all_hold 'map(.args[0].value) | sort == ["child", "last thread", "parent"]'
}

@test "a program that confines itself lives, and its strings are then addresses" {
	build arguments.c
	address=$(threadline record --args echo ./arguments confined)
	all_hold "map(.args[0].value) == [\"before\", \"$address\"]"
}

NUMBERS='halve(x = nan) = nan
halve(x = -inf) = -inf
halve(x = -0.0) = -0.0
halve(x = 0.2) = 0.1
invert(bits = 0) = 18446744073709551615
by_tail_call(n = -3) = -4
  twice(n = -2) = -4
never_returns(code = 9)  (unwound)'
NUMERIC=(--args halve --args invert --args by_tail_call --args twice --args never_returns)

@test "extreme numbers, tail calls and jumps, in every output and without the binary" {
	build arguments.c -Os
	threadline record "${NUMERIC[@]}" ./arguments numbers
	rm arguments
	same "$(calls | sort)" "$(sort <<<"$NUMBERS")"
	contains "$(threadline replay --json)" '"result":18446744073709551615}'
	contains "$(threadline slowest --function invert)" 'invert(bits = 0) = 18446744073709551615'
	threadline slowest --json --function twice | holds '.calls | map([.args, .result]) == [[[{name: "n", value: -2}], -4]]'
	threadline export --format chrome -o - | holds '[.traceEvents[] | select(.ph == "X") | .args]
		| contains([{x: "nan", result: "nan"}, {bits: 0, result: "18446744073709551615"}, {n: -2, result: -4}])'
	threadline export --format chrome --no-args -o - |
		holds '[.traceEvents[] | select(.ph == "X") | has("args")] | length == 8 and (any | not)'
}

@test "a tail call joins a function that has values to one that has none" {
	build arguments.c
	threadline record --patch twice --args by_tail_call ./arguments numbers
	same "$(calls)" $'by_tail_call(n = -3) = -4\n  twice'
	threadline record --patch by_tail_call --args twice ./arguments numbers
	same "$(calls)" $'by_tail_call\n  twice(n = -2) = -4'
}

@test "both encodings have the values, under record and in plain sessions" {
	build arguments.c
	threadline record --direct "${NUMERIC[@]}" ./arguments numbers
	same "$(calls | sort)" "$(sort <<<"$NUMBERS")"
	start_daemon
	for encoding in packed direct; do
		start_session $encoding $encoding
		LTTNG_UST_ALLOW_BLOCKING=1 threadline run "${NUMERIC[@]}" ./arguments numbers
		finish_session
		same "$(calls $encoding | sort)" "$(sort <<<"$NUMBERS")"
	done
	same "$(babeltrace2 direct | grep -c threadline:values)" 15
}

@test "direct events that LTTng discards never leave a call with another's values" {
	build arguments.c
	start_daemon
	start_session trace direct --subbuf-size=64K --num-subbuf=2 --read-timer=20000
	threadline run --args twice ./arguments loop 100000
	finish_session
	threadline report --json trace | holds '.lost_events > 0'
	# The values are an event of their own, which may be the only one of a call to be discarded.
	all_hold "map(select(.args[0] and .result)) | length > 0 and ($DOUBLED)" trace
}

@test "a signal handler's calls have their own values, wherever it lands" {
	build arguments.c
	start_daemon
	# Signals use up a finite timeout.
	start_session direct direct --blocking-timeout=inf
	LTTNG_UST_ALLOW_BLOCKING=1 threadline run --args twice ./arguments interrupted 10000 >direct.out
	finish_session
	threadline record -o packed --args twice --patch plain ./arguments interrupted 20000 >packed.out
	for trace in direct packed; do
		all_hold "(map(select(.args[0].value == -14)) | length) == $(<$trace.out) and ($DOUBLED) and
			([.[].args[0].value // empty | select(. >= 0)] | . == [range(length)] and length >= 10000)" $trace
	done
}

@test "an instrumented function counts once, and keeps its callees" {
	for COMPILER in gcc clang; do
		for level in -O0 -O2; do
			build arguments.c -finstrument-functions $level
			threadline record --args outer ./arguments outer 1
			same "$(calls | LC_ALL=C sort)" '    inlined
    plain
  inlined
  outer(n = 0) = 0
  plain
outer(n = 1) = 2'
		done
		# Without the macro, clang 14 cannot link the strings of libstdc++ that it instruments.
		build methods.cpp -std=c++17 -finstrument-functions -D_GLIBCXX_ASSERTIONS
		threadline record --only shop::catches ./methods
		threadline replay --json | jq -c '[.depth, .function, .end]' >expected
		threadline record --only shop::catches --args shop::catches --args shop::throws ./methods
		same "$(threadline replay --json | jq -c '[.depth, .function, .end]')" "$(<expected)"
		all_hold '.[0].result == 7'
	done
}

@test "past the depth limit, an instrumented function's call is lost once" {
	compile exact/deep.c -O2
	run -0 threadline record --args recurse ./deep 1049575
	contains "$output" " 1,000 calls lost"
}

@test "--light never mutes a function with --args" {
	for flag in -finstrument-functions -O2; do
		build arguments.c $flag
		threadline record --light --patch plain --args twice ./arguments loop 20000
		threadline report --json | holds '.functions | map([.name, .calls, .timed_calls == 20000]) | sort ==
			[["plain", 20000, false], ["twice", 20000, true]]'
		all_hold "map(select(.result)) | length == 20000 and ($DOUBLED)"
	done
}

@test "filters and selections keep the values of the calls that they keep" {
	build arguments.c
	threadline record --min-duration 1ms --args nest ./arguments slow 400
	all_hold 'all(.args[0].value == 10 - .depth and .result == 11 - .depth) and
		(map(select(.args[2].value > 0) | .args[1].value) == [range(2200) | "round \(. / 11 | floor)"])'
	threadline record --max-depth 2 --args outer --args plain ./arguments outer 2
	same "$(calls | LC_ALL=C sort)" $'  outer(n = 1) = 2\n  plain(n = 2) = 2\nouter(n = 2) = 6'
	same "$(calls --function plain)" 'plain(n = 2) = 2'
	since=$(threadline replay --json --function plain | jq .start_ns)
	contains "$(calls --since "${since}ns")" 'outer(n = 2) = 6  (inherited)'
	threadline record --skip outer --args outer --args plain ./arguments outer 0
	same "$(calls)" 'plain(n = 0) = 0'
}

@test "a flight recording has the values of its last calls" {
	build arguments.c
	threadline record --flight 256K --trigger-slow nest:1ms --args nest ./arguments slow 2
	all_hold 'any(.args[2].value == 1100 and .result == 1)'
	threadline record --flight 256K --args twice ./arguments loop 100000
	all_hold "length > 100 and length < 100000 and .[-1].args[0].value == 99999 and ($DOUBLED)"
}

@test "libc's functions are known, by the names that the source has for them" {
	build arguments.c -D_FILE_OFFSET_BITS=64 -D_FORTIFY_SOURCE=2
	THREADLINE_TEST_WORD=yes threadline record --args open --args getenv@libc --args printf ./arguments /no/such
	same "$(calls)" 'open64(path = "/no/such", flags = 0) = -1
getenv(name = "THREADLINE_TEST_WORD") = "yes"
__printf_chk(flag = 1, format = "%d\n") = 3'
}

@test "types come from a debug file or from TYPES, and else are said to be unknown" {
	build arguments.c
	objcopy --only-keep-debug arguments arguments.debug
	objcopy --strip-debug --add-gnu-debuglink=arguments.debug arguments
	threadline record --args twice ./arguments numbers
	same "$(calls)" 'twice(n = -2) = -4'
	rm arguments.debug
	run -0 threadline record --args twice --args 'halve=double -> double' --args 'invert=i8 (u16 low)' ./arguments numbers
	contains "$output" "the types of twice are not known"
	contains "$(calls)" 'halve(arg1 = 0.2) = 0.1'
	contains "$(calls)" $'invert(low = 0) = -1\ntwice(... = ?) = ?'
	build arguments.c -g1
	threadline record --args twice ./arguments numbers
	same "$(calls)" 'twice(... = ?) = ?'
	threadline record --args 'twice=struct[1000000], _, _, _, _, _, _, long far' ./arguments numbers
	contains "$(calls)" 'far = ?)'
}

@test "a library's functions have their own DWARF" {
	build arguments.c -shared -fPIC -Dmain=library_main
	mv arguments libarguments.so
	echo 'int library_main(int, char **); int main(int c, char **v) { return library_main(c, v); }' >main.c
	gcc -o main main.c -L. -larguments -Wl,-rpath,"$PWD"
	threadline record --args 'twice@libarguments' --args 'library_main=int count -> int' ./main numbers
	same "$(calls)" $'library_main(count = 2) = 0\n  twice(n = -2) = -4'
	threadline record --patch 'library_main@libarguments' --args library_main ./main numbers
	all_hold 'map([.args[0], .result]) == [[{name: "argc", value: 2}, 0]]'
}

@test "a profile's TYPES keep their commas" {
	build arguments.c
	echo 'args: ["nest=long depth, str label -> long"]' >nest.profile
	threadline record -p ./nest.profile ./arguments slow 1
	same "$(calls --max-depth 1)" 'nest(depth = 10, label = "round 0") = 11'
}

@test "a wrong pattern or type is named, and nothing runs" {
	build arguments.c
	run ! threadline record --args 'twice=int, lnog' touch ran
	contains "$output" "'lnog' is no known type"
	run ! threadline run --args '=int' touch ran
	contains "$output" "GLOB[@MODULE][=TYPES]"
	[[ ! -e ran ]]
	run -0 threadline record --args twcie ./arguments numbers
	contains "$output" "'twcie' matches no function or import"
}
