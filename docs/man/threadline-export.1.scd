threadline-export(1)

; SPDX-License-Identifier: MIT

# NAME

threadline-export - write a trace for another tool

# SYNOPSIS

*threadline export* *--format* _FORMAT_ *-o* _OUT_ [_OPTION_]... [_TRACE_]

# DESCRIPTION

Writes any trace that Threadline can read in one of these formats:

*ctf*
	For Trace Compass: its Flame Chart and Control Flow views, with no set-up.
	After moving such an export, export it onto itself to restore its names.

*chrome*
	For Perfetto and speedscope.

*folded*
	For flamegraph.pl, in nanoseconds of self time, or in samples.

*callgrind*
	For KCachegrind and *callgrind_annotate*(1).

# OPTIONS

*-f*, *--format* _FORMAT_
	One of the above.

*-o*, *--output* _OUT_
	A directory for *ctf*; otherwise a file, or *-* for standard output.

*--max-size* _SIZE_
	For *chrome* and *ctf*: drop the shortest calls to stay under _SIZE_, and say
	which threshold that took. *none* keeps all. The default is 200M for *chrome*,
	and *none* for *ctf*.

*--min-duration* _T_
	For *chrome* and *ctf*: drop the calls that are shorter than _T_. Trace
	Compass analyses a million calls in about two minutes.

*--no-args*
	For *chrome*: leave out the arguments and results of *record --args*, which
	speedscope would put into the names of the calls.

*--samples*
	For *folded* and *callgrind*: write the samples, even if the trace has calls
	too. *chrome* and *ctf* always have both, on separate rows.

*--by-thread*
	For *folded*: begin each stack with its thread.

*--on-cpu*
	For *folded*: count only the time on a CPU. This needs scheduling data, or else
	gives the samples.

; reading options

# SEE ALSO

*threadline*(1), *threadline-view*(1), *babeltrace2*(1)
