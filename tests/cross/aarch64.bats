# SPDX-License-Identifier: MIT
# The libraries as built for AArch64, under qemu-user. `make check-aarch64` runs this.

load ../e2e/helpers

setup() {
	enter_scratch
}

# emulate [QEMU-OPTION]... PROGRAM
emulate() {
	timeout 120 qemu-aarch64 -L /usr/aarch64-linux-gnu -E LD_LIBRARY_PATH="$SYSROOT_LIB" "$@"
}

@test "the library's unit tests pass" {
	local program
	for program in "$BUILD"/library-tests/test-*; do
		emulate "$program"
	done
}

@test "the hooks read the architecture's counter" {
	aarch64-linux-gnu-objdump -d "$LIBRARY" | grep -q 'mrs.*cntvct_el0'
}

@test "a program with threads, a jump and a fork runs through the hooks" {
	aarch64-linux-gnu-gcc -D_GNU_SOURCE -pthread -finstrument-functions -o sample \
		"$DATA/recordings/sample.c"
	emulate -E LD_PRELOAD="$LIBRARY" -E LD_DEBUG=bindings -E LD_DEBUG_OUTPUT=bindings \
		-E LTTNG_UST_REGISTER_TIMEOUT=0 ./sample
	grep -q "sample.* to $LIBRARY.*__cyg_profile_func_enter" bindings.*
}
