## Selection and symbols

Different options must all hold, and a repeated one matches any of its values.

*--tid* _TID_,...
	Only these threads.

*--pid* _PID_,...
	Only these processes.

*--thread* _GLOB_
	Only threads whose last name matches. This reads the trace twice.

*--function* _GLOB_
	Only matching calls, as outermost frames, with all that they call. The
	pattern is tried on the demangled name, on that name without its types, and
	on the linker's symbol.

*--since* _T_, *--until* _T_
	Only this range of time from the start of the trace, as in *250us* or *1.5s*.
	Calls and waits are cut to it.

*--helpers*
	Show the threads of LTTng and Threadline too.

*--sysroot* _DIR_
	Look for the traced binaries and their debug files below _DIR_ first.

*--symbols* _FILE_
	Take names from the output of *nm*(1), or from a perf map. May repeat.

# INCOMPLETE TRACES

A warning on standard error says if the recording was cut short, is damaged or
is still being written. Another says how many calls were lost, or that their
number is unknown; or that only other events were, such as the kernel's.

Where *--json* prints one object, its *complete* is true if the recording was
finished properly, false in the cases above, and null if the trace cannot tell.
Its *lost_calls* is null if some loss of calls could not be counted, and leaves
out what the program did after a recording was cut short.
