# SPDX-License-Identifier: MIT
# Holds recordings of the programs in programs/exact to the truth that they state.

# Compilers and flags that between them cover inlining or not, PIE or not, and fortified jumps.
BUILDS=(
	"gcc -O0"
	"gcc -O2 -D_FORTIFY_SOURCE=2 -fno-pie -no-pie"
	"clang -O0 -fno-pie -no-pie"
	"clang -O2"
)

# build_as "COMPILER FLAG..." SOURCE [FLAG]...
build_as() {
	local words
	read -ra words <<<"$1"
	echo "built with: $*"
	COMPILER=${words[0]} compile "$2" "${words[@]:1}" "${@:3}"
}

check_truth() {
	threadline replay --json >replay.json
	threadline tree --json >tree.json
	python3 "$ROOT/tests/e2e/check-truth.py" truth.log replay.json tree.json
}

# rows [TRACE]: "name calls open" for each row that Trace Compass would draw.
# shellcheck disable=SC2120 # the tests give it
rows() {
	timeout 60 babeltrace2 "${1:-threadline.trace}" >events.txt
	python3 "$ROOT/tests/e2e/check-rows.py" <events.txt
}

# outcome COMMAND...: its output, once every process has closed that, and its exit status.
outcome() {
	rm -f truth.log
	"$@" 2>errors.txt | cat
	echo "status ${PIPESTATUS[0]}"
}

# exact_in packed|direct PROGRAM [ARG]...: the run is as untraced, and the trace is the truth.
exact_in() {
	local encoding=$1 option=() expected actual
	shift
	[[ $encoding == packed ]] || option=(--direct)
	echo "$encoding: $*"
	expected=$(outcome timeout 60 "$@")
	actual=$(outcome threadline record "${option[@]}" -- "$@")
	cat errors.txt
	same "$actual" "$expected"
	[[ $actual != *"status 99" ]]
	check_truth
	[[ $encoding == packed ]] || rows >/dev/null
}

exact() {
	exact_in packed "$@"
	exact_in direct "$@"
}

# exact_in_every_build SOURCE [ARG]...
exact_in_every_build() {
	local source=$1 build
	shift
	for build in "${BUILDS[@]}"; do
		build_as "$build" "exact/$source"
		exact "./${source%.*}" "$@"
	done
}

# creators TRACE: "creator>thread" by name, sorted, on one line.
creators() {
	threadline tree --json "$1" | jq -r '.threads | INDEX(.id) as $by_id |
		map(select(.parent) | "\($by_id[.parent | tostring].name)>\(.name)") | sort | join(" ")'
}
