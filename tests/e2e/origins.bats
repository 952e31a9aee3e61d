# SPDX-License-Identifier: MIT
# What each row of the tree runs: a thread's own function, and a process's command line.
# shellcheck disable=SC2016 # jq and the inner shells have variables of their own

load helpers
load lttng
load recording

setup() {
	enter_scratch
}

# jobs_in TRACE: each thread's name and function.
jobs_in() {
	threadline tree --json "$1" |
		jq -r '[.threads[] | select(.parent) | "\(.name)=\(.runs)"] | unique | .[]'
}

has_titles() {
	threadline tree --json 2>/dev/null | holds '[.threads[].title] | sort ==
		[null, "db: vacuum", "db: writer"]' 2>/dev/null
}

@test "a std::thread runs the function that it was given, and pools fold by that" {
	local name expected=('functor=Task::operator()' 'lambda=main::{lambda()#1}::operator()'
		pool=reader pool=writer)
	for name in Server::poll Server::serve deferred of_c posix with_arguments wrapped; do
		expected+=("$name=$name")
	done
	compile jobs.cpp
	threadline record -o trace ./jobs
	same "$(jobs_in trace)" "$(printf '%s\n' "${expected[@]}" | LC_ALL=C sort)"
	run -0 threadline tree trace
	same "$(grep -cE 'pool \(12 threads\) .* (reader|writer) from main$' <<<"$output")" 2
	threadline export --format ctf -o exported trace
	same "$(jobs_in exported)" "$(jobs_in trace)"
}

@test "the function is known without instrumentation, and a fork's stack ends in its caller" {
	become_ordinary_user
	g++ -g -pthread -o jobs "$PROGRAMS/jobs.cpp"
	threadline record -o trace ./jobs
	same "$(jobs_in trace | grep -E '^(pool|functor)=' | xargs)" \
		'functor=Task::operator() pool=reader pool=writer'
	same "$(jobs_in trace | grep -E '^(Server::poll|deferred|wrapped)=' | xargs)" \
		'Server::poll=null deferred=null wrapped=null'

	gcc -g -o titles "$PROGRAMS/titles.c"
	threadline record --waits -o forks ./titles </dev/null
	threadline tree --json forks | holds '[.threads[] | select(.parent) | .created_at] ==
		[["main"], ["main"]]'
}

@test "each process has its arguments after its last exec, and unlike ones do not fold" {
	local odd=$'a b\\ \'"\n\e[31m'
	threadline record -o trace sh -c 'for i in 1 2 3 4 5 6 7 8 9 10 11; do
		env sh -c "exit 0" "job-$i"; /bin/true same; done; /bin/true "$0" "" é' "$odd"
	threadline tree --json trace >tree.json
	holds '[.threads[].command | select(.[2] == "exit 0")] ==
		[range(1; 12) | ["sh", "-c", "exit 0", "job-\(.)"]]' <tree.json
	holds --arg odd "$odd" '.threads[-1].command == ["/bin/true", $odd, "", "é"]' <tree.json
	run -0 threadline tree trace
	same "$(grep -c "sh -c 'exit 0' job-[0-9]" <<<"$output")" 11
	[[ $output =~ true\ \(11\ processes\)[^$'\n']*/bin/true\ same && $output != *$'\e'* ]]
	threadline export --format ctf -o exported trace
	same "$(threadline tree --json exported | jq -c '[.threads[].command]')" \
		"$(jq -c '[.threads[].command]' tree.json)"
}

@test "a long command line is whole up to its limit, also in a flight recording" {
	local words
	mapfile -t words < <(seq 5000)
	threadline record --flight 1M /bin/true "${words[@]}"
	threadline tree --json | holds '.threads[0] | (.command_cut | not) and
		.command[1:] == [range(1; 5001) | tostring]'
	threadline record /bin/true "${words[@]}" "${words[@]}"
	threadline tree --json | holds '.threads[0] | .command_cut and .command[5001] == "1"'
}

@test "a process that writes over its arguments keeps them, and shows its title" {
	compile titles.c
	mkfifo input
	exec {writer}<>input
	background recorder sh -c 'exec "$@" <input' - "$THREADLINE" record ./titles --some-room \
		{writer}>&-
	wait_until 60 has_titles
	exec {writer}>&-
	await_exit "$JOB" 0
	threadline tree --json | holds 'all(.threads[]; .command == ["./titles", "--some-room"])'
	contains "$(threadline tree)" "db: vacuum from main"
}
