threadline-slowest(1)

; SPDX-License-Identifier: MIT

# NAME

threadline-slowest - show the longest single calls

# SYNOPSIS

*threadline slowest* [*--function* _GLOB_] [_OPTION_]... [_TRACE_]

# DESCRIPTION

Shows the longest calls, each with its thread, its start, its stack, its self
time and the *threadline replay* command that shows what it did. With
*--function*, only the calls of matching functions compete, and their stacks stay
whole.

After *record --sched* or *--kernel*, a call also has its shares on a CPU,
pre-empted and blocked, and its longest blocked stretch. After *record --waits*,
it has its longest wait, the object waited on, and who held that or ended the wait.
After *record --args*, it has its arguments and result.

Calls that began before the trace, outlasted it or lost their end have no known
duration. They follow in a list of their own, if what was seen of them is long
enough. Calls that *--light* only counted, and samples, have no duration at all.
A warning says if *--function* matches a function that *--light* has muted.

# OPTIONS

*-n*, *--top* _N_
	Show _N_ calls, at most a million. The default is 10.

*--json*
	Print JSON.

; reading options

# SEE ALSO

*threadline*(1), *threadline-graph*(1), *threadline-replay*(1)
