/* SPDX-License-Identifier: MIT */
/* Condition variables. A wait lasts until the thread has its mutex back. */
#include "lib/waits/mutex.h"
#include "lib/waits/real.h"

#define COND_WORDS (sizeof(pthread_cond_t) / sizeof(unsigned int))

/* In a new process-shared condition variable, the flag is the only bit that is set. */
static size_t find_flag_word(void)
{
	pthread_condattr_t attributes;
	pthread_cond_t cond;
	size_t word = 0;

	pthread_condattr_init(&attributes);
	pthread_condattr_setpshared(&attributes, PTHREAD_PROCESS_SHARED);
	REAL(pthread_cond_init)(&cond, &attributes);
	while (word < COND_WORDS && !cond_is_shared(&cond, word))
		word++;
	return word;
}

/* If the flag is not found, any might be shared: no waker is named rather than a wrong one. */
static bool may_be_shared(const pthread_cond_t *cond)
{
	static size_t known = SIZE_MAX; /* threads that race here store equal values */
	size_t word = LOAD(known);

	if (unlikely(word == SIZE_MAX)) {
		word = find_flag_word();
		STORE(known, word);
	}
	return word == COND_WORDS || cond_is_shared(cond, word);
}

static int block(const struct call *call)
{
	struct limit limit = call->limit;

	/* glibc unlocks the mutex without coming through us. */
	if (limit_is_valid(limit))
		mutex_before_unlock(call->mutex);
	if (limit.form == TIMED)
		return REAL(pthread_cond_timedwait)(call->object, call->mutex, limit.deadline);
	if (limit.form == CLOCKED)
		return REAL(pthread_cond_clockwait)(call->object, call->mutex, limit.clock,
						    limit.deadline);
	return REAL(pthread_cond_wait)(call->object, call->mutex);
}

static int wait_on(pthread_cond_t *cond, pthread_mutex_t *mutex, struct limit limit)
{
	return wait_in(&(struct call){ .kind = OBJECT_COND,
				       .object = cond,
				       .limit = limit,
				       .block = block,
				       .shared = may_be_shared(cond),
				       .mutex = mutex });
}

EXPORT int pthread_cond_wait(pthread_cond_t *restrict cond, pthread_mutex_t *restrict mutex)
{
	return wait_on(cond, mutex, NO_LIMIT);
}

EXPORT int pthread_cond_timedwait(pthread_cond_t *restrict cond, pthread_mutex_t *restrict mutex,
				  const struct timespec *restrict deadline)
{
	return wait_on(cond, mutex, TIMED_LIMIT(deadline));
}

EXPORT int pthread_cond_clockwait(pthread_cond_t *restrict cond, pthread_mutex_t *restrict mutex,
				  clockid_t clock, const struct timespec *restrict deadline)
{
	return wait_on(cond, mutex, CLOCKED_LIMIT(clock, deadline));
}

EXPORT int pthread_cond_signal(pthread_cond_t *cond)
{
	wait_before_release(OBJECT_COND, cond, RELEASE_ONE);
	return REAL(pthread_cond_signal)(cond);
}

EXPORT int pthread_cond_broadcast(pthread_cond_t *cond)
{
	wait_before_release(OBJECT_COND, cond, RELEASE_ALL);
	return REAL(pthread_cond_broadcast)(cond);
}

/*
 * Code that was linked without symbol versions is bound to the old functions, whose layout
 * differs. It reaches the current ones through us, so it must do so for these two as well.
 */

EXPORT int pthread_cond_init(pthread_cond_t *restrict cond,
			     const pthread_condattr_t *restrict attributes)
{
	return REAL(pthread_cond_init)(cond, attributes);
}

EXPORT int pthread_cond_destroy(pthread_cond_t *cond)
{
	return REAL(pthread_cond_destroy)(cond);
}
