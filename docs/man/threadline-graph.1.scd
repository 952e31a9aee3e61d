threadline-graph(1)

; SPDX-License-Identifier: MIT

# NAME

threadline-graph - show the merged call tree, or who calls a function

# SYNOPSIS

*threadline graph* [_OPTION_]... [_TRACE_]++
*threadline graph* *--callers* *--function* _GLOB_ [_OPTION_]... [_TRACE_]

# DESCRIPTION

Merges the calls of all threads by their path, and shows the calls, total time
and self time of each path, the largest first. With *--function*, the matching
functions are the roots.

A call of a function that is on the path already gets one line, marked
(recursive), and what it calls is counted under that function further up.

A trace with samples and no calls gives the tree of its samples. Its times are
estimates of CPU time.

# OPTIONS

*--callers*
	Show the callers of each function that *--function* matches, their callers,
	and so on. Every line has the part of that function's calls and time that came
	this way. Callers that repeat those figures follow on the line, after *<*.

*--on-cpu*
	Count only the time on a CPU. This needs scheduling data, or else samples.

*--samples*
	Show the tree of the samples, even if the trace has calls too.

*--min-share* _P_%
	Fold the branches with less than this share of all time into one line. With
	*--callers*, a branch stays if it has this share of the function's time or of
	its calls. The default is 1%, with *--callers* 5%, and with *--json* 0.

*--max-depth* _N_
	Fold what lies below the first _N_ levels.

*--json*
	Print JSON.

; reading options

# SEE ALSO

*threadline*(1), *threadline-report*(1), *threadline-slowest*(1)
