threadline-doctor(1)

; SPDX-License-Identifier: MIT

# NAME

threadline-doctor - check this machine, and a program, for recording

# SYNOPSIS

*threadline doctor* [_OPTION_]... [_PROGRAM_]

# DESCRIPTION

Checks the version of lttng-tools, that the library loads, that a daemon starts
and runs a session, the room in /dev/shm, the clock source, lttng-modules and the
right to perf events. Each finding comes with its fix.

It records 100 known calls through the collector, from inside a program and as
direct events, and reads them back.

For _PROGRAM_, which is not run, it checks whether it is instrumented, stripped,
statically linked, setuid or of another architecture, or has hooks of its own.

# OPTIONS

*--patch* _GLOB_[@_MODULE_]
	Count the matching functions of _PROGRAM_ and its libraries that can be patched,
	and give the reason for each of the others. May repeat.

*--libcalls*
	The same for the executable's calls into shared libraries.

*--args* _GLOB_[@_MODULE_][=_TYPES_]
	The same, and name the matching functions whose types are not known.

# EXIT STATUS

1 if something prevents recording, and otherwise 0.

# SEE ALSO

*threadline*(1), *threadline-record*(1)
