threadline-report(1)

; SPDX-License-Identifier: MIT

# NAME

threadline-report - show calls, total and self time for each function

# SYNOPSIS

*threadline report* [_OPTION_]... [_TRACE_]

# DESCRIPTION

Shows each function's calls, its total time, its self time (without the traced
functions that it calls) and percentiles of its duration. Times are wall time,
summed over threads, and a recursion counts once in the total. Where the trace has scheduling, the
total is split into on-CPU, pre-empted and blocked.

A call that began before the trace, outlasted it or lost its end counts in the
total and self times only, as far as it was seen.

# OPTIONS

*--by-thread*
	Print one table for each thread.

*--on-cpu*
	Count only the time on a CPU in the total and self times. This needs
	scheduling data; with samples alone, only those are shown.

*--diff* _OTHER_
	Show the change from the trace _OTHER_ to _TRACE_, the largest first.

*--fail-above* _P_%
	With *--diff*, exit with 3 if the total time of a selected function grew by
	more than _P_% and by more than noise. Noise is 5 ms, or twice the standard
	error of the difference if that is more. Functions that only one trace has, or
	that *--light* muted, are not judged. The status is 1 if none is left, or if
	either trace lacks calls.

*-s*, *--sort* _KEY_
	Put the largest _KEY_ first: *self* (the default), *name*, *calls*, *total*,
	*min*, *max*, *p50*, *p90*, *p99*, *incomplete*, *unwound*, *on-cpu*,
	*preempted*, *blocked*, *self-on-cpu*, *self-preempted* or *self-blocked*, *samples*, *self-samples*.

*-r*, *--reverse*
	Sort the other way.

*-n*, *--top* _N_
	List only the first _N_ functions, or all for 0. The default is all, but a
	screenful on a terminal.

*--callees*
	With *--function*, also list what the matching functions call.

*--advise*
	Name the tiny hot functions that cause most of the overhead, estimate the
	saving, and print the options and compiler flags that leave them out.

*--json*, *--csv*
	Print JSON, or CSV with the same columns.

; reading options

# SEE ALSO

*threadline*(1), *threadline-replay*(1), *threadline-view*(1)
