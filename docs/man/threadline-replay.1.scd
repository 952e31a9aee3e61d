threadline-replay(1)

; SPDX-License-Identifier: MIT

# NAME

threadline-replay - show the calls in order, indented

# SYNOPSIS

*threadline replay* [_OPTION_]... [_TRACE_]

# DESCRIPTION

Shows each thread's calls in order, with the program's own tracepoints, waits
and messages inside the calls where they happened. A call is marked if it was
entered before the recording (inherited), was left by a jump or an exception
(unwound), had not ended (still open), or lost its end in a gap.
After *record --args*, calls have their arguments and results.

# OPTIONS

*-i*, *--interleave*
	Merge the threads in order of time. By default they follow each other.

*--max-depth* _N_
	Show only the outermost _N_ levels of calls.

*--min-duration* _T_
	Show only the calls and waits that lasted this long. A tracepoint or a
	message is shown if the call that it happened in is.

*--json*
	Print one JSON object to a line, for each call.

*--events*
	With *--json*, also print one for each tracepoint, wait, message and gap.

; reading options

# SEE ALSO

*threadline*(1), *threadline-report*(1), *threadline-stacks*(1)
