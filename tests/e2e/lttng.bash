# SPDX-License-Identifier: MIT
# Real LTTng daemons for tests that use plain sessions, and an ordinary user to run things as.
# Load it after helpers.

# start_daemon: starts a session daemon for this test, in which `lttng` commands then work.
# Root has one daemon for the whole machine; if that is running already, it is used and left.
start_daemon() {
	LTTNG_HOME=$(mktemp -d /tmp/threadline-test.XXXXXX)
	export LTTNG_HOME
	# A daemon that an earlier test's attach started is about to end.
	((EUID != 0)) || wait_until 5 has_no_keeper || true
	if daemon_answers; then
		return
	fi
	setsid lttng-sessiond --no-kernel >"$LTTNG_HOME/daemon.log" 2>&1 </dev/null 3>&- &
	DAEMON_PID=$!
	wait_until 20 daemon_answers
}

has_no_keeper() {
	! pgrep --uid 0 --runstates D,R,S -x threadline-keep >/dev/null
}

daemon_answers() {
	timeout 10 lttng --no-sessiond list >/dev/null 2>&1
}

# stop_daemon: for teardown(); does nothing if no daemon was started.
stop_daemon() {
	if [[ -n ${SESSION:-} && -z ${DAEMON_PID:-} ]]; then
		timeout 10 lttng --no-sessiond destroy --no-wait "$SESSION" >/dev/null 2>&1 || true
	fi
	if [[ -n ${DAEMON_PID:-} ]]; then
		kill "$DAEMON_PID" 2>/dev/null || true
		wait_until 5 has_ended "$DAEMON_PID" || kill -KILL -- "-$DAEMON_PID" || true
		DAEMON_PID=
	fi
	if [[ ${LTTNG_HOME:-} == /tmp/threadline-test.* ]]; then
		rm -rf "$LTTNG_HOME"
		unset LTTNG_HOME
	fi
}

# has_ended PID: true for a zombie too.
has_ended() {
	local state
	state=$(sed 's/.*) //' "/proc/$1/stat" 2>/dev/null) || return 0
	[[ $state == Z* ]]
}

# ctl ARG...: the lttng command, quiet and with a time limit.
ctl() {
	timeout 30 lttng --no-sessiond "$@" >/dev/null
}

# For a test that edits TSDL. Otherwise sessions write LTTng's default, which is CTF 2 from 2.15.
use_ctf_1_8() {
	! pkg-config --atleast-version=2.15 lttng-ctl || FORMAT_OPTION=(--trace-format=ctf-1.8)
}

# create_session DIR packed|direct|all [CHANNEL OPTION]...: sets SESSION; it is not started yet.
# The channel has per-process buffers, and blocks if the program has LTTNG_UST_ALLOW_BLOCKING=1.
create_session() {
	local directory=$1 encoding=$2
	shift 2
	(($#)) || set -- --blocking-timeout=5000000
	SESSION=threadline-test-$BASHPID-$RANDOM
	ctl create "$SESSION" --output="$(realpath -m "$directory")" "${FORMAT_OPTION[@]}"
	ctl enable-channel -s "$SESSION" -u --buffers-pid "$@" channel
	local where=(-s "$SESSION" -u -c channel)
	case $encoding in
	packed) ctl enable-event "${where[@]}" 'threadline:*' ;;
	direct) ctl enable-event "${where[@]}" --all --exclude=threadline:calls ;;
	all) ctl enable-event "${where[@]}" --all ;;
	esac
	if [[ $encoding != packed ]]; then
		ctl add-context "${where[@]}" -t vpid -t vtid -t procname
	fi
}

# start_session DIR packed|direct|all [CHANNEL OPTION]...
start_session() {
	create_session "$@"
	ctl start "$SESSION"
}

# finish_session: returns when the trace is whole.
finish_session() {
	ctl stop "$SESSION"
	ctl destroy --no-wait "$SESSION"
	SESSION=
}

# become_ordinary_user: for root, moves to a directory that "nobody" owns, with a copy of the
# product and of the files here, and makes `threadline` and `as_user` run as that user. For anyone
# else it changes nothing. Call leave_ordinary_user from teardown().
become_ordinary_user() {
	AS_USER=()
	if ((EUID != 0)); then
		return
	fi
	USER_HOME=$(mktemp -d /tmp/threadline-user.XXXXXX)
	mkdir "$USER_HOME/product"
	cp -a "$BUILD/bin" "$BUILD/lib" "$USER_HOME/product"
	[[ ! -d $BUILD/share ]] || cp -a "$BUILD/share" "$USER_HOME/product"
	cp -a . "$USER_HOME"
	chown -R nobody: "$USER_HOME"
	cd "$USER_HOME" || return
	THREADLINE=$USER_HOME/product/bin/threadline
	# shellcheck disable=SC2034 # for the tests
	LIBRARY=$USER_HOME/product/lib/libthreadline.so
	AS_USER=(setpriv --reuid=nobody --regid=nogroup --clear-groups
		env -u LTTNG_HOME -u TMPDIR "HOME=$USER_HOME")
	# shellcheck disable=SC2317 # replaces the function of helpers.bash
	threadline() {
		timeout --kill-after=5 "${TIME_LIMIT:-60}" "${AS_USER[@]}" "$THREADLINE" "$@"
	}
}

as_user() {
	"${AS_USER[@]}" "$@"
}

leave_ordinary_user() {
	if [[ -n ${USER_HOME:-} ]]; then
		cd / && rm -rf "$USER_HOME"
	fi
}
