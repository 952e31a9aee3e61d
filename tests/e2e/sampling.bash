# SPDX-License-Identifier: MIT
# For the tests of samples and of unwinding. Load it after helpers.

# build_shares [FLAG]...: tests/programs/cpu-shares.c, as a distribution would build it.
build_shares() {
	compile cpu-shares.c -O2 -fomit-frame-pointer -fno-instrument-functions "$@"
}

# sampled JQ-FILTER [REPORT ARGUMENT]...: the filter gets the functions by name, and all in $report.
sampled() {
	threadline report --json "${@:2}" | holds ". as \$report | .functions | INDEX(.name) | $1"
}

# samples_with REGEX [EXPORT ARGUMENT]...: how many samples have a stack that matches.
samples_with() {
	threadline export --format folded -o - "${@:2}" | { grep -E "$1" || true; } |
		awk '{ sum += $NF } END { print sum + 0 }'
}

# start_shares MODE: runs it without the library, and sets SERVER.
start_shares() {
	background server ./cpu-shares "$1"
	await_server server
}
