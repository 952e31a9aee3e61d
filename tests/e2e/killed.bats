# SPDX-License-Identifier: MIT
# Death at any moment costs no completed call.

load helpers
load lttng
load recording

setup() {
	enter_scratch
	compile exact/killed.c -O2
}

first_cpu() {
	awk '/^Cpus_allowed_list/ { print $2 + 0 }' /proc/self/status
}

# kill_busy SIGNAL OPTION...: at a random moment, which a failure shows.
# It uses two CPUs at most, or a large machine would write gigabytes.
kill_busy() {
	local signal code=0 made recorded threads=32 milliseconds=$((1 + RANDOM % 40))
	signal=$(kill -l "$1")
	echo "SIG$1 after $milliseconds ms"
	threadline record "${@:2}" taskset -c "$(first_cpu),$(last_cpu)" \
		./killed $threads $milliseconds "$signal" 2>closing || code=$?
	same "$code" $((128 + signal))
	cat closing
	# Direct events behind an unfinished one are lost, which costs our readers no call.
	[[ $(<closing) == *"nothing lost"* || ($* == *--direct* && $(<closing) == *"no call lost"*) ]]
	made=$(od -An -v -td8 -w8 calls.bin | awk '{ sum += $1 } END { print sum }')
	recorded=$(calls_of step)
	echo "$made calls made, $recorded recorded"
	# A thread may have died between a call's entry and its count.
	((made > 0 && recorded >= made && recorded <= made + threads))
}

check_25_deaths() {
	local signals=(KILL SEGV) round
	ulimit -c 0
	for round in {1..25}; do
		kill_busy "${signals[round % 2]}"
	done
}

@test "32 busy threads are killed or crash, and every call is kept, 25 times in 25" {
	check_25_deaths
}

@test "the same for an ordinary user" {
	become_ordinary_user
	check_25_deaths
}

@test "the same with direct events" {
	for _ in {1..5}; do
		kill_busy KILL --direct
	done
}

@test "the same in a shared daemon" {
	lose_namespaces
	start_daemon
	threadline() {
		timeout 60 "${AS_USER[@]}" "$THREADLINE" "$@"
	}
	for _ in {1..3}; do
		kill_busy KILL
		kill_busy KILL --direct
	done
}
