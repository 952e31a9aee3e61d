# SPDX-License-Identifier: MIT
# What every benchmark needs: the product, a scratch directory, timings and their medians.
# shellcheck disable=SC2034 # the variables are for the scripts that source this file

ROOT=$(cd "$(dirname "${BASH_SOURCE[0]}")/../.." && pwd)
BUILD=${THREADLINE_BUILD:-$ROOT/build}
THREADLINE=$BUILD/bin/threadline

SCRATCH=$(mktemp -d)
# The pid of what a benchmark keeps running, if anything.
BACKGROUND=
trap '[[ -z $BACKGROUND ]] || kill "$BACKGROUND"; wait; rm -rf "$SCRATCH"' EXIT
cd "$SCRATCH" || exit
export LTTNG_HOME=$SCRATCH

# timed NAME COMMAND...: adds a line of wall seconds, CPU seconds and peak KiB to NAME.runs, and
# leaves the output in NAME.out. The CPU time includes children; the peak is the largest process's.
timed() {
	if ! command time -o usage -f '%e %U %S %M' "${@:2}" >"$1.out" 2>errors; then
		cat errors >&2
		return 1
	fi
	awk '{ print $1, $2 + $3, $4 }' usage >>"$1.runs"
}

# median NAME [COLUMN]: of the lines in NAME.runs.
median() {
	cut -d' ' -f"${2:-1}" "$1.runs" | sort -g | awk '{ v[NR] = $1 } END { print v[int((NR + 1) / 2)] }'
}
