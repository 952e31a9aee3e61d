threadline-run(1)

; SPDX-License-Identifier: MIT

# NAME

threadline-run - start a program ready to be recorded later

# SYNOPSIS

*threadline run* [_OPTION_]... [--] _PROGRAM_ [_ARG_]...

# DESCRIPTION

Becomes _PROGRAM_, with the same pid, the library loaded and nothing recorded.
The library keeps each thread's creator and stack, so a later
*threadline record --pid*, *threadline stacks --pid* or plain LTTng session finds
them all. The options apply to all of those recordings.

# OPTIONS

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

# EXIT STATUS

The program's. 125 if the library is missing, 126 if the program cannot be run,
127 if it was not found, and 2 for wrong usage.

# EXAMPLES

```
threadline run ./server &
threadline stacks --pid $!
```

# SEE ALSO

*threadline*(1), *threadline-record*(1), *threadline-stacks*(1), *libthreadline*(7)
