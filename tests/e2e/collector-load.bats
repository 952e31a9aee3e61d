# SPDX-License-Identifier: MIT
# Many threads, many processes and a slow disk cost no call; with --lossy, a known number.

load helpers
load lttng
load recording
load collector

setup_file() {
	build_once crowd
}

setup() {
	enter_with_programs
}

# check_threads THREADS CALLS
check_threads() {
	threadline record ./crowd threads "$1" "$2"
	is_whole
	crowd_is_exact "$1" "$2"
}

@test "200 busy threads are exact" {
	as_root
	check_threads 200 50000
}

@test "200 busy threads, for an ordinary user" {
	become_ordinary_user
	check_threads 200 50000
}

check_many_threads() {
	local limit
	for limit in "$(ulimit -u)" "$(</proc/sys/kernel/threads-max)" "$(</proc/sys/kernel/pid_max)" \
		"$(cat /sys/fs/cgroup/pids.max 2>/dev/null)"; do
		[[ $limit != [0-9]* ]] || ((limit > 25000)) || skip "this machine allows only $limit tasks"
	done
	check_threads 20000 10
}

@test "20,000 live threads are exact" {
	as_root
	check_many_threads
}

@test "20,000 live threads, for an ordinary user" {
	become_ordinary_user
	check_many_threads
}

# The calls take some 12 MB, which is several times what the spool and the buffers hold.
start_on_stalled_disk() {
	start_crowd "$@" --buffer-size 256K ./crowd threads 8 250000 1
	find_daemons_of "$JOB"
	hold "$CONSUMER"
}

check_slow_disk() {
	start_on_stalled_disk
	touch go-1
	sleep "$BEYOND_PATIENCE"
	[[ ! -e done-1 ]]
	resume_stopped
	end_crowd 0
	is_whole
	crowd_is_exact 8 250000
}

@test "a disk that stalls for longer than the patience holds the program up, and loses nothing" {
	as_root
	check_slow_disk
}

@test "a disk that stalls, for an ordinary user" {
	become_ordinary_user
	check_slow_disk
}

check_lossy() {
	start_on_stalled_disk --lossy
	run_round 1
	resume_stopped
	end_crowd 0
	loss_adds_up $(($(crowd_steps 8 250000) + 1))
	grep -E '[0-9] calls lost' crowd.err
}

@test "with --lossy it does not, and the calls kept and lost add up" {
	as_root
	check_lossy
}

@test "calls kept and lost, for an ordinary user" {
	become_ordinary_user
	check_lossy
}

check_in_process() {
	start_daemon
	start_session threadline.trace packed --blocking-timeout=inf --subbuf-size=64K --num-subbuf=4
	LTTNG_UST_ALLOW_BLOCKING=1 LTTNG_UST_REGISTER_TIMEOUT=30000 threadline run ./crowd threads 64 50000
	finish_session
	crowd_is_exact 64 50000
}

@test "with no collector, a blocking channel is exact for 64 busy threads" {
	as_root
	check_in_process
}

@test "a blocking channel, for an ordinary user" {
	become_ordinary_user
	local ctl=(as_user timeout 30 lttng --no-sessiond)
	background daemon lttng-sessiond --no-kernel
	wait_until 20 "${ctl[@]}" list
	"${ctl[@]}" create --output="$PWD/threadline.trace"
	"${ctl[@]}" enable-channel -u --buffers-pid --blocking-timeout=inf --subbuf-size=64K channel
	"${ctl[@]}" enable-event -u -c channel 'threadline:*'
	"${ctl[@]}" start
	LTTNG_UST_ALLOW_BLOCKING=1 LTTNG_UST_REGISTER_TIMEOUT=30000 threadline run ./crowd threads 64 50000
	"${ctl[@]}" destroy
	crowd_is_exact 64 50000
}

check_container() {
	needs_mounts
	# shellcheck disable=SC2016 # for the inner shell
	timeout --kill-after=5 120 unshare --mount sh -c \
		'mount -t tmpfs -o size=64M tmpfs /dev/shm && ulimit -n 1024 && exec "$@"' sh \
		"${AS_USER[@]}" "$THREADLINE" record ./crowd processes 300 5000
	is_whole
	crowd_is_exact 300 5000
}

@test "300 processes that end together are exact with 64 MB of /dev/shm and 1,024 descriptors" {
	as_root
	check_container
}

@test "300 processes, for an ordinary user" {
	become_ordinary_user
	check_container
}

# The control block, and the extent of the crowd's parent.
collector_maps_no_child() {
	(($(grep -c threadline-spool "/proc/$COLLECTOR/maps") <= 2))
}

# In KiB: its heap, and the pages of the spool. LTTng's rings have a fixed size.
collector_memory() {
	local heap spool
	heap=$(awk '/^RssAnon/ { print $2 }' "/proc/$COLLECTOR/status")
	spool=$(stat -L -c %b "$(find "/proc/$COLLECTOR/fd" -lname '*threadline-spool*')")
	echo $((heap + spool / 2))
}

# The rounds bound how many dead processes a collector that is short of CPU can have at once.
check_short_processes() {
	local round early late
	start_crowd ./crowd relay 500 10 20
	for round in {1..20}; do
		run_round "$round"
		wait_until 60 collector_maps_no_child
		((round != 2)) || early=$(collector_memory)
	done
	late=$(collector_memory)
	end_crowd 0
	echo "the collector had $early KiB after 1,000 processes, and $late KiB after 10,000"
	((early > 0 && late - early < 1536))
	is_whole
	crowd_is_exact 500 10 20
}

@test "10,000 short processes are exact, and leave the collector's memory flat" {
	as_root
	check_short_processes
}

@test "10,000 short processes, for an ordinary user" {
	become_ordinary_user
	check_short_processes
}
