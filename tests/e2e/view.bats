#!/usr/bin/env bats
# SPDX-License-Identifier: MIT
# threadline view: the command, and its page in headless Chromium and Firefox (tests/view/*.test.js).

load helpers
load lttng
load recording
load sampling

setup_file() {
	"$ROOT/tests/view/install-tools"
}

setup() {
	enter_scratch
	unset DISPLAY WAYLAND_DISPLAY BROWSER
}

in_browser() {
	THREADLINE=$THREADLINE timeout --kill-after=5 240 node "$ROOT/tests/view/$1.test.js"
}

# small_trace DIR
small_trace() {
	printf 'start_us,end_us,function,tid\n0,10,main,1\n' | threadline import -o "$1" -
}

@test "view: pointer, keys, search, totals and the fragment" {
	in_browser interaction
}

@test "view: names are shown as text" {
	in_browser names
}

@test "view: large traces" {
	in_browser scale
}

@test "view: real recordings" {
	compile thumbnails.c
	compile steps.c
	compile waits-deadlock.c
	compile crashes.c
	in_browser recorded
}

@test "view: the holders of locks" {
	compile waits-holders.c
	in_browser holders
}

@test "view: samples" {
	needs_perf
	compile cpu-shares.c
	mv cpu-shares traced-shares
	build_shares
	in_browser samples
}

@test "view: threads' functions and command lines" {
	compile jobs.cpp
	in_browser origins
}

@test "view: arguments and results" {
	[[ $(uname -m) == x86_64 ]] || skip "--args works on x86-64 only"
	compile arguments.c -O2 -fno-instrument-functions
	in_browser arguments
}

@test "view: the page's numbers are the commands'" {
	compile thumbnails.c
	compile exact/coroutines.c
	compile hot-and-cold.c
	in_browser commands
}

@test "view: opening, zooming and searching in Firefox" {
	local version
	version=$(firefox-esr --version | grep -oE '[0-9]+' | head -1)
	((version > 140)) || skip "Playwright cannot drive Firefox $version; Debian's security updates have a later one"
	in_browser firefox
}

@test "view: without -o, names the page after the trace and opens it" {
	small_trace 'my run'
	# shellcheck disable=SC2016 # for the script
	printf '#!/bin/sh\necho "$@" >opened.new && mv opened.new opened\n' >browser
	chmod +x browser

	BROWSER="$PWD/absent:$PWD/browser --new-tab %s" threadline view 'my run/'
	wait_until 5 test -e opened
	same "$(cat opened)" "--new-tab file://$PWD/my%20run.html"

	rm opened
	mv browser xdg-open
	DISPLAY=:99 PATH=$PWD:$PATH threadline view 'my run'
	wait_until 5 test -e opened

	run -0 threadline view 'my run'
	contains "$output" "no display here; open my run.html"
	BROWSER=$PWD/absent run -0 threadline view 'my run'
	contains "$output" "cannot run $PWD/absent"
}

@test "view: a file that the user did not name is never replaced" {
	small_trace notes
	echo '<!doctype html>mine' >notes.html
	run -1 threadline view notes
	contains "$output" "notes.html exists and is not a page of Threadline's"
	same "$(cat notes.html)" '<!doctype html>mine'
}

@test "view: one trace gives one page, in a file or on standard output" {
	small_trace trace
	threadline view -o page.html trace
	threadline view -o - trace | cmp - page.html
}

@test "view: errors name the cause and leave the old page" {
	small_trace trace
	echo old >page.html
	run -1 threadline view -o page.html absent
	contains "$output" absent
	same "$(cat page.html)" old
	run -1 threadline view -o /dev/full trace
	contains "$output" "No space left"
	run -2 threadline view --max-calls 5 trace
	contains "$output" "--max-calls must be from 100"
}
