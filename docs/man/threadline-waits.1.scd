threadline-waits(1)

; SPDX-License-Identifier: MIT

# NAME

threadline-waits - show who waited on what, and for whom

# SYNOPSIS

*threadline waits* [_OPTION_]... [_TRACE_]

# DESCRIPTION

Ranks mutexes, read-write locks, condition variables, semaphores, barriers and
joins by the time that threads lost in them. For each it shows the longest wait,
with the stack of the waiter and that of the thread that ended the wait. Threads
that wait for each other in a cycle are shown as a deadlock.

_TRACE_ must have been recorded with *--waits*. Only waits that really blocked
are in it. Where the thread that ended a wait cannot be known, none is named. The
selection options choose the waiters.

# OPTIONS

*--kind* _KIND_,...
	Rank only these of *mutex*, *rwlock*, *cond*, *semaphore*, *barrier* and
	*join*. Blocked threads and deadlocks are still shown.

*-a*, *--all*
	Print every object and blocked thread, and stacks in full. By default there
	are 20 rows, and the longest waits of the first 5.

*--json*
	Print JSON, with every object.

; reading options

# SEE ALSO

*threadline*(1), *threadline-record*(1), *threadline-stacks*(1)
