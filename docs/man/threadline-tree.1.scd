threadline-tree(1)

; SPDX-License-Identifier: MIT

# NAME

threadline-tree - show processes and threads, nested by creator

# SYNOPSIS

*threadline tree* [_OPTION_]... [_TRACE_]

# DESCRIPTION

Shows each thread under the thread that created it, with its lifetime, its own
function (for a *std::thread*, the one that it was given) and the calls that led
to its creation. A child process hangs under the thread that started it, with
its command line, which the recording stores. A creator that was not observed is
never guessed.

Where the trace has scheduling, each thread's CPU time and cores are shown too.
With *--function*, it lists the threads that ran a matching call.

# OPTIONS

*-a*, *--all*
	Print a row for every thread, and long command lines whole. By default, ten
	or more like siblings fold into one row.

*--json*
	Print JSON, with every thread.

; reading options

# SEE ALSO

*threadline*(1), *threadline-stacks*(1), *threadline-view*(1)
