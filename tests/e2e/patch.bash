# SPDX-License-Identifier: MIT
# Builds programs with no hooks, and holds their patched runs to their plain ones.

needs_x86_64() {
	[[ $(uname -m) == x86_64 ]] || skip "patching works on x86-64 only"
}

# build_plain "COMPILER FLAG..." OUTPUT SOURCE [FLAG]...
build_plain() {
	local words
	read -ra words <<<"$1"
	echo "built with: $*"
	"${words[@]}" -D_GNU_SOURCE -Wall -Wextra -Werror -pthread -o "$2" "$PROGRAMS/$3" "${@:4}"
}

# build_host "COMPILER FLAG...": ./host, with plugins/liblinked.so and plugins/libloaded.so.
build_host() {
	mkdir -p plugins
	build_plain "gcc -O2" plugins/liblinked.so patch/plugin.c -shared -fPIC -Wl,-Bsymbolic
	build_plain "gcc -Os" plugins/libloaded.so patch/plugin.c -shared -fPIC -Wl,-Bsymbolic
	build_plain "$1" host patch/host.c -Lplugins -llinked "-Wl,--enable-new-dtags,-rpath,\$ORIGIN/plugins"
}

# as_untraced OPTION... -- PROGRAM [ARG]...: records it. What the recorder says is in errors.txt.
as_untraced() {
	local program=("$@") expected
	while [[ ${program[0]} != -- ]]; do
		program=("${program[@]:1}")
	done
	expected=$(outcome timeout 60 "${program[@]:1}")
	same "$(outcome threadline record "$@")" "$expected"
	cat errors.txt
}

# counts NAME...: their calls, on one line.
counts() {
	threadline report --json | jq -r '.functions as $all | $ARGS.positional |
		map(. as $name | [$all[] | select(.name == $name) | .calls] | add // 0) | join(" ")' --args "$@"
}

# callgrind_counts PROGRAM [ARG]...: "name calls" for each function in the program's own file.
callgrind_counts() {
	timeout 300 valgrind -q --tool=callgrind --callgrind-out-file=callgrind.out --demangle=no \
		--separate-recs=1 --compress-strings=no "$@" >/dev/null || true
	awk -v own="$(realpath "$1")" '
		/^ob=/ { caller = substr($0, 4) }
		/^cob=/ { callee = substr($0, 5) }
		/^cfn=/ { name = substr($0, 5) }
		/^calls=/ { if ((callee ? callee : caller) == own) calls[name] += substr($1, 7); callee = "" }
		END { for (name in calls) print name, calls[name] }' callgrind.out | LC_ALL=C sort
}

traced_counts() {
	threadline report --json | jq -r '.functions[] | "\(.name) \(.calls)"' | LC_ALL=C sort
}
