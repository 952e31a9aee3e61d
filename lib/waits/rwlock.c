/* SPDX-License-Identifier: MIT */
/* Read-write locks. Each thread keeps a short list of those that it holds for reading. */
#include "lib/waits/rwlock.h"

#include "lib/waits/glibc.h"
#include "lib/waits/host.h"
#include "lib/waits/real.h"
#include "lib/waits/wait.h"

/* A thread is not known as the holder of any more than these. */
#define READ_LOCKS_MAX (EXTENSION_STORAGE_SIZE / sizeof(void *) - 1)

/* Only its thread writes it. Another may read it at any time, and is sure of it if that one waits.
 */
struct read_locks {
	size_t count;
	const void *locks[READ_LOCKS_MAX];
};

struct search {
	const void *lock;
	struct holders *holders;
};

static THREAD_LOCAL struct read_locks *held;

static void fetch_list(void *unused)
{
	(void) unused;
	held = host->storage();
}

static ALWAYS_INLINE void remember(const void *lock)
{
	if (unlikely(!held) && host->caller())
		host->shielded(fetch_list, NULL);

	struct read_locks *list = held;

	if (likely(list && list->count < READ_LOCKS_MAX)) {
		STORE(list->locks[list->count], lock);
		STORE_RELEASE(list->count, list->count + 1);
	}
}

static ALWAYS_INLINE void forget(const void *lock)
{
	struct read_locks *list = held;
	size_t count = list ? list->count : 0;

	for (size_t i = count; i-- > 0;) {
		if (likely(list->locks[i] == lock)) {
			STORE(list->locks[i], list->locks[count - 1]);
			STORE(list->count, count - 1);
			return;
		}
	}
}

static void search_thread(int32_t tid, const void *storage, void *data)
{
	const struct read_locks *list = storage;
	const struct search *search = data;
	struct holders *holders = search->holders;

	for (size_t i = LOAD_ACQUIRE(list->count); i-- > 0 && holders->count < WAIT_HOLDERS_MAX;) {
		if (LOAD(list->locks[i]) == search->lock) {
			holders->tids[holders->count++] = tid;
			return;
		}
	}
}

void rwlock_find_readers(const void *lock, struct holders *holders)
{
	host->walk_storage(search_thread, &(struct search){ lock, holders });
}

static int block_reading(const struct call *call)
{
	struct limit limit = call->limit;

	if (limit.form == TIMED)
		return REAL(pthread_rwlock_timedrdlock)(call->object, limit.deadline);
	if (limit.form == CLOCKED)
		return REAL(pthread_rwlock_clockrdlock)(call->object, limit.clock, limit.deadline);
	return REAL(pthread_rwlock_rdlock)(call->object);
}

static int block_writing(const struct call *call)
{
	struct limit limit = call->limit;

	if (limit.form == TIMED)
		return REAL(pthread_rwlock_timedwrlock)(call->object, limit.deadline);
	if (limit.form == CLOCKED)
		return REAL(pthread_rwlock_clockwrlock)(call->object, limit.clock, limit.deadline);
	return REAL(pthread_rwlock_wrlock)(call->object);
}

static NOINLINE int lock_slowly(pthread_rwlock_t *lock, bool reading, const struct limit *limit)
{
	return wait_in(&(struct call){ .kind = OBJECT_RWLOCK,
				       .object = lock,
				       .limit = limit ? *limit : NO_LIMIT,
				       .block = reading ? block_reading : block_writing,
				       .shared = rwlock_is_shared(lock),
				       .reading = reading });
}

/* In these two, LIMIT is NULL for none. */

static ALWAYS_INLINE int read_lock(pthread_rwlock_t *lock, const struct limit *limit)
{
	bool got = (!limit || limit_is_valid(*limit)) && REAL(pthread_rwlock_tryrdlock)(lock) == 0;
	int error = likely(got) ? 0 : lock_slowly(lock, true, limit);

	if (likely(!error))
		remember(lock);
	return error;
}

static ALWAYS_INLINE int write_lock(pthread_rwlock_t *lock, const struct limit *limit)
{
	bool got = (!limit || limit_is_valid(*limit)) && pthread_rwlock_trywrlock(lock) == 0;

	return likely(got) ? 0 : lock_slowly(lock, false, limit);
}

EXPORT int pthread_rwlock_tryrdlock(pthread_rwlock_t *lock)
{
	int error = REAL(pthread_rwlock_tryrdlock)(lock);

	if (!error)
		remember(lock);
	return error;
}

EXPORT int pthread_rwlock_rdlock(pthread_rwlock_t *lock)
{
	return read_lock(lock, NULL);
}

EXPORT int pthread_rwlock_timedrdlock(pthread_rwlock_t *restrict lock,
				      const struct timespec *restrict deadline)
{
	return read_lock(lock, &TIMED_LIMIT(deadline));
}

EXPORT int pthread_rwlock_clockrdlock(pthread_rwlock_t *restrict lock, clockid_t clock,
				      const struct timespec *restrict deadline)
{
	return read_lock(lock, &CLOCKED_LIMIT(clock, deadline));
}

EXPORT int pthread_rwlock_wrlock(pthread_rwlock_t *lock)
{
	return write_lock(lock, NULL);
}

EXPORT int pthread_rwlock_timedwrlock(pthread_rwlock_t *restrict lock,
				      const struct timespec *restrict deadline)
{
	return write_lock(lock, &TIMED_LIMIT(deadline));
}

EXPORT int pthread_rwlock_clockwrlock(pthread_rwlock_t *restrict lock, clockid_t clock,
				      const struct timespec *restrict deadline)
{
	return write_lock(lock, &CLOCKED_LIMIT(clock, deadline));
}

EXPORT int pthread_rwlock_unlock(pthread_rwlock_t *lock)
{
	forget(lock);
	wait_before_release(OBJECT_RWLOCK, lock, RELEASE_UNLOCK);
	return REAL(pthread_rwlock_unlock)(lock);
}
