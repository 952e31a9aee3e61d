# SPDX-License-Identifier: MIT
# The real programs, from the sources in Debian's packages. They take a minute to build, so they stay
# in the build directory.

# shellcheck source=tests/bench/peers.bash
. "$(dirname "${BASH_SOURCE[0]}")/peers.bash"

# build_once NAME COMPILER SOURCE [ARGUMENT]...: makes ./NAME.
build_once() {
	local program=$BUILD/bench/$1
	mkdir -p "$BUILD/bench"
	[[ $program -nt $3 ]] || "$2" "${INSTRUMENTED[@]}" -o "$program" "${@:3}"
	ln -sf "$program" .
}

build_duktape() {
	build_once duktape gcc "$ROOT/tests/programs/duktape-pool.c" -I/usr/share/duktape \
		/usr/share/duktape/duktape.c -lm
}

build_json() {
	build_once json g++ "$ROOT/tests/bench/json-load.cpp"
}

# This is the one binary package that has Lua's C source.
build_lua() {
	cp -rp /usr/share/cargo/registry/lua52-sys-*/lua/src lua-source
	rm lua-source/luac.c
	# With a random seed for its hashes, no two runs would make the same calls.
	sed -i 's/g->seed = makeseed(L)/g->seed = 0/' lua-source/lstate.c
	build_once lua gcc lua-source/*.c -DLUA_USE_POSIX -lm
}
