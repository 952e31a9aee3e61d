threadline-session(1)

; SPDX-License-Identifier: MIT

# NAME

threadline-session - record with nothing but lttng-tools and the library

# SYNOPSIS

*threadline-session* [_OPTION_]... [--] _PROGRAM_ [_ARG_]...

# DESCRIPTION

A POSIX shell script for small boards, where *threadline*(1) is not installed. It
runs _PROGRAM_ in a plain LTTng session, which records every process that has the
library and uses the same session daemon.

A program that is killed loses the calls that it has not sent yet.

No symbols are saved: read the trace with *--sysroot* on another machine.

# OPTIONS

*-d*
	Write one LTTng event for each entry and exit.

*-o* _DIR_
	Write to _DIR_, which must be new or empty; by default *threadline.trace*.

*-u* _URL_
	Stream to an *lttng-relayd*(8) instead.

*-l* _LIBRARY_
	The path of libthreadline.so. By default it is looked for near the script,
	then by the loader.

# SEE ALSO

*threadline*(1), *libthreadline*(7), *lttng*(1)
