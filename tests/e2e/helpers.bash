# SPDX-License-Identifier: MIT
# What every end-to-end test needs: the product, a scratch directory, programs and time limits.
# shellcheck disable=SC2034 # the variables are for the tests that load this file

bats_require_minimum_version 1.5.0

ROOT=$(cd "$(dirname "${BASH_SOURCE[0]}")/../.." && pwd)
BUILD=${THREADLINE_BUILD:-$ROOT/build}
THREADLINE=$BUILD/bin/threadline
LIBRARY=$BUILD/lib/libthreadline.so
PROGRAMS=$ROOT/tests/programs
DATA=$ROOT/tests/data

# How programs are built to be traced. With THREADLINE_TEST_PATCHED set, to any further flags or to
# a blank, they get no hooks and are patched instead. They must then make each call of their source.
TRACEABLE=(-finstrument-functions)
if [[ ${THREADLINE_TEST_PATCHED-} ]]; then
	read -ra TRACEABLE <<<"-Wl,--no-as-needed -DPATCHED -fno-inline -falign-functions=16 $THREADLINE_TEST_PATCHED"
	# The symbols of this section are then stripped, so that its functions are not patched.
	TRACEABLE+=('-Dno_instrument_function=section("untraced")')
	export THREADLINE_PATCH="*;*@$BATS_RUN_TMPDIR/*" THREADLINE_PLANNER=$BUILD/lib/threadline-planner
fi

# Call from setup(): the test runs in an empty directory of its own.
enter_scratch() {
	cd "$BATS_TEST_TMPDIR" || return
}

threadline() {
	timeout --kill-after=5 "${TIME_LIMIT:-60}" "$THREADLINE" "$@"
}

babeltrace2() {
	timeout --kill-after=5 120 babeltrace2 "$@"
}

lttng() {
	timeout --kill-after=5 30 lttng "$@"
}

# build_traceable COMPILER OUTPUT [ARG]...
build_traceable() {
	local untraced whole_functions=()
	if [[ ${THREADLINE_TEST_PATCHED-} && $1 == g* ]]; then
		whole_functions=(-fno-ipa-{sra,cp,icf,pure-const,modref} -fno-partial-inlining)
	fi
	"$1" -g -D_GNU_SOURCE -pthread "${TRACEABLE[0]}" -o "${@:2}" "${TRACEABLE[@]:1}" \
		"${whole_functions[@]}" || return
	[[ ${THREADLINE_TEST_PATCHED-} ]] || return 0
	mapfile -t untraced < <(objdump -t "$2" | awk '$3 == "F" && $4 == "untraced" { print "-N" $NF }')
	objcopy "${untraced[@]}" "$2"
}

# compile NAME.c|NAME.cpp [FLAG]...: builds tests/programs/NAME, instrumented, as ./NAME.
# COMPILER is gcc (the default) or clang.
compile() {
	local source=$1 name compiler=${COMPILER:-gcc}
	shift
	name=$(basename "${source%.*}")
	if [[ $source == *.cpp ]]; then
		compiler=${compiler/gcc/g}++
	fi
	build_traceable "$compiler" "$name" -Wall -Wextra -Werror "$PROGRAMS/$source" "$@"
}

# calls_of FUNCTION [TRACE]
calls_of() {
	threadline report --json "${@:2}" |
		jq --arg name "$1" '[.functions[] | select(.name == $name) | .calls] | add // 0'
}

# One of the CPUs that this process may run on.
last_cpu() {
	taskset -pc $$ | grep -o '[0-9]*$'
}

# wait_until SECONDS COMMAND...: fails if COMMAND has not succeeded by then.
wait_until() {
	local deadline=$((SECONDS + $1 + 1))
	shift
	until "$@"; do
		if ((SECONDS >= deadline)); then
			echo "timed out waiting for: $*" >&2
			return 1
		fi
		sleep 0.02
	done
}

# same ACTUAL EXPECTED
same() {
	if [[ $1 != "$2" ]]; then
		printf 'expected: %s\nactual:   %s\n' "$2" "$1" >&2
		return 1
	fi
}

# contains TEXT PART: PART may not be empty.
contains() {
	if [[ -z $2 || $1 != *"$2"* ]]; then
		printf 'expected to find: %s\nin: %s\n' "$2" "$1" >&2
		return 1
	fi
}

# holds [JQ OPTION]... FILTER: of the JSON on standard input. Unlike jq's own exit status, it fails
# if there is no input, and unless the filter gives exactly one answer.
holds() {
	local json answer
	json=$(cat)
	if [[ -z $json ]]; then
		echo "no JSON to check" >&2
		return 1
	fi
	answer=$(jq "$@" <<<"$json") && same "$answer" true
}
