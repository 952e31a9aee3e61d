/* SPDX-License-Identifier: MIT */
/* Barriers. Every arrival lists itself, and the one that fills the barrier is its release. */
#include "lib/waits/glibc.h"
#include "lib/waits/real.h"
#include "lib/waits/wait.h"

static int block(const struct call *call)
{
	return REAL(pthread_barrier_wait)(call->object);
}

EXPORT int pthread_barrier_wait(pthread_barrier_t *barrier)
{
	return wait_in(&(struct call){ .kind = OBJECT_BARRIER,
				       .object = barrier,
				       .limit = NO_LIMIT,
				       .block = block,
				       .shared = barrier_is_shared(barrier) });
}
