threadline-import(1)

; SPDX-License-Identifier: MIT

# NAME

threadline-import - turn another tool's call log into a trace

# SYNOPSIS

*threadline import* [_OPTION_]... _FILE_

# DESCRIPTION

Turns a call log into a CTF trace, for Trace Compass and for the other commands.
_FILE_ is CSV, TSV, JSON Lines, Chrome trace JSON, ftrace function_graph text, or
any line format that *--pattern* describes; *-* is standard input. It may be
compressed with gzip, and its rows may be
unsorted. A faulty row is an error that names its line, and nothing is written.

# OPTIONS

*-o*, *--output* _DIR_
	Write the trace to _DIR_, by default *threadline.trace*.

*--format* _F_
	One of *csv*, *tsv*, *jsonl*, *chrome*, *ftrace* and *pattern*. By default it
	is detected.

*--pattern* _REGEX_
	Read lines through named groups, which are the columns below. A group named
	*enter*, *exit* or *message* sets the event by matching. May repeat.

*--column* _COLUMN_=_HEADER_
	Take a column from another header, as in *tid=Agent*. May repeat.

*--time-unit* _U_
	The unit of times that have none: *ns*, *us*, *ms*, *s*, *min* or *h*.

*--decimal-mark* _MARK_
	*point* or *comma*, for numbers such as 1,234.

*--date-order* _ORDER_
	*dmy*, *mdy* or *ymd*, for dates such as 01/02/2024.

*--symbols* _FILE_
	Name the addresses in ftrace text from this copy of _/proc/kallsyms_.

*--detail*
	Add clang's detail, the header or template, to each name.

*--lenient*
	Repair or skip faulty rows, and count them.

# COLUMNS

*time* with *event*
	One row for each event: *enter*, *exit* or *message*. Or:

*start* with *end* or *duration*
	One row for each call.

*function*, *tid*
	What ran, and where. The tid may be a word.

*pid*, *name*, *ptid*, *cpu*
	Optional: the process, the thread's name, its creator and its core.

*to*
	On a message row, the receiving thread.

The time unit comes from the value (12us, ISO 8601), else the header (time_us),
else *--time-unit*. Otherwise times are nanoseconds if all are integers, and
seconds if not.

# EXAMPLES

```
threadline import -o calls.trace calls.csv
uftrace dump --chrome | threadline import -o app.trace -
```

# SEE ALSO

*threadline*(1), *threadline-view*(1)
