/* SPDX-License-Identifier: MIT */
/* Read-write locks. Each thread keeps a short list of those that it holds for reading. */
#include "lib/waits/rwlock.h"

#include "lib/waits/glibc.h"
#include "lib/waits/host.h"
#include "lib/waits/real.h"
#include "lib/waits/wait.h"

/* A thread is not known as the holder of any more than these. */
#define READ_LOCKS_MAX (EXTENSION_STORAGE_SIZE / sizeof(void *) - 2)

/* Only its thread writes it. Others may read it, and can trust it while that thread waits. */
struct read_locks {
	size_t count;
	const void *locks[1 + READ_LOCKS_MAX]; /* from index 1, so that there is always a last */
};

struct search {
	const void *lock;
	struct holders *holders;
};

/* It is full and matches no lock, which sends a thread without a list to the slow paths. */
static struct read_locks no_list = { .count = READ_LOCKS_MAX };
static THREAD_LOCAL struct read_locks *held = &no_list;

static void fetch_list(void *unused)
{
	struct read_locks *list = host->storage();

	(void) unused;
	if (list)
		held = list;
}

static ALWAYS_INLINE bool try_remember(const void *lock)
{
	struct read_locks *list = held;
	size_t count = list->count;

	if (unlikely(count == READ_LOCKS_MAX))
		return false;
	STORE(list->locks[count + 1], lock);
	STORE_RELEASE(list->count, count + 1);
	return true;
}

/* Returns 0, so that it can end a successful call. */
static NOINLINE int remember(const void *lock)
{
	if (held == &no_list && host->caller())
		host->shielded(fetch_list, NULL);
	try_remember(lock);
	return 0;
}

static void forget(const void *lock)
{
	struct read_locks *list = held;

	for (size_t i = list == &no_list ? 0 : list->count; i > 0; i--) {
		if (list->locks[i] == lock) {
			STORE(list->locks[i], list->locks[list->count]);
			STORE(list->count, list->count - 1);
			return;
		}
	}
}

static void search_thread(int32_t tid, const void *storage, void *data)
{
	const struct read_locks *list = storage;
	const struct search *search = data;
	struct holders *holders = search->holders;

	for (size_t i = LOAD_ACQUIRE(list->count); i > 0 && holders->count < WAIT_HOLDERS_MAX;
	     i--) {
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

/* From here on, LIMIT is NULL for none. */

static NOINLINE int read_lock(pthread_rwlock_t *lock, const struct limit *limit)
{
	bool got = (!limit || limit_is_valid(*limit)) && REAL(pthread_rwlock_tryrdlock)(lock) == 0;
	int error = got ? 0 : lock_slowly(lock, true, limit);

	return error ? error : remember(lock);
}

static ALWAYS_INLINE int write_lock(pthread_rwlock_t *lock, const struct limit *limit)
{
	bool got = (!limit || limit_is_valid(*limit)) && pthread_rwlock_trywrlock(lock) == 0;

	return likely(got) ? 0 : lock_slowly(lock, false, limit);
}

EXPORT int pthread_rwlock_tryrdlock(pthread_rwlock_t *lock)
{
	int error = REAL(pthread_rwlock_tryrdlock)(lock);

	return error ? error : remember(lock);
}

EXPORT int pthread_rwlock_rdlock(pthread_rwlock_t *lock)
{
	int (*try_lock)(pthread_rwlock_t *) = LOAD(real_table[REAL_pthread_rwlock_tryrdlock]);

	if (unlikely(!try_lock || try_lock(lock) != 0))
		return read_lock(lock, NULL);
	return try_remember(lock) ? 0 : remember(lock);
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

static NOINLINE int unlock_slowly(pthread_rwlock_t *lock)
{
	forget(lock);
	wait_before_release(OBJECT_RWLOCK, lock, RELEASE_UNLOCK);
	return REAL(pthread_rwlock_unlock)(lock);
}

EXPORT int pthread_rwlock_unlock(pthread_rwlock_t *lock)
{
	int (*unlock)(pthread_rwlock_t *) = LOAD(real_table[REAL_pthread_rwlock_unlock]);
	struct read_locks *list = held;
	size_t count = list->count;

	if (likely(unlock && list->locks[count] == lock && !rwlock_has_writer(lock))) {
		STORE(list->count, count - 1);
		return unlock(lock);
	}
	if (unlock && rwlock_writer(lock) && !table_may_hold(lock))
		return unlock(lock);
	return unlock_slowly(lock);
}
