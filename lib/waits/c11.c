/* SPDX-License-Identifier: MIT */
/* <threads.h>. glibc builds it on the pthread functions, but calls those without coming to us. */
#include "lib/waits/real.h"

#include <errno.h>

static int status_of(int error)
{
	switch (error) {
	case 0:
		return thrd_success;
	case ENOMEM:
		return thrd_nomem;
	case ETIMEDOUT:
		return thrd_timedout;
	case EBUSY:
		return thrd_busy;
	default:
		return thrd_error;
	}
}

EXPORT int mtx_lock(mtx_t *mutex)
{
	return status_of(pthread_mutex_lock((pthread_mutex_t *) mutex));
}

EXPORT int mtx_timedlock(mtx_t *restrict mutex, const struct timespec *restrict deadline)
{
	return status_of(pthread_mutex_timedlock((pthread_mutex_t *) mutex, deadline));
}

EXPORT int mtx_unlock(mtx_t *mutex)
{
	return status_of(pthread_mutex_unlock((pthread_mutex_t *) mutex));
}

EXPORT int cnd_wait(cnd_t *cond, mtx_t *mutex)
{
	return status_of(pthread_cond_wait((pthread_cond_t *) cond, (pthread_mutex_t *) mutex));
}

EXPORT int cnd_timedwait(cnd_t *restrict cond, mtx_t *restrict mutex,
			 const struct timespec *restrict deadline)
{
	return status_of(pthread_cond_timedwait((pthread_cond_t *) cond, (pthread_mutex_t *) mutex,
						deadline));
}

EXPORT int cnd_signal(cnd_t *cond)
{
	return status_of(pthread_cond_signal((pthread_cond_t *) cond));
}

EXPORT int cnd_broadcast(cnd_t *cond)
{
	return status_of(pthread_cond_broadcast((pthread_cond_t *) cond));
}

EXPORT int thrd_join(thrd_t handle, int *result)
{
	void *value = NULL;
	int error = pthread_join(handle, &value);

	if (!error && result)
		*result = (int) (intptr_t) value;
	return status_of(error);
}
