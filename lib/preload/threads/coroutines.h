/* SPDX-License-Identifier: MIT */
/* A shadow stack for each machine stack, found by the stack pointer. */
#pragma once

#include "lib/preload/threads/thread.h"

extern struct lock coroutine_lock;

/* False if OP may happen on another stack than the thread's present one. Takes no lock. */
bool coroutines_stays_on_stack(const struct thread *thread, const struct op *op);

/* The rest must be shielded. */

/* Whether both addresses lie on one coroutine's stack, or both on the thread's own. */
bool coroutines_share_stack(const struct thread *thread, uintptr_t a, uintptr_t b);
/* The owner calls it when busy, with room in its batch. */
void coroutines_switch(struct thread *thread, uintptr_t sp, uint64_t ticks);
/* A new coroutine begins on this memory; whatever ran there is over. */
void coroutines_add(struct range extent);
/* For a thread that is gone, before it is stripped. */
void coroutines_release(struct thread *thread);
/* In a forked child, for a thread that stayed behind; no lock is needed. */
void coroutines_orphan(struct thread *thread);
