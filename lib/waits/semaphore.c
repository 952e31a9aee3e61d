/* SPDX-License-Identifier: MIT */
/* Semaphores, which report errors through errno. */
#include "lib/waits/glibc.h"
#include "lib/waits/real.h"
#include "lib/waits/wait.h"

#include <errno.h>

/* glibc makes a call of each use of errno, which a free semaphore would notice. */
static ALWAYS_INLINE int *errno_address(void)
{
	static THREAD_LOCAL int *address;

	if (unlikely(!address))
		address = &errno;
	return address;
}

static int block(const struct call *call)
{
	struct limit limit = call->limit;
	int result;

	if (limit.form == TIMED)
		result = REAL(sem_timedwait)(call->object, limit.deadline);
	else if (limit.form == CLOCKED)
		result = REAL(sem_clockwait)(call->object, limit.clock, limit.deadline);
	else
		result = REAL(sem_wait)(call->object);
	return result == 0 ? 0 : errno;
}

static NOINLINE int wait_slowly(sem_t *semaphore, const struct limit *limit)
{
	int saved_errno = errno, error = 0;

	if (!limit_is_valid(*limit) || sem_trywait(semaphore) != 0)
		error = wait_in(&(struct call){ .kind = OBJECT_SEMAPHORE,
						.object = semaphore,
						.limit = *limit,
						.block = block,
						.shared = semaphore_is_shared(semaphore) });
	errno = error ? error : saved_errno;
	return error ? -1 : 0;
}

/* As in glibc, the first two act on a cancellation even where the semaphore is free. */

EXPORT int sem_wait(sem_t *semaphore)
{
	pthread_testcancel();

	int *error = errno_address(), saved_errno = *error;

	if (likely(sem_trywait(semaphore) == 0))
		return 0;
	*error = saved_errno;
	return wait_slowly(semaphore, &NO_LIMIT);
}

EXPORT int sem_timedwait(sem_t *restrict semaphore, const struct timespec *restrict deadline)
{
	if (limit_is_valid(TIMED_LIMIT(deadline)))
		pthread_testcancel();
	return wait_slowly(semaphore, &TIMED_LIMIT(deadline));
}

EXPORT int sem_clockwait(sem_t *restrict semaphore, clockid_t clock,
			 const struct timespec *restrict deadline)
{
	return wait_slowly(semaphore, &CLOCKED_LIMIT(clock, deadline));
}

static NOINLINE int post_slowly(sem_t *semaphore)
{
	wait_before_release(OBJECT_SEMAPHORE, semaphore, RELEASE_ONE);
	return REAL(sem_post)(semaphore);
}

EXPORT int sem_post(sem_t *semaphore)
{
	return REAL_UNLESS(table_may_hold(semaphore), sem_post, post_slowly)(semaphore);
}
