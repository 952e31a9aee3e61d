threadline-record(1)

; SPDX-License-Identifier: MIT

# NAME

threadline-record - record a program, or a running process

# SYNOPSIS

*threadline record* [_OPTION_]... [--] _PROGRAM_ [_ARG_]...++
*threadline record* [_OPTION_]... *--pid* _PID_++
*threadline record* [_OPTION_]...

# DESCRIPTION

Runs _PROGRAM_ in an LTTng session of its own, and records its threads and calls
and those of every process that it starts. Calls appear for code that was
compiled with *-finstrument-functions*. No set-up and no privilege is needed.

The program keeps its standard streams and its own *LD_PRELOAD*. Signals to the
recorder are passed to it. If it crashes or is killed, its last calls are kept,
and the summary names the thread that faulted.
The names of the functions that ran are saved with the recording.

The program writes to shared memory, and *threadline-collector* emits its events.
Only *--direct* and the program's own events load lttng-ust into it. If the
collector is stopped or killed, the program waits for at most 5 s and goes on.

With *--pid*, it records a running process that has the library, until Ctrl-C,
*--duration* or the end of the process. Filters and *--trigger-slow* then hold for
as long as the recording, and are refused while another session records that
process; *--light* and patches must be given to *threadline run*. With neither a program nor a pid, it
records every process that the session daemon knows, until Ctrl-C.

# OPTIONS

## Where, and for how long

*-o*, *--output* _DIR_
	Write to _DIR_, by default *threadline.trace*. An earlier recording there
	moves to _DIR_.old; any other directory that is not empty is refused.

*--name* _NAME_
	Name the session, and make _NAME_.trace the default _DIR_.

*--url* _URL_
	Stream to the relay at net://_HOST_[:_CONTROL-PORT_[:_DATA-PORT_]]. The relay
	protocol is neither authenticated nor encrypted. Function names are streamed
	too; with *--pid* they are saved in the local directory.

*--pid* _PID_
	Record this running process, and the children that start meanwhile. Unless
	it is only sampled, it must not have been started by *threadline record*.

*--duration* _T_
	End the recording after _T_. The program goes on.

*--flight* _SIZE_
	Keep only the latest _SIZE_ of calls, in memory. They are saved when the
	program ends or crashes, and by *threadline-snapshot*(1).

*--trigger-slow* _GLOB_:_T_
	With *--flight*, save _DIR_.slow-_N_ when a matching call returns after more
	than _T_: at most once a second, and 32 times in all. The snapshot names that
	call.

## How

*--direct*
	Write an LTTng event for each entry and exit, as stock cyg-profile does.
	Trace Compass opens that as it is, at many times the cost of the default.

*--lossy*
	When a buffer is full, drop and count calls. By default the thread waits.

*--buffer-size* _SIZE_
	LTTng's buffer for each CPU. The default is at most 4M. The collector has one
	set, and so has each process with lttng-ust in it.

## What

*--min-duration* _T_
	Keep only the calls that last _T_ or longer, and their callers. A call that
	is still running at the end is kept. This needs the packed encoding.

*--max-depth* _N_
	Keep only the outermost _N_ levels of calls.

*--only* _GLOB_
	Keep matching functions and all that they call. May repeat.

*--skip* _GLOB_
	Drop matching functions, and keep what they call. May repeat.

*--light*
	Once a function has proved hot and tiny, count its calls and no longer time
	them. Not with *--min-duration* or *--max-depth*.

*--keep* _GLOB_
	With *--light*, time every call of matching functions. May repeat.

*--patch* _GLOB_[@_MODULE_]
	Trace the matching functions of a program that was built with no flag, by
	changing its code in memory. _MODULE_ names a library, such as *libz*; without
	it, the executable is meant. May repeat. On x86-64 only.

*--libcalls*
	Trace the executable's calls into shared libraries, in the same way.

*--args* _GLOB_[@_MODULE_][=_TYPES_]
	Patch the matching functions, and record their arguments and results. Types
	come from DWARF, from a table of libc's functions, or from _TYPES_, as in
	*'lookup=str key, int -> ptr'*. Strings are cut at 128 bytes. The trace then
	holds the program's data. May repeat. See the manual's _arguments.md_.

*--waits*
	Also trace who waits for whom, for *threadline-waits*(1).

*--sample*
	Sample the stacks of running threads, through perf events. This needs no
	rebuild and no frame pointers. It works on a static program, and with *--pid*
	on a process that lacks the library, together with all its descendants.

*--sample-rate* _HZ_
	With *--sample*, take _HZ_ samples for each second of a thread's CPU time:
	from 1 to 10000, and by default 999.

*--sched*
	Record when and where each thread runs, through perf events. This needs no
	kernel module.

*--kernel*
	Add an LTTng kernel trace. This needs lttng-modules, and root or the
	*tracing* group.

*-e*, *--event* _GLOB_,...
	Also record these LTTng-UST tracepoints of the program's own. To mark a request
	or a phase, call *lttng_ust_tracef*(3) and give *-e 'lttng_ust_tracef:\*'*.

*-a*, *--all*
	Record every user-space event, and every kernel event if that is possible.

*--stateless*
	Add pid, tid and procname to each kernel event.

## Profiles and scripts

*-p*, *--enable-profile* _A_,_B_
	Take events and settings from these profiles, given by name or by path. Those
	of lttng-utils load unchanged.

*--list-profiles*
	List the profiles, and the directories in which they are looked for.

*--list-profile* _A_,_B_
	Show all that these profiles enable.

*-n*, *--dry-run*
	Print a shell script of plain *lttng*(1) commands, and record nothing. The
	script uses no collector.

*-v*, *--verbose*
	Print that script on standard error, and record.

# EXIT STATUS

The program's, or 128 plus the signal that killed it. 125 if the recording
failed, 126 if the program cannot be run, 127 if it was not found, and 2 for
wrong usage. Without a program, a failure is 1.

# EXAMPLES

```
threadline record ./app --its-option
threadline record --min-duration 10us --skip 'std::*' ./app
threadline record --pid 4242 --duration 5s
threadline record --sample --pid 4242 --duration 5s
threadline record --flight 64M --trigger-slow 'handle_*:50ms' ./server
```

# SEE ALSO

*threadline*(1), *threadline-run*(1), *threadline-snapshot*(1),
*threadline-doctor*(1), *libthreadline*(7), *lttng-relayd*(8)
