# SPDX-License-Identifier: MIT
# Which thread faulted; and that the program dies as it would untraced.

load helpers
load lttng
load recording

setup_file() {
	cd "$BATS_FILE_TMPDIR" && compile crashes.c -O2 -no-pie
}

setup() {
	enter_scratch
	cp "$BATS_FILE_TMPDIR/crashes" .
	ulimit -S -c 0
}

# dies_alike ARG...: the program sees and ends the same with the recorder as without.
dies_alike() {
	local plain=0 traced=0
	echo "crashes $*"
	as_user timeout 60 ./crashes "$@" >plain.out || plain=$?
	threadline record "${OPTIONS[@]}" ./crashes "$@" >traced.out 2>closing || traced=$?
	same "$traced" "$plain"
	same "$(<traced.out)" "$(<plain.out)"
}

# verdicts [TRACE]: of the threads that died.
verdicts() {
	threadline stacks --json "$@" | jq -c '[.threads[] | select(.signal) | {(.name): .faulted}] | add'
}

blames_culprit() {
	dies_alike "$@"
	same "$(verdicts)" '{"crashes":false,"busy":false,"culprit":true}'
	[[ $(head -n 1 closing) == "culprit (tid "*") faulted: SIG"* ]]
	same "$(sed -n 2p closing)" "    in culprit > decode"
}

blames_nobody() {
	dies_alike "$@"
	same "$(verdicts)" '{"crashes":null,"busy":null,"culprit":null}'
	contains "$(head -n 1 closing)" "which thread faulted, if any, is unknown"
}

check_faults() {
	blames_culprit null
	contains "$(<closing)" "faulted: SIGSEGV at address 0x40"
	blames_culprit overflow
	contains "$(<closing)" " in descend"
	blames_culprit abort
}

@test "the thread that faults, overflows its stack or aborts is named, and no bystander" {
	check_faults
	blames_culprit trap
	blames_culprit bus
	contains "$(<closing)" "faulted: SIGBUS at address 0x10000000"
}

@test "the same for an ordinary user" {
	become_ordinary_user
	check_faults
}

@test "the same in a flight recording, with direct events, and in an export" {
	OPTIONS=(--flight 1M)
	blames_culprit null
	OPTIONS=(--direct)
	blames_culprit null
	threadline export --format ctf -o exported
	same "$(verdicts exported)" "$(verdicts)"
	contains "$(threadline tree exported)" "culprit (faulted)"
}

@test "a child's crash is seen though its parent reaps it" {
	blames_culprit child
	threadline tree --json | holds '[.threads[] | select(.pid == .tid) | .signal] == [null, 11]'
}

@test "the program's own handlers run as they would, and the default action after them is seen" {
	blames_culprit null raises
	blames_culprit null kills
	blames_culprit null once
	blames_culprit null large
	blames_culprit overflow own-stack
	blames_culprit abort returns
}

@test "a program that handles its fault and exits has none" {
	dies_alike null exits
	threadline stacks --json | holds '[.threads[].faulted] == [false, false, false]'
}

@test "nobody is marked where it cannot be known" {
	blames_nobody killed
	blames_nobody outside
	blames_nobody blocked
	blames_nobody sandbox
}

# The signal with its code and address, and the name of the function in which the core's first thread is.
read_core() {
	local notes pc
	notes=$(eu-readelf --notes core*)
	rm core*
	grep -m 1 'si_signo:.*si_code' <<<"${notes#*SIGINFO}"
	[[ $1 == overflow ]] || grep -m 1 'fault address' <<<"$notes" || true
	pc=$(grep -Eom 1 '\b(rip|pc): +0x[0-9a-f]+' <<<"$notes")
	eu-addr2line -f -e crashes "${pc##* }" | head -n 1
}

@test "the core dump is that of the untraced program" {
	local how expected
	[[ $(</proc/sys/kernel/core_pattern) == core* ]] || skip "cores do not go to the working directory"
	ulimit -S -c unlimited || skip "cores are not allowed"
	for how in null overflow abort; do
		timeout 60 ./crashes $how >/dev/null || true
		expected=$(read_core $how)
		contains "$expected" "si_signo: "
		threadline record ./crashes $how >/dev/null 2>&1 || true
		same "$(read_core $how)" "$expected"
	done
}
