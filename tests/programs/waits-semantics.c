/* SPDX-License-Identifier: MIT */
/* Prints what the waiting functions answer in corner cases, to compare with an untraced run. */
#include "waits-common.h"

#include <limits.h>
#include <setjmp.h>
#include <signal.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <threads.h>

#define UNTOUCHED 12345

#define SHOW(call)                                                  \
	do {                                                        \
		errno = UNTOUCHED;                                  \
		int shown = (call), error = errno;                  \
		printf("%s = %d, errno %d\n", #call, shown, error); \
	} while (0)

pthread_mutex_t recursive, checked, robust, inheriting, guard;
pthread_cond_t cancelled_cond;
sem_t cancelled_sem, interrupted_sem;

static const struct timespec past = { 1, 0 }, bad = { 1, -1 };
static pthread_mutex_t *mutex;
static sigjmp_buf escape;
static int holding, main_tid;

static void make_mutex(pthread_mutex_t *which, int type, int robustness, int protocol, int sharing)
{
	pthread_mutexattr_t attributes;

	pthread_mutexattr_init(&attributes);
	pthread_mutexattr_settype(&attributes, type);
	pthread_mutexattr_setrobust(&attributes, robustness);
	pthread_mutexattr_setprotocol(&attributes, protocol);
	pthread_mutexattr_setpshared(&attributes, sharing);
	CHECK(pthread_mutex_init(which, &attributes) == 0);
	mutex = which;
}

static void take_and_give(void)
{
	CHECK(pthread_mutex_lock(mutex) == 0 && pthread_mutex_unlock(mutex) == 0);
}

static void meddle(void)
{
	SHOW(pthread_mutex_unlock(mutex));
	SHOW(pthread_mutex_timedlock(mutex, &bad));
	SHOW(pthread_mutex_clocklock(mutex, CLOCK_BOOTTIME, &past));
}

static STEP void unlock_inner(void)
{
	CHECK(pthread_mutex_unlock(mutex) == 0);
}

static STEP void unlock_last(void)
{
	SHOW(pthread_mutex_unlock(mutex));
}

/* Neither the inner unlock nor a stranger's failed one ends the wait. */
static void mutex_type(pthread_mutex_t *which, int type, int protocol)
{
	struct actor waiter, meddler;

	make_mutex(which, type, PTHREAD_MUTEX_STALLED, protocol, PTHREAD_PROCESS_PRIVATE);
	SHOW(pthread_mutex_clocklock(mutex, CLOCK_BOOTTIME, &past));
	SHOW(pthread_mutex_timedlock(mutex, &past));
	SHOW(pthread_mutex_lock(mutex));
	start_blocked(&waiter, "waiter", take_and_give);
	if (type == PTHREAD_MUTEX_RECURSIVE)
		unlock_inner();
	start(&meddler, "meddler", meddle);
	reap(&meddler);
	unlock_last();
	reap(&waiter);
	SHOW(pthread_mutex_unlock(mutex));
}

static void die_holding(void)
{
	pthread_mutex_lock(mutex);
	set(&holding, 1);
	until_asleep(main_tid);
}

static void robust_mutex(void)
{
	struct actor actor;

	make_mutex(&robust, PTHREAD_MUTEX_NORMAL, PTHREAD_MUTEX_ROBUST, PTHREAD_PRIO_NONE,
		   PTHREAD_PROCESS_PRIVATE);
	start(&actor, "mortal", die_holding);
	until_set(&holding);
	SHOW(pthread_mutex_lock(mutex));
	reap(&actor);
	SHOW(pthread_mutex_unlock(mutex));
	SHOW(pthread_mutex_lock(mutex));
	SHOW(pthread_mutex_lock(mutex));
	SHOW(pthread_mutex_timedlock(mutex, &past));
}

static STEP void wait_for_parent(void)
{
	SHOW(pthread_mutex_lock(mutex));
	SHOW(pthread_mutex_unlock(mutex));
}

static void shared_mutex(void)
{
	struct {
		pthread_mutex_t mutex;
		int started;
	} *page = mmap(NULL, sizeof(*page), PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1,
		       0);
	int status;

	make_mutex(&page->mutex, PTHREAD_MUTEX_NORMAL, PTHREAD_MUTEX_STALLED, PTHREAD_PRIO_NONE,
		   PTHREAD_PROCESS_SHARED);
	pthread_mutex_lock(mutex);

	pid_t child = fork();

	if (child == 0) {
		set(&page->started, 1);
		wait_for_parent();
		_exit(0);
	}
	until_set(&page->started);
	until_asleep(child);
	pthread_mutex_unlock(mutex);
	CHECK(waitpid(child, &status, 0) == child && status == 0);
}

static void rwlocks(void)
{
	pthread_rwlock_t lock = PTHREAD_RWLOCK_INITIALIZER;

	SHOW(pthread_rwlock_timedrdlock(&lock, &bad));
	SHOW(pthread_rwlock_clockwrlock(&lock, CLOCK_BOOTTIME, &past));
	SHOW(pthread_rwlock_timedwrlock(&lock, &past));
	SHOW(pthread_rwlock_wrlock(&lock));
	SHOW(pthread_rwlock_rdlock(&lock));
	SHOW(pthread_rwlock_tryrdlock(&lock));
	SHOW(pthread_rwlock_unlock(&lock));
	for (int i = 0; i < 100; i++)
		CHECK(pthread_rwlock_rdlock(&lock) == 0);
	SHOW(pthread_rwlock_timedwrlock(&lock, &past));
	for (int i = 0; i < 100; i++)
		CHECK(pthread_rwlock_unlock(&lock) == 0);
	SHOW(pthread_rwlock_trywrlock(&lock));
}

/* The old version of the functions knows no other clock, and would time out at once. */
static void conditions(void)
{
	struct timespec soon = from_now(CLOCK_MONOTONIC, 10), now;
	pthread_condattr_t attributes;
	pthread_cond_t cond;

	make_mutex(&guard, PTHREAD_MUTEX_ERRORCHECK, PTHREAD_MUTEX_STALLED, PTHREAD_PRIO_NONE,
		   PTHREAD_PROCESS_PRIVATE);
	pthread_condattr_init(&attributes);
	pthread_condattr_setclock(&attributes, CLOCK_MONOTONIC);
	SHOW(pthread_cond_init(&cond, &attributes));
	SHOW(pthread_cond_wait(&cond, &guard));
	pthread_mutex_lock(&guard);
	SHOW(pthread_cond_timedwait(&cond, &guard, &bad));
	SHOW(pthread_cond_clockwait(&cond, &guard, CLOCK_BOOTTIME, &past));
	SHOW(pthread_cond_timedwait(&cond, &guard, &soon));
	now = from_now(CLOCK_MONOTONIC, 0);
	SHOW(now.tv_sec > soon.tv_sec || now.tv_nsec >= soon.tv_nsec);
	SHOW(pthread_mutex_unlock(&guard));
	SHOW(pthread_cond_destroy(&cond));
}

static void semaphores(void)
{
	sem_t semaphore;

	sem_init(&semaphore, 0, 2);
	SHOW(sem_timedwait(&semaphore, &bad));
	SHOW(sem_clockwait(&semaphore, CLOCK_BOOTTIME, &past));
	SHOW(sem_timedwait(&semaphore, &past));
	SHOW(sem_wait(&semaphore));
	SHOW(sem_timedwait(&semaphore, &past));
	SHOW(pthread_join(pthread_self(), NULL));
}

static void unlock_guard(void *unused)
{
	(void) unused;
	SHOW(pthread_mutex_unlock(&guard));
}

static void wait_on_cond(void)
{
	pthread_mutex_lock(&guard);
	pthread_cleanup_push(unlock_guard, NULL);
	pthread_cond_wait(&cancelled_cond, &guard);
	pthread_cleanup_pop(0);
}

static void wait_on_semaphore(void)
{
	sem_wait(&cancelled_sem);
}

static void take_with_cancel_pending(void)
{
	sem_post(&cancelled_sem);
	pthread_cancel(pthread_self());
	sem_wait(&cancelled_sem);
}

static void cancellation(void)
{
	void (*const acts[])(void) = { wait_on_cond, wait_on_semaphore, take_with_cancel_pending };
	struct actor actor;
	void *result;

	sem_init(&cancelled_sem, 0, 0);
	for (int i = 0; i < 3; i++) {
		start(&actor, "cancelled", acts[i]);
		if (acts[i] != take_with_cancel_pending) {
			until_asleep(actor.tid);
			pthread_cancel(actor.handle);
		}
		CHECK(pthread_join(actor.handle, &result) == 0);
		SHOW(result == PTHREAD_CANCELED);
	}
	SHOW(sem_trywait(&cancelled_sem));
}

static void on_signal(int signal)
{
	if (signal == SIGUSR2)
		siglongjmp(escape, 1);
}

static void wait_for_signals(void)
{
	SHOW(sem_wait(&interrupted_sem));
	set(&holding, 1);
	if (!sigsetjmp(escape, 1))
		sem_wait(&interrupted_sem);
	SHOW(sem_wait(&interrupted_sem));
}

static void signals(void)
{
	struct sigaction action = { .sa_handler = on_signal };
	struct actor actor;

	sigaction(SIGUSR1, &action, NULL);
	sigaction(SIGUSR2, &action, NULL);
	sem_init(&interrupted_sem, 0, 0);
	set(&holding, 0);
	start_blocked(&actor, "signalled", wait_for_signals);
	pthread_kill(actor.handle, SIGUSR1);
	until_set(&holding);
	until_asleep(actor.tid);
	pthread_kill(actor.handle, SIGUSR2);
	until_asleep(actor.tid);
	sem_post(&interrupted_sem);
	reap(&actor);
}

static int answer(void *unused)
{
	(void) unused;
	thrd_exit(-42);
}

static void c11(void)
{
	thrd_t thread;
	mtx_t lock;
	cnd_t cond;
	int result;

	mtx_init(&lock, mtx_timed);
	cnd_init(&cond);
	SHOW(mtx_lock(&lock));
	SHOW(mtx_timedlock(&lock, &past));
	SHOW(cnd_timedwait(&cond, &lock, &past));
	SHOW(cnd_timedwait(&cond, &lock, &bad));
	SHOW(cnd_broadcast(&cond));
	SHOW(mtx_unlock(&lock));
	thrd_create(&thread, answer, NULL);
	SHOW(thrd_join(thread, &result));
	SHOW(result);
}

static void small_stack(void)
{
	struct actor actor = { .name = "small", .act = take_and_give };
	pthread_mutex_t plain = PTHREAD_MUTEX_INITIALIZER;
	pthread_attr_t attributes;

	mutex = &plain;
	pthread_mutex_lock(mutex);
	pthread_attr_init(&attributes);
	pthread_attr_setstacksize(&attributes, PTHREAD_STACK_MIN);
	CHECK(pthread_create(&actor.handle, &attributes, run_actor, &actor) == 0);
	until_set(&actor.tid);
	until_asleep(actor.tid);
	SHOW(pthread_mutex_unlock(mutex));
	reap(&actor);
}

int main(void)
{
	printf("errno starts at %d\n", errno);
	setvbuf(stdout, NULL, _IONBF, 0);
	main_tid = gettid();
	mutex_type(&recursive, PTHREAD_MUTEX_RECURSIVE, PTHREAD_PRIO_NONE);
	mutex_type(&checked, PTHREAD_MUTEX_ERRORCHECK, PTHREAD_PRIO_NONE);
	mutex_type(&inheriting, PTHREAD_MUTEX_RECURSIVE, PTHREAD_PRIO_INHERIT);
	robust_mutex();
	shared_mutex();
	rwlocks();
	conditions();
	semaphores();
	cancellation();
	signals();
	c11();
	small_stack();
	puts("done");
	return 0;
}
