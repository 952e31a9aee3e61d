/* SPDX-License-Identifier: MIT */
/*
 * One wait of every kind and form, each on an object of its own. The waiter is a thread named
 * after the scene, in wait_for_*(); main ends the wait in release_*(), unless a scene says
 * otherwise.
 */
#include "waits-common.h"

#include <threads.h>

#define LONG_MS 60000
#define SHORT_MS 20

enum form {
	PLAIN,
	TIMED,
	CLOCKED,
	FORMS
};

pthread_mutex_t big_lock = PTHREAD_MUTEX_INITIALIZER, guard = PTHREAD_MUTEX_INITIALIZER;
struct {
	char padding[0x40];
	pthread_mutex_t lock;
} pool;
pthread_rwlock_t read_table, write_table;
pthread_cond_t ready, never;
sem_t tickets;
pthread_barrier_t gate;
mtx_t c11_lock;

static enum form form;
static pthread_mutex_t *mutex;
static struct timespec real, monotonic;
static int flag, main_tid;

static STEP void wait_for_mutex(void)
{
	CHECK((form == PLAIN   ? pthread_mutex_lock(mutex)
	       : form == TIMED ? pthread_mutex_timedlock(mutex, &real)
			       : pthread_mutex_clocklock(mutex, CLOCK_MONOTONIC, &monotonic)) == 0);
	CHECK(pthread_mutex_unlock(mutex) == 0);
}

static STEP void release_mutex(void)
{
	CHECK(pthread_mutex_unlock(mutex) == 0);
}

static STEP void contend(const char *name, pthread_mutex_t *which)
{
	struct actor actor;

	mutex = which;
	pthread_mutex_lock(mutex);
	start_blocked(&actor, name, wait_for_mutex);
	release_mutex();
	reap(&actor);
}

static STEP void wait_for_reading(void)
{
	pthread_rwlock_t *lock = &read_table;

	CHECK((form == PLAIN ? pthread_rwlock_rdlock(lock)
	       : form == TIMED
		       ? pthread_rwlock_timedrdlock(lock, &real)
		       : pthread_rwlock_clockrdlock(lock, CLOCK_MONOTONIC, &monotonic)) == 0);
	CHECK(pthread_rwlock_unlock(lock) == 0);
}

static STEP void wait_for_writing(void)
{
	pthread_rwlock_t *lock = &write_table;

	CHECK((form == PLAIN ? pthread_rwlock_wrlock(lock)
	       : form == TIMED
		       ? pthread_rwlock_timedwrlock(lock, &real)
		       : pthread_rwlock_clockwrlock(lock, CLOCK_MONOTONIC, &monotonic)) == 0);
	CHECK(pthread_rwlock_unlock(lock) == 0);
}

static STEP void release_rwlock(pthread_rwlock_t *lock)
{
	CHECK(pthread_rwlock_unlock(lock) == 0);
}

/* The reader that gets in first unlocks too, and has not let the other in. */
static void read_and_write(void)
{
	struct actor actors[2];

	pthread_rwlock_wrlock(&read_table);
	for (int i = 0; i < 2; i++)
		start_blocked(&actors[i], "reader", wait_for_reading);
	release_rwlock(&read_table);
	for (int i = 0; i < 2; i++)
		reap(&actors[i]);
	pthread_rwlock_rdlock(&write_table);
	start_blocked(&actors[0], "writer", wait_for_writing);
	release_rwlock(&write_table);
	reap(&actors[0]);
}

static STEP void wait_for_cond(void)
{
	pthread_mutex_lock(&guard);
	CHECK((form == PLAIN ? pthread_cond_wait(&ready, &guard)
	       : form == TIMED
		       ? pthread_cond_timedwait(&ready, &guard, &real)
		       : pthread_cond_clockwait(&ready, &guard, CLOCK_MONOTONIC, &monotonic)) == 0);
	pthread_mutex_unlock(&guard);
	set(&flag, 1);
	NO_TAIL_CALL();
}

