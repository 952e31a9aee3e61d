libthreadline(7)

; SPDX-License-Identifier: MIT

# NAME

libthreadline - LTTng-UST provider of function calls and the thread tree

# SYNOPSIS

*LD_PRELOAD=libthreadline.so* _PROGRAM_++
*cc* _FILE_... *$(pkg-config --cflags --libs threadline)*

# DESCRIPTION

The library provides the hooks of *-finstrument-functions*. It keeps every
thread's creator, name and call stack from the start of the process, and dumps
them whenever an LTTng session starts. It has no functions to call.
*threadline-record*(1) and *threadline-run*(1) load it; a plain session works too:

```
lttng create
lttng enable-event -u 'threadline:*'
lttng start
LD_PRELOAD=libthreadline.so ./app
lttng destroy
```

The session picks the encoding of calls by the events that it enables:

*threadline:calls*
	Packed: one event for each batch of one thread's entries and exits. In a plain
	session, a process that is killed loses the calls that it has not sent yet.

*lttng_ust_cyg_profile:func_entry*, *lttng_ust_cyg_profile:func_exit*
	Direct: one event each, as from *lttng-ust-cyg-profile*(3). Add the contexts
	*vpid*, *vtid* and *procname*.

The other *threadline:\** events tell of processes, threads and modules, and need
no context. Preload *libthreadline-waits.so* after the library to add waits.

For a program that it starts, *threadline record* preloads *libthreadline-bare.so*
instead, unless it needs direct events or the program's own tracepoints. That is
the same library without lttng-ust. It writes to shared memory, and a collector
emits the events. The manual's _library.md_ lists its system calls, for seccomp
filters.

# ENVIRONMENT

These are read once, when the program starts. A value that is not understood is
ignored, and the reading commands warn of it.

*THREADLINE_MIN_DURATION*=_T_
	Keep only the calls that last _T_ or longer, as in *10us*, and their callers.
	This needs the packed encoding.

*THREADLINE_MAX_DEPTH*=_N_
	Keep only the outermost _N_ levels of calls.

*THREADLINE_ONLY*=_GLOB_;...
	Keep matching functions and all that they call.

*THREADLINE_SKIP*=_GLOB_;...
	Drop matching functions, and keep what they call.

*THREADLINE_LIGHT*=1
	Only count the calls of functions that prove hot and tiny.

*THREADLINE_KEEP*=_GLOB_;...
	Exempt matching functions from that.

*THREADLINE_PATCH*=_GLOB_[@_MODULE_];...
	Trace the matching functions by changing their code in memory.

*THREADLINE_LIBCALLS*=1
	Trace the executable's calls into shared libraries.

*THREADLINE_ARGS*=_GLOB_[@_MODULE_][=_TYPES_];...
	Record the arguments and results of the matching functions.

*THREADLINE_PLANNER*=_PATH_
	The program that those three need, _PREFIX_/lib/threadline/threadline-planner.

*THREADLINE_NAMES*=_LINES_
	Each line has a symbol, a space and its demangled name, for the patterns of a
	program that has no demangler. *threadline record* and *run* set it.

*THREADLINE_TRIGGER_SLOW*=_GLOB_:_T_
	Emit *threadline:slow_call* when a matching call takes longer than _T_.

*THREADLINE_BATCH_SIZE*=_SIZE_
	The size of a packed batch, from 2K to 64K. It must fit in a sub-buffer, as
	the default of 3584 bytes always does.

*THREADLINE_CLOCK*=*auto*|*monotonic*
	With *monotonic*, packed calls read the trace's clock even where the cycle
	counter can be trusted.

*THREADLINE_LOG*=_FILE_
	Append the library's log to _FILE_: its start, forks, modules, what the
	sessions want, and why it could not record. Give an absolute path.

*THREADLINE_SPOOL*, *THREADLINE_FLIGHT*
	Set by *threadline record*, for its own use. The first is the path of the
	collector's socket.

# SEE ALSO

*threadline*(1), *threadline-session*(1), *lttng-ust*(3), *lttng*(1)
