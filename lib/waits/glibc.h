/* SPDX-License-Identifier: MIT */
/*
 * All that this library assumes of glibc's objects, which it only ever reads. The layouts have
 * stood since 2.25, but for that of a condition variable, and tests/e2e/waits.bats fails if one
 * changes.
 */
#pragma once

#include "lib/preload/base/base.h"

#include <linux/futex.h>
#include <pthread.h>
#include <semaphore.h>

/* The bits of a mutex's kind. */
enum {
	MUTEX_TYPE_MASK = 3,
	MUTEX_ROBUST = 16,
	MUTEX_INHERITS_PRIORITY = 32,
	MUTEX_SHARED = 128, /* set for every robust mutex too */
};

/* In the lock word of a mutex that is neither robust nor priority-inheriting. */
#define MUTEX_CONTENDED 2

#define RWLOCK_WRITE_LOCKED 2
#define COND_SHARED 1

/* Cleanup handlers of the old kind, which longjmp() runs as well as cancellation. */
void _pthread_cleanup_push(struct _pthread_cleanup_buffer *buffer, void (*routine)(void *),
			   void *argument);
void _pthread_cleanup_pop(struct _pthread_cleanup_buffer *buffer, int execute);

static inline int mutex_kind(const pthread_mutex_t *mutex)
{
	return LOAD(mutex->__data.__kind);
}

/* False only if an unlock now would wake nobody. */
static inline bool mutex_may_have_sleepers(const pthread_mutex_t *mutex)
{
	return (unsigned int) LOAD(mutex->__data.__lock) & (FUTEX_WAITERS | MUTEX_CONTENDED);
}

/* A tid, or 0. */
static inline int32_t mutex_holder(const pthread_mutex_t *mutex)
{
	if (mutex_kind(mutex) & (MUTEX_ROBUST | MUTEX_INHERITS_PRIORITY))
		return LOAD(mutex->__data.__lock) & FUTEX_TID_MASK;
	return LOAD(mutex->__data.__owner);
}

/* Whether an unlock by TID would succeed, and let go. Anyone can unlock a plain mutex. */
static inline bool mutex_would_open(const pthread_mutex_t *mutex, int32_t tid)
{
	int kind = mutex_kind(mutex), type = kind & MUTEX_TYPE_MASK;
	bool checked = kind & (MUTEX_ROBUST | MUTEX_INHERITS_PRIORITY) ||
		       type == PTHREAD_MUTEX_RECURSIVE || type == PTHREAD_MUTEX_ERRORCHECK;

	if (checked && mutex_holder(mutex) != tid)
		return false;
	return type != PTHREAD_MUTEX_RECURSIVE || mutex->__data.__count <= 1;
}

/* A tid, or 0. */
static inline int32_t rwlock_writer(const pthread_rwlock_t *lock)
{
	return LOAD(lock->__data.__cur_writer);
}

/* One that holds the lock, or waits for its readers. */
static inline bool rwlock_has_writer(const pthread_rwlock_t *lock)
{
	return LOAD(lock->__data.__readers) & RWLOCK_WRITE_LOCKED;
}

static inline bool rwlock_is_shared(const pthread_rwlock_t *lock)
{
	return lock->__data.__shared;
}

/* WORD is where the running glibc keeps __wrefs, which 2.41 moved; cond.c finds that out. */
static inline bool cond_is_shared(const pthread_cond_t *cond, size_t word)
{
	typedef unsigned int __attribute__((may_alias)) cond_word;

	return LOAD(((const cond_word *) cond)[word]) & COND_SHARED;
}

static inline bool semaphore_is_shared(const sem_t *semaphore)
{
	const struct __attribute__((may_alias)) {
		uint64_t value_and_waiters;
		int shared;
	} *layout = (const void *) semaphore;

	return layout->shared;
}

struct __attribute__((may_alias)) barrier_layout {
	unsigned int in, current_round, count;
	int shared;
};

static inline uint32_t barrier_count(const pthread_barrier_t *barrier)
{
	return ((const struct barrier_layout *) barrier)->count;
}

static inline bool barrier_is_shared(const pthread_barrier_t *barrier)
{
	return ((const struct barrier_layout *) barrier)->shared;
}

/* 0 once it has exited. The kernel defines a thread's CPU clock by its tid. */
static inline int32_t thread_tid(pthread_t handle)
{
	clockid_t clock;

	return pthread_getcpuclockid(handle, &clock) == 0 ? ~(clock >> 3) : 0;
}
