threadline-stacks(1)

; SPDX-License-Identifier: MIT

# NAME

threadline-stacks - show every thread's stack, now or at a time in a trace

# SYNOPSIS

*threadline stacks* [_OPTION_]... [_TRACE_]++
*threadline stacks* [_OPTION_]... *--pid* _PID_

# DESCRIPTION

Shows the thread tree with each thread's stack, outermost call first. Siblings
with the same stack are grouped. By default the time is the end of the trace:
after a crash, that is where each thread was. The thread that faulted is named
first. Where it cannot be known, as after SIGKILL, none is marked.

With *--pid* and no _TRACE_, it asks a running process that has the library. The
process is not stopped, unless *--unwind* is given. For a process under
*threadline record* it asks the recorder, and must run as the recorder's user.

With *--function*, it keeps the threads that are inside a matching call.

# OPTIONS

*--at* _T_
	Show the stacks at this time after the start of the trace.

*-a*, *--all*
	Print every thread by itself, and stacks of over 64 lines in full.

*--unwind*
	With *--pid*, unwind the real stacks of any process, with or without the
	library. Each thread in turn is stopped for a moment, through *ptrace*(2).

*--json*
	Print JSON.

; reading options

# SEE ALSO

*threadline*(1), *threadline-run*(1), *threadline-waits*(1)
