/* SPDX-License-Identifier: MIT */
/* Which frames an exception has left, when it stops in a function to clean up or to be caught. */
#pragma once

#include "lib/preload/threads/thread.h"

struct landing {
	uintptr_t sp, function, thrown_at;
	const uint8_t *table;
	int64_t selector; /* of the clause that catches, or 0 */
};

/* THREAD is the caller's own. */
void landing_arrive(struct thread *thread, const struct landing *landing);
/* The function that runs at SP has caught the exception. */
void landing_catch(struct thread *thread, uintptr_t sp);
