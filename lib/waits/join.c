/* SPDX-License-Identifier: MIT */
/* Joins, and the exits that end them. The main library tells us of a start routine's return. */
#include "lib/waits/glibc.h"
#include "lib/waits/real.h"
#include "lib/waits/wait.h"

static int block(const struct call *call)
{
	pthread_t handle = (pthread_t) call->object;
	struct limit limit = call->limit;

	if (limit.form == TIMED)
		return REAL(pthread_timedjoin_np)(handle, call->result, limit.deadline);
	if (limit.form == CLOCKED)
		return REAL(pthread_clockjoin_np)(handle, call->result, limit.clock,
						  limit.deadline);
	return REAL(pthread_join)(handle, call->result);
}

static int join(pthread_t handle, void **result, struct limit limit)
{
	const struct call call = { .kind = OBJECT_THREAD,
				   .object = (void *) handle,
				   .limit = limit,
				   .block = block,
				   .result = result };

	return handle && thread_tid(handle) ? wait_in(&call) : block(&call);
}

EXPORT int pthread_join(pthread_t handle, void **result)
{
	return join(handle, result, NO_LIMIT);
}

EXPORT int pthread_timedjoin_np(pthread_t handle, void **result, const struct timespec *deadline)
{
	return join(handle, result, TIMED_LIMIT(deadline));
}

EXPORT int pthread_clockjoin_np(pthread_t handle, void **result, clockid_t clock,
				const struct timespec *deadline)
{
	return join(handle, result, CLOCKED_LIMIT(clock, deadline));
}

EXPORT void pthread_exit(void *result)
{
	wait_before_release(OBJECT_THREAD, (void *) pthread_self(), RELEASE_ALL);
	REAL(pthread_exit)(result);
	__builtin_unreachable();
}

EXPORT void thrd_exit(int result)
{
	wait_before_release(OBJECT_THREAD, (void *) pthread_self(), RELEASE_ALL);
	REAL(thrd_exit)(result);
	__builtin_unreachable();
}
