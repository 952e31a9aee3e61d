# SPDX-License-Identifier: MIT
# The kept recordings of tests/data/recordings: their answers, and what damage to them costs.

load helpers

RECORDINGS=("$DATA"/recordings/*-v[0-9]*)
# Read off sample.c.
CALLS="die=1 fib=30 inner=1 jump=1 main=1 nap=1 outer=1 pass_gate=1"
CALLS_OF_PARENT="fib=25 inner=1 jump=1 main=1 nap=1 outer=1 pass_gate=1"
NAP_NS=50000000

MEMORY_CAP_MIB=1024
# shellcheck disable=SC2034 # for threadline()
TIME_LIMIT=30

setup() {
	enter_scratch
	# AddressSanitizer reserves terabytes, and has a cap of its own.
	if grep -q __asan_init "$THREADLINE"; then
		export ASAN_OPTIONS=${ASAN_OPTIONS-}:hard_rss_limit_mb=$MEMORY_CAP_MIB:allocator_may_return_null=1
	else
		ulimit -v $((MEMORY_CAP_MIB * 1024))
	fi
}

calls_in() {
	threadline report --json "$1" 2>warnings |
		jq -r '.functions | map(select(.calls > 0) | "\(.name)=\(.calls)") | sort | join(" ")'
}

# fresh_copy RECORDING: as ./trace, and sets CHILD to the directory of the forked process.
fresh_copy() {
	local pid
	rm -rf trace
	cp -r "$1" trace
	pid=$(threadline tree --json trace | jq '.threads[] | select(.name == "child").pid')
	CHILD=$(echo trace/ust/pid/sample*-"$pid"-*)
}

# set_byte FILE OFFSET VALUE
set_byte() {
	printf '%b' "$(printf '\\x%02x' "$3")" | dd of="$1" bs=1 seek="$2" conv=notrunc status=none
}

@test "each kept recording gives the calls, the tree and the stacks of its program" {
	local trace
	same "${#RECORDINGS[@]}" 4
	for trace in "${RECORDINGS[@]}"; do
		same "$(calls_in "$trace")" "$CALLS"
		[[ ! -s warnings ]]
		same "$(threadline tree --json "$trace" | jq -r '.threads | INDEX(.id) as $by | .[] |
			select(.parent) | "\($by[.parent | tostring].name) > \(.name) in \(.created_at[-1])"')" \
			$'sample > outer in main\nouter > inner in outer\nsample > child in main'
		threadline replay --json "$trace" >calls
		same "$(jq -r 'select(.end != "return") | "\(.function) \(.end) \(.inherited)"' calls)" \
			$'jump unwound false\nmain open true\ndie open false'
		same "$(jq -s 'map(.depth) | max' calls)" 6
		holds "select(.function == \"nap\").duration_ns >= $NAP_NS" <calls
		same "$(threadline report --json "$trace" |
			jq -r '.functions[] | select(.name == "fib") | "\(.file):\(.line)"')" \
			"/opt/sample/sample.c:$(grep -n '^static int fib' "$DATA/recordings/sample.c" | cut -d: -f1)"
	done
}

@test "each kept recording says who held the gate" {
	local trace
	for trace in "${RECORDINGS[@]}"; do
		same "$(threadline waits --json "$trace" | jq -c '.objects[] | select(.name == "gate") |
			[.count, .longest.stack, .longest.by_stack]')" '[1,["inner","pass_gate"],["outer"]]'
	done
}

# The join outlasts the wait for the gate, which it contains.
@test "the JSON of waits is in order of total time, whatever the kind" {
	local trace
	for trace in "${RECORDINGS[@]}"; do
		same "$(threadline waits --json "$trace" | jq -c '[.objects[:2][].kind]')" '["join","mutex"]'
	done
}

@test "a process whose files are cut short or missing costs only its own calls" {
	local trace file
	# In these, each process has files of its own.
	for trace in "$DATA"/recordings/*-v1; do
		fresh_copy "$trace"
		rm -rf trace/recovered
		truncate -s 60 "$CHILD"/threadline_*
		same "$(calls_in trace)" "$CALLS_OF_PARENT"
		contains "$(cat warnings)" "$CHILD/threadline_"

		rm "$CHILD"/threadline_*
		same "$(calls_in trace)" "$CALLS_OF_PARENT"
		contains "$(cat warnings)" "$CHILD/threadline_0 is missing"

		fresh_copy "$trace"
		rm -rf trace/recovered "$CHILD/metadata"
		same "$(calls_in trace)" "$CALLS_OF_PARENT"
		contains "$(cat warnings)" "$CHILD/metadata is missing"
	done
}

@test "without its saved symbols, a recording keeps its counts" {
	fresh_copy "${RECORDINGS[0]}"
	truncate -s 40 trace/.threadline-symbols
	same "$(calls_in trace | grep -o '=[0-9]*' | sort | xargs)" "=1 =1 =1 =1 =1 =1 =1 =30"
	contains "$(cat warnings)" ".threadline-symbols is cut short"
}

@test "a newer format is named, and its batches are not guessed at" {
	local file offset
	fresh_copy "$DATA/recordings/packed-v1"
	for file in "$CHILD"/threadline_* trace/recovered/spool_*; do
		for offset in $(threadline inspect --json --stream "$file" --packet 0 trace |
			jq '.. | objects | select(.name == "version").offset'); do
			set_byte "$file" "$offset" 99
		done
	done
	same "$(calls_in trace)" "$CALLS_OF_PARENT"
	contains "$(cat warnings)" "format version 99"
	contains "$(cat warnings)" "use a newer Threadline"
}

@test "with bits flipped, every command ends with an answer or an error" {
	local commands=(tree report replay stacks waits inspect "view -o page.html"
		"export -f ctf -o ctf" "export -f chrome -o -" "export -f callgrind -o -")
	local round file size offset byte code answers=0
	RANDOM=1
	for ((round = 0; round < 40; round++)); do
		rm -rf trace
		cp -r "${RECORDINGS[round / ${#commands[@]} % ${#RECORDINGS[@]}]}" trace
		for file in trace/ust/pid/*/threadline_* trace/.threadline-symbols; do
			# The rest of a packet is padding.
			size=$(stat -c %s "$file")
			offset=$((RANDOM % (size < 3000 ? size : 3000)))
			byte=$(od -An -tu1 -j "$offset" -N1 "$file")
			set_byte "$file" "$offset" $((byte ^ 1 << RANDOM % 8))
		done
		code=0
		# shellcheck disable=SC2086 # a command with its options
		threadline ${commands[round % ${#commands[@]}]} trace >/dev/null 2>errors || code=$?
		if ((code == 0)); then
			answers=$((answers + 1))
		else
			same "round $round: $code $(head -c 11 errors)" "round $round: 1 threadline:"
		fi
	done
	((answers > 30))
}

@test "times that add up to more than 64 bits hold stop at the largest value" {
	printf '%s\n' start_ns,end_ns,function,tid 0,4000000000000000000,age,{1,2,3} |
		threadline import -o trace -
	same "$(threadline export -f folded -o - trace)" "age 9223372036854775807"
	contains "$(threadline report --csv trace)" "age,3,9223372036854775807,9223372036854775807,"
}
