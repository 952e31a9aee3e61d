# SPDX-License-Identifier: MIT
# Who held a lock during each wait, against what the holders measured themselves.
# shellcheck disable=SC2016 # jq has variables of its own

load helpers
load lttng
load recording

setup() {
	enter_scratch
}

# object NAME FILTER: holds for that row of waits.json. It has $kept, and tid(NAME).
object() {
	holds --arg name "$1" --slurpfile tree tree.json --slurpfile kept kept.json '
		def tid($name): first($tree[0].threads[] | select(.name == $name) | .tid);
		$kept[0] as $kept | .objects[] | select(.name == $name) | '"$2" <waits.json
}

# check_holders TRACE
check_holders() {
	jq -Rn '[inputs | split(" ") | {(.[0]): (.[1] | tonumber)}] | add' <kept >kept.json
	threadline tree --json "$1" >tree.json
	threadline waits --json "$1" >waits.json

	object table '.longest.holders | any(.tid == tid("slow") and .stack == ["rebuild"] and
		.held_ns >= $kept.rebuild)'
	object table '.longest.holders | map(.held_ns) | . == (sort | reverse)'
	object table '([.longest.holders[].held_ns] | add) <= .max_ns'
	object table '.held_by[0] | .tid == tid("slow") and .held_ns >= 4 * $kept.rebuild'
	object table '[.held_by[1:][].stack] | unique == [["lookup"]]'
	object index_lock '.longest.holders | length == 2 and all(.stack == ["scan"]) and
		any(.tid == tid("first") and .held_ns >= $kept.first) and
		any(.tid == tid("second") and .held_ns >= $kept.second)'
	object stuck '.max_ns as $all | .pid as $main | .longest | .timed_out and (.holders |
		length == 1 and .[0].tid == $main and .[0].stack == null and .[0].held_ns > $all / 2)'
	# More stacks and threads than are told apart: the longest hold keeps both.
	object crowded '.held_by[0] | .stack == ["rebuild"] and .held_ns >= 80 * $kept.crowd'
	object crowded '.total_ns >= ([.held_by[].held_ns] | add) and any(.held_by[]; .stack == null)'
	object work '.longest.holders == [] and .held_by == []'
}

@test "each wait has its holders, with their times and stacks, also in an export" {
	compile waits-holders.c
	threadline record --waits -o trace ./waits-holders >kept
	check_holders trace
	[[ $(threadline replay --thread quick trace) == *"on mutex table, held by slow (tid "*" in rebuild"* ]]
	threadline export --format ctf -o exported trace
	same "$(threadline waits --json exported | jq -c '[.objects[].longest.holders]')" \
		"$(jq -c '[.objects[].longest.holders]' waits.json)"
}

@test "the same in a plain session, without instrumentation" {
	compile waits-holders.c -O2 -fno-instrument-functions
	start_daemon
	start_session trace packed
	LTTNG_UST_ALLOW_BLOCKING=1 LD_PRELOAD=$LIBRARY:$BUILD/lib/libthreadline-waits.so \
		timeout 60 ./waits-holders >kept
	finish_session
	check_holders trace
}

@test "locks lead, with their holders, and those of one call site can be joined" {
	become_ordinary_user
	compile waits-holders.c
	threadline record --waits ./waits-holders >kept
	threadline waits --json | holds '[.objects[].total_ns] | . == (sort | reverse)'
	run -0 threadline waits
	[[ ${lines[0]} == *"MOSTLY HELD BY" && ${lines[1]} == *mutex* ]]
	[[ $output =~ mutex\ +table\ +[0-9]+%\ slow\ \(tid\ [0-9]+\)\ in\ rebuild ]]
	[[ $output != *" 0% "* ]]

	threadline waits --by-site --json | holds '.objects[] | select(.name == "find") |
		.objects == 30 and .count == 30 and
		(.held_by | map(.stack) == [["main", "rehash", "bucket_unlock"]])'
	run -0 threadline waits --by-site
	[[ $output =~ 30\ +mutex\ +find\ +[0-9]+%\ waits-holders\ \(tid\ [0-9]+\)\ in\ rehash ]]
}

@test "the main holder of a call site is named, and a lock that lay free is not blamed on anyone" {
	compile waits-turns.c
	threadline record --waits ./waits-turns
	run -0 threadline waits --thread clerk
	[[ $output =~ ledger\ +[0-9]+%\ waits-turns\ \(tid\ [0-9]+\)\ and\ 2\ more\ in\ post ]]
	[[ $output != *"nobody held"* ]]
	contains "$(threadline waits --thread drowsy)" "of this waiting nobody held the lock"
}
