# SPDX-License-Identifier: MIT
# The man pages and the shell's completion agree with the product.

load helpers

setup_file() {
	make -s -C "$ROOT" O="$BUILD" man
}

setup() {
	enter_scratch
}

commands() {
	threadline --help | sed -n 's/^  \([a-z]\+\)  .*/\1/p'
}

# Reads a help text.
options_in_help() {
	sed -nE 's/^  (-[[:alpha:]])?(, )?(--[a-z-]+)?[= ].*/\1\n\3/p' | grep -- - |
		grep -vx -e -h -e --help | sort
}

# headings PAGE: the lines that a description hangs under, as man shows them.
headings() {
	# groff 1.24 would indent by 5.
	LC_ALL=C MANWIDTH=200 MANROFFOPT=-rBP=7n man --warnings -l "$BUILD/man/$1" 2>warnings |
		awk '/^       [^ ]/ { heading = $0; next } /^        / && heading { print heading } { heading = "" }'
	cat warnings
}

options_in_page() {
	headings "$1" | grep -oE ' --?[a-z][a-z-]*' | tr -d ' ' | sort
}

# completions WORD...: what Tab offers for the last one.
completions() {
	# shellcheck disable=SC2016 # for that shell
	PATH=$BUILD/bin:$PATH bash -c '
		. /usr/share/bash-completion/bash_completion && . "$0"
		COMP_WORDS=(threadline "$@") COMP_CWORD=$# COMP_LINE="threadline $*"
		COMP_POINT=${#COMP_LINE}
		_threadline 2>/dev/null
		printf "%s\n" "${COMPREPLY[@]}" | sort -u | xargs' "$ROOT/scripts/completion/threadline" "$@"
}

@test "each command's page has exactly the options of its help" {
	local command
	for command in $(commands); do
		echo "$command"
		[[ -s $BUILD/man/threadline-$command.1 ]]
		diff <(threadline "$command" --help | options_in_help) <(options_in_page "threadline-$command.1")
		[[ ! -s warnings ]]
	done
	contains "$(options_in_page threadline-report.1)" --sysroot
	diff <("$ROOT/scripts/threadline-session" -h | options_in_help) <(options_in_page threadline-session.1)
}

@test "the first page lists the commands, and the library's page its variables" {
	same "$(headings threadline.1 | sed -n 's/^ *threadline-\([a-z]*\)(1)$/\1/p')" "$(commands)"
	diff <(headings libthreadline.7 | grep -oE 'THREADLINE_[A-Z_]+' | sort) \
		<(strings "$BUILD"/lib/libthreadline*.so.? | grep -xE 'THREADLINE_[A-Z_]+' | sort -u)
}

@test "completion offers commands, options, values, traces and programs" {
	mkdir one.trace
	touch one.csv
	same "$(completions re)" "record replay report"
	same "$(completions report --s)" "--since --sort --symbols --sysroot"
	same "$(completions export -f c)" "callgrind chrome ctf"
	same "$(completions record -p cyg)" "cyg_profile cyg_profile_fast"
	same "$(completions tree --json on)" one.trace
	same "$(completions import on)" "one.csv one.trace"
	same "$(completions record -o one.trace --dir)" --direct
	contains "$(completions record -o one.trace --direct lttng-sess)" lttng-sessiond
}
