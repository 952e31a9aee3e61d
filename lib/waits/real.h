/* SPDX-License-Identifier: MIT */
/* The functions behind our interposers, in one table that works before any constructor has run. */
#pragma once

#include "lib/preload/base/base.h"

#include <pthread.h>
#include <semaphore.h>
#include <threads.h>

/* clang-format off */
#define REAL_FUNCTIONS(X)								\
	X(pthread_mutex_lock) X(pthread_mutex_timedlock) X(pthread_mutex_clocklock)	\
	X(pthread_mutex_unlock) X(pthread_mutex_init)					\
	X(pthread_rwlock_rdlock) X(pthread_rwlock_timedrdlock) X(pthread_rwlock_clockrdlock) \
	X(pthread_rwlock_wrlock) X(pthread_rwlock_timedwrlock) X(pthread_rwlock_clockwrlock) \
	X(pthread_rwlock_tryrdlock) X(pthread_rwlock_unlock)				\
	X(pthread_cond_wait) X(pthread_cond_timedwait) X(pthread_cond_clockwait)	\
	X(pthread_cond_signal) X(pthread_cond_broadcast)				\
	X(pthread_cond_init) X(pthread_cond_destroy)					\
	X(sem_wait) X(sem_timedwait) X(sem_clockwait) X(sem_post)			\
	X(pthread_barrier_wait)								\
	X(pthread_join) X(pthread_timedjoin_np) X(pthread_clockjoin_np)			\
	X(pthread_exit) X(thrd_exit)
/* clang-format on */

enum real_function {
#define X(name) REAL_##name,
	REAL_FUNCTIONS(X)
#undef X
	REAL_COUNT
};

extern __attribute__((visibility("hidden"))) void *real_table[REAL_COUNT];

void *real_resolve(enum real_function which) __attribute__((cold));
/* So that no signal handler has to. */
void real_resolve_all(void);

static inline void *real_address(enum real_function which)
{
	void *address = LOAD(real_table[which]);

	return likely(address) ? address : real_resolve(which);
}

#define REAL(name) ((__typeof__(&(name))) real_address(REAL_##name))

/* SLOW, which must end in REAL(NAME), if NEEDED. In this shape the other case needs no frame. */
#define REAL_UNLESS(needed, name, slow)                                   \
	__extension__({                                                   \
		__typeof__(&(name)) real = LOAD(real_table[REAL_##name]); \
		unlikely(!real || (needed)) ? (slow) : real;              \
	})
