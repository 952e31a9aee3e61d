threadline-inspect(1)

; SPDX-License-Identifier: MIT

# NAME

threadline-inspect - show a trace's streams, packets and byte offsets

# SYNOPSIS

*threadline inspect* [_OPTION_]... [_TRACE_]

# DESCRIPTION

Lists the streams, packets and event classes of a trace by LTTng or Threadline.
For one packet, it lists every event and field with its offset in the file, its
bytes and its value, and decodes packed batches. Every offset is checked: the
bytes there must be the value that libbabeltrace2 reads.

# OPTIONS

*--stream* _STREAM_
	Only this stream, by number or by file name, which may be a glob.

*--packet* _N_
	List the events and fields of this packet of the stream, counting from 0.

*--json*
	Print JSON.

# SEE ALSO

*threadline*(1), *babeltrace2*(1)