static STEP void release_cond(int all)
{
	CHECK((all ? pthread_cond_broadcast(&ready) : pthread_cond_signal(&ready)) == 0);
}

/* One signal for one of three, then a broadcast for the other two. */
static void signal_and_broadcast(void)
{
	struct actor actors[3];

	for (int i = 0; i < 3; i++)
		start_blocked(&actors[i], "listener", wait_for_cond);
	set(&flag, 0);
	release_cond(0);
	until_set(&flag);
	release_cond(1);
	for (int i = 0; i < 3; i++)
		reap(&actors[i]);
}

static STEP void wait_for_semaphore(void)
{
	CHECK((form == PLAIN   ? sem_wait(&tickets)
	       : form == TIMED ? sem_timedwait(&tickets, &real)
			       : sem_clockwait(&tickets, CLOCK_MONOTONIC, &monotonic)) == 0);
}

static STEP void release_semaphore(void)
{
	CHECK(sem_post(&tickets) == 0);
}

static void post(void)
{
	struct actor actor;

	start_blocked(&actor, "taker", wait_for_semaphore);
	release_semaphore();
	reap(&actor);
}

static STEP void wait_for_barrier(void)
{
	CHECK(pthread_barrier_wait(&gate) == 0);
}

static STEP void release_barrier(void)
{
	int result = pthread_barrier_wait(&gate);

	CHECK(result == PTHREAD_BARRIER_SERIAL_THREAD);
}

static void meet(void)
{
	struct actor actors[2];

	for (int i = 0; i < 2; i++)
		start_blocked(&actors[i], "early", wait_for_barrier);
	release_barrier();
	for (int i = 0; i < 2; i++)
		reap(&actors[i]);
}

static STEP void leave(void)
{
	until_set(&flag);
	until_asleep(main_tid);
	if (form == CLOCKED)
		pthread_exit(NULL);
}

/* Here main waits, and "leaver" returns; the last time it calls pthread_exit(). */
static STEP void wait_for_thread(void)
{
	struct actor actor;

	set(&flag, 0);
	start(&actor, "leaver", leave);
	set(&flag, 1);
	CHECK((form == PLAIN   ? pthread_join(actor.handle, NULL)
	       : form == TIMED ? pthread_timedjoin_np(actor.handle, NULL, &real)
			       : pthread_clockjoin_np(actor.handle, NULL, CLOCK_MONOTONIC,
						      &monotonic)) == 0);
}

static STEP void wait_for_nothing(void)
{
	struct timespec soon = from_now(CLOCK_REALTIME, SHORT_MS);

	pthread_mutex_lock(&guard);
	CHECK(pthread_cond_timedwait(&never, &guard, &soon) == ETIMEDOUT);
	CHECK(pthread_mutex_unlock(&guard) == 0);
}

static STEP void wait_for_c11(void)
{
	CHECK(mtx_lock(&c11_lock) == thrd_success);
	CHECK(mtx_unlock(&c11_lock) == thrd_success);
}

static STEP void release_c11(void)
{
	struct actor actor;

	mtx_lock(&c11_lock);
	start_blocked(&actor, "c11", wait_for_c11);
	mtx_unlock(&c11_lock);
	reap(&actor);
}

int main(void)
{
	pthread_mutex_t *on_heap = calloc(1, sizeof(pthread_mutex_t));

	main_tid = gettid();
	real = from_now(CLOCK_REALTIME, LONG_MS);
	monotonic = from_now(CLOCK_MONOTONIC, LONG_MS);
	sem_init(&tickets, 0, 0);
	pthread_barrier_init(&gate, NULL, 3);
	mtx_init(&c11_lock, mtx_plain);
	contend("pooler", &pool.lock);
	contend("heaper", on_heap);
	for (form = PLAIN; form < FORMS; form++) {
		contend("locker", &big_lock);
		read_and_write();
		signal_and_broadcast();
		post();
		meet();
		wait_for_thread();
	}
	wait_for_nothing();
	release_c11();
	free(on_heap);
	return 0;
}
