/* SPDX-License-Identifier: MIT */
/* Mutexes. A lock is tried first, and an unlock looks at the mutex's own word: nothing more. */
#include "lib/waits/mutex.h"

#include "lib/waits/real.h"

#include <errno.h>

#define PRIVATE_ROBUST_BITS 10

/* glibc marks every robust mutex as shared. These are known not to be; a collision forgets one. */
static const pthread_mutex_t *private_robust[1 << PRIVATE_ROBUST_BITS];

static const pthread_mutex_t **private_slot(const pthread_mutex_t *mutex)
{
	return &private_robust[address_hash(mutex, PRIVATE_ROBUST_BITS)];
}

static bool is_shared(const pthread_mutex_t *mutex)
{
	int kind = mutex_kind(mutex);

	return kind & MUTEX_SHARED && !(kind & MUTEX_ROBUST && LOAD(*private_slot(mutex)) == mutex);
}

EXPORT int pthread_mutex_init(pthread_mutex_t *mutex, const pthread_mutexattr_t *attributes)
{
	int error = REAL(pthread_mutex_init)(mutex, attributes), sharing;

	if (error || !attributes || !(mutex_kind(mutex) & MUTEX_ROBUST))
		return error;
	pthread_mutexattr_getpshared(attributes, &sharing);
	STORE(*private_slot(mutex), sharing == PTHREAD_PROCESS_PRIVATE ? mutex : NULL);
	return 0;
}

static int block(const struct call *call)
{
	struct limit limit = call->limit;

	if (limit.form == TIMED)
		return REAL(pthread_mutex_timedlock)(call->object, limit.deadline);
	if (limit.form == CLOCKED)
		return REAL(pthread_mutex_clocklock)(call->object, limit.clock, limit.deadline);
	return REAL(pthread_mutex_lock)(call->object);
}

static int lock_slowly(pthread_mutex_t *mutex, struct limit limit, const void *site)
{
	static const struct timespec long_ago;

	/* A trylock leaves a mutex locked for good if it finds it unrecoverable. */
	if (mutex_kind(mutex) & MUTEX_ROBUST && limit_is_valid(limit)) {
		int error = REAL(pthread_mutex_timedlock)(mutex, &long_ago);

		if (error != ETIMEDOUT)
			return error;
	}
	return wait_in(&(struct call){ .kind = OBJECT_MUTEX,
				       .object = mutex,
				       .limit = limit,
				       .block = block,
				       .site = site,
				       .shared = is_shared(mutex) });
}

static ALWAYS_INLINE bool try_lock(pthread_mutex_t *mutex)
{
	return likely(!(mutex_kind(mutex) & MUTEX_ROBUST) && pthread_mutex_trylock(mutex) == 0);
}

static NOINLINE int lock_untimed(pthread_mutex_t *mutex, const void *site)
{
	return lock_slowly(mutex, NO_LIMIT, site);
}

static int lock_timed(pthread_mutex_t *mutex, struct limit limit)
{
	return limit_is_valid(limit) && try_lock(mutex) ? 0 : lock_slowly(mutex, limit, NULL);
}

EXPORT int pthread_mutex_lock(pthread_mutex_t *mutex)
{
	return try_lock(mutex) ? 0 : lock_untimed(mutex, __builtin_return_address(0));
}

EXPORT int pthread_mutex_timedlock(pthread_mutex_t *restrict mutex,
				   const struct timespec *restrict deadline)
{
	return lock_timed(mutex, TIMED_LIMIT(deadline));
}

EXPORT int pthread_mutex_clocklock(pthread_mutex_t *restrict mutex, clockid_t clock,
				   const struct timespec *restrict deadline)
{
	return lock_timed(mutex, CLOCKED_LIMIT(clock, deadline));
}

static NOINLINE int unlock_slowly(pthread_mutex_t *mutex)
{
	mutex_before_unlock(mutex);
	return REAL(pthread_mutex_unlock)(mutex);
}

EXPORT int pthread_mutex_unlock(pthread_mutex_t *mutex)
{
	return REAL_UNLESS(mutex_may_have_sleepers(mutex), pthread_mutex_unlock,
			   unlock_slowly)(mutex);
}
