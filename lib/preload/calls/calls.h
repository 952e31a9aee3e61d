/* SPDX-License-Identifier: MIT */
/* The general path: every change to a shadow stack that the hooks' fast paths do not make. */
#pragma once

#include "lib/preload/threads/thread.h"

/* THREAD is the caller's own. If a hook is in progress below the caller, OP waits for it. */
void calls_submit(struct thread *thread, struct op *op);

/* Brings the shadow stack up to date for code that runs at SP. */
static inline void calls_sync(struct thread *thread, uintptr_t sp)
{
	calls_submit(thread, &(struct op){ .kind = OP_SYNC, .sp = sp });
}

/* The same, for code that will never return to a hook that it may have interrupted. */
void calls_sync_for_good(struct thread *thread, uintptr_t sp);
