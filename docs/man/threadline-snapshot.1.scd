threadline-snapshot(1)

; SPDX-License-Identifier: MIT

# NAME

threadline-snapshot - save what a flight recorder holds now

# SYNOPSIS

*threadline snapshot* *--pid* _PID_ [*-o* _DIR_]

# DESCRIPTION

Saves the recent past of a program that runs under *threadline record --flight*.
The program and its recording go on. However often the buffers have wrapped, the
snapshot has function names, thread names, creators and outer frames.

# OPTIONS

*--pid* _PID_
	A process of the recorded program, or its recorder.

*-o*, *--output* _DIR_
	Write to _DIR_, by default *threadline.snapshot*. An earlier one there moves
	to _DIR_.old.

# SEE ALSO

*threadline*(1), *threadline-record*(1)
