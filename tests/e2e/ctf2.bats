# SPDX-License-Identifier: MIT
# The kept CTF 2 trace: read where libbabeltrace2 can, and named for what it is where it cannot.

load helpers

TRACE=$DATA/ctf2/trace
COMMANDS=(tree report replay stacks waits inspect "view -o page.html" "export -f ctf -o ctf"
	"export -f chrome -o -")
# Read off sample.c: 25 of fib, and one each of six others.
CALLS="[1,1,1,1,1,1,25]"

setup() {
	enter_scratch
}

reads_ctf2() {
	pkg-config --atleast-version=2.1 babeltrace2
}

needs_ctf2() {
	reads_ctf2 || skip "needs libbabeltrace2 2.1"
}

calls_in() {
	threadline report --json "$1" 2>warnings | jq -c '[.functions[].calls | select(. > 0)] | sort'
}

@test "every reading command reads CTF 2, or says what it needs" {
	local command
	for command in "${COMMANDS[@]}"; do
		# shellcheck disable=SC2086 # a command with its options
		run threadline $command "$TRACE"
		if reads_ctf2; then
			same "$command: $status" "$command: 0"
		else
			same "$command: $status" "$command: 1"
			contains "$output" "is a CTF 2 trace"
			contains "$output" "install libbabeltrace2 2.1"
		fi
	done
}

@test "a CTF 2 trace that cannot be read does not cost the traces beside it" {
	! reads_ctf2 || skip "needs libbabeltrace2 2.0"
	mkdir both
	cp -r "$TRACE" "$DATA/recordings/packed-v1" both
	same "$(calls_in both | jq add)" 37
	contains "$(cat warnings)" "both/trace is a CTF 2 trace"
}

@test "it gives the calls, the tree and the wait of its program, and so does its export" {
	needs_ctf2
	threadline export -f ctf -o exported "$TRACE"
	for trace in "$TRACE" exported; do
		same "$(calls_in "$trace")" "$CALLS"
		same "$(threadline tree --json "$trace" | jq -r '.threads | INDEX(.id) as $by | .[] |
			select(.parent) | "\($by[.parent | tostring].name) > \(.name)"')" \
			$'sample > outer\nouter > inner\nsample > child'
	done
	threadline waits --json "$TRACE" | holds '[.objects[] | select(.kind == "mutex").count] == [1]'
}

@test "inspect finds every field of it" {
	needs_ctf2
	run -0 "$BATS_TEST_DIRNAME/check-offsets.py" "$THREADLINE" "$TRACE"
	same "${output% *}" "$(babeltrace2 "$TRACE" | wc -l)"
}

@test "metadata that is cut short is read up to its last whole fragment" {
	needs_ctf2
	cp -r "$TRACE" trace
	printf '\036{\n  "type": "event-record-class", "name": "}' >>trace/metadata
	same "$(calls_in trace)" "$CALLS"
}

@test "damaged metadata ends in an answer or an error" {
	needs_ctf2
	local command damage
	for damage in 's/"length": 64/"length": -1/' 's/"member-classes"/"other"/' 's/"name": "[a-z_]*"/"name": 1/' 's/{/[[/'; do
		rm -rf trace
		cp -r "$TRACE" trace
		sed -i "$damage" trace/metadata
		for command in report inspect; do
			run threadline "$command" trace
			((status <= 1))
			contains "$output" "threadline: "
		done
	done
}
