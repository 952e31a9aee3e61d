threadline-view(1)

; SPDX-License-Identifier: MIT

# NAME

threadline-view - show a trace as one self-contained web page

# SYNOPSIS

*threadline view* [_OPTION_]... [_TRACE_]

# DESCRIPTION

Writes one HTML file with the thread tree, call stacks, cores and messages on a
timeline, a flame graph, and a table of functions or of the locks that were
waited on. A banner names the thread that faulted, or the cycle of a deadlock.

It needs no server and no network. It holds the names of threads, functions and
source files, command lines, and any arguments that were recorded.

Without *-o*, the page is named after the trace's directory, and opened with
*$BROWSER* or *xdg-open*(1).

# OPTIONS

*-o*, *--output* _FILE_
	Write the page to _FILE_, or for *-* to standard output, and do not open it.

*--title* _TEXT_
	Head the page with this instead of the trace's name.

*--max-calls* _N_
	Keep up to _N_ calls one by one; the default is 500000. Beyond that, the
	shortest are drawn as density. Totals stay exact, except for a time range
	that is chosen in the page.

; reading options

# SEE ALSO

*threadline*(1), *threadline-export*(1)
