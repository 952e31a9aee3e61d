threadline(1)

; SPDX-License-Identifier: MIT

# NAME

threadline - trace the calls and the thread tree of a program through LTTng

# SYNOPSIS

*threadline* _COMMAND_ [_OPTION_]... [_ARG_]...++
*threadline* *--help* | *--version* | *help* _COMMAND_

# DESCRIPTION

Threadline shows which thread created which, what each thread was executing, and
whom it waited for. Compile with *-finstrument-functions*, record, and ask:

```
cc -g -pthread -finstrument-functions -o app app.c
threadline record ./app
threadline tree
threadline report
```

_TRACE_ is a directory with one or more CTF traces anywhere below it, by default
*threadline.trace*. Stock cyg-profile traces and LTTng kernel traces are read
too. _T_ is a number with a unit, such as *250us* or *1.5s*; _SIZE_ is like *64M*.

Results go to standard output; warnings and errors go to standard error. Lost
calls, and a recording that was cut short, always get a warning. An output file
or directory appears whole or not at all. Every command takes *-h* and *--help*.

# COMMANDS

*threadline-record*(1)
	Record a program, or a running process.

*threadline-run*(1)
	Start a program ready to be recorded later.

*threadline-stacks*(1)
	Show every thread's stack, now or at a time in a trace.

*threadline-snapshot*(1)
	Save what a flight recorder holds now.

*threadline-tree*(1)
	Show processes and threads, nested by creator.

*threadline-report*(1)
	Show calls, total and self time for each function.

*threadline-graph*(1)
	Show the merged call tree, or who calls a function.

*threadline-slowest*(1)
	Show the longest single calls.

*threadline-replay*(1)
	Show the calls in order, indented.

*threadline-waits*(1)
	Show who waited on what, and for whom.

*threadline-export*(1)
	Write a trace for Trace Compass, Perfetto, flamegraph.pl or KCachegrind.

*threadline-view*(1)
	Show a trace as one self-contained web page.

*threadline-import*(1)
	Turn another tool's call log into a trace.

*threadline-inspect*(1)
	Show a trace's streams, packets and byte offsets.

*threadline-doctor*(1)
	Check this machine, and a program, for recording.

# EXIT STATUS

0 when done, 1 after a failure, 2 for wrong usage, and 3 if *report --fail-above*
found a slower function. *record* and *run* pass on the program's status.

# ENVIRONMENT

*NO_COLOR*
	Turns colour off. It appears only on a terminal.

*TMPDIR*
	Where large traces are spilled while they are read or converted.

*BROWSER*
	What *view* opens its page with.

*libthreadline*(7) has the variables that act inside a traced program.

# FILES

Below the prefix that the command is installed in:

share/doc/threadline/
	The manual, with the keys of the JSON output and the reference of events.

share/threadline/profiles/
	The bundled profiles of *record*.

share/threadline/tracecompass/
	XML analyses for Trace Compass.

# SEE ALSO

*libthreadline*(7), *threadline-session*(1), *lttng*(1), *babeltrace2*(1)
