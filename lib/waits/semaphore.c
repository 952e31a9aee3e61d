/* SPDX-License-Identifier: MIT */
/* Semaphores, which report errors through errno. */
#include "lib/waits/glibc.h"
#include "lib/waits/real.h"
#include "lib/waits/wait.h"

#include <errno.h>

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

static int wait_on(sem_t *semaphore, struct limit limit)
{
	int saved_errno = errno, error = 0;
	bool valid = limit_is_valid(limit);

	/* As glibc does, even where the semaphore is free. */
	if (valid && limit.form != CLOCKED)
		pthread_testcancel();
	if (!valid || sem_trywait(semaphore) != 0)
		error = wait_in(&(struct call){ .kind = OBJECT_SEMAPHORE,
						.object = semaphore,
						.limit = limit,
						.block = block,
						.shared = semaphore_is_shared(semaphore) });
	errno = error ? error : saved_errno;
	return error ? -1 : 0;
}

EXPORT int sem_wait(sem_t *semaphore)
{
	return wait_on(semaphore, NO_LIMIT);
}

EXPORT int sem_timedwait(sem_t *restrict semaphore, const struct timespec *restrict deadline)
{
	return wait_on(semaphore, TIMED_LIMIT(deadline));
}

EXPORT int sem_clockwait(sem_t *restrict semaphore, clockid_t clock,
			 const struct timespec *restrict deadline)
{
	return wait_on(semaphore, CLOCKED_LIMIT(clock, deadline));
}

EXPORT int sem_post(sem_t *semaphore)
{
	wait_before_release(OBJECT_SEMAPHORE, semaphore, RELEASE_ONE);
	return REAL(sem_post)(semaphore);
}
