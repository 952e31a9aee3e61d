threadline-waits(1)

; SPDX-License-Identifier: MIT

# NAME

threadline-waits - show who waited on what, and for whom

# SYNOPSIS

*threadline waits* [_OPTION_]... [_TRACE_]

# DESCRIPTION

Ranks mutexes and read-write locks by the time that threads lost in them, and
their holders by how much of that each caused. For each lock it shows the longest
wait, with the stacks of the waiter and of those who held the lock meanwhile.

Condition variables, semaphores, barriers and joins follow in a second table,
since idle threads wait on them too. Each has the thread that ended its waits.
Threads that wait for each other in a cycle are shown as a deadlock.

_TRACE_ must have been recorded with *--waits*. Only waits that really blocked
are in it. Where the thread that ended a wait cannot be known, none is named. The
selection options choose the waiters.

# OPTIONS

*--by-site*
	Print a row for each function that waits, over all its objects. Wrappers of
	locks, such as *item_lock* or *Mutex::Lock*, count as their callers.

*--kind* _KIND_,...
	Rank only these of *mutex*, *rwlock*, *cond*, *semaphore*, *barrier* and
	*join*. Blocked threads and deadlocks are still shown.

*-a*, *--all*
	Print every object, holder and blocked thread, and stacks in full. By default
	there are 20 locks, and details of the first 5.

*--json*
	Print JSON, with every object.

; reading options

# SEE ALSO

*threadline*(1), *threadline-record*(1), *threadline-stacks*(1)
