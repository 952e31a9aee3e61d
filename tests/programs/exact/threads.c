/* SPDX-License-Identifier: MIT */
/* Threads of unusual kinds, and a main thread that leaves first. */
#include "truth.h"

#include <dlfcn.h>
#include <limits.h>
#include <pthread.h>
#include <semaphore.h>
#include <signal.h>
#include <time.h>

static pid_t main_tid;
static sem_t finished;
static pthread_key_t key;

static void *with_small_stack(void *unused)
{
	BORN(main_tid);
	ENTER(NULL);
	FRAME(4000);
	for (int i = 0; i < 3000; i++)
		leaf(&here);
	LEAVE();
	return unused;
}

static void *from_libc(void *unused)
{
	BORN(main_tid);
	ENTER(NULL);
	leaf(&here);
	LEAVE();
	return unused;
}

static void on_timer(union sigval unused)
{
	BORN(0);
	ENTER(NULL);
	(void) unused;
	LEAVE();
	sem_post(&finished);
}

/* It runs in every round of destructors, the last included. */
static void destructor(void *value)
{
	ENTER(NULL);
	leaf(&here);
	pthread_setspecific(key, value);
	LEAVE();
}

static void *with_destructor(void *unused)
{
	BORN(main_tid);
	ENTER(NULL);
	pthread_setspecific(key, &key);
	LEAVE();
	return unused;
}

static void at_exit(void)
{
	ENTER(NULL);
	puts("exit handlers ran");
	LEAVE();
}

static void *last_thread(void *main_thread)
{
	BORN(main_tid);
	ENTER(NULL);
	pthread_join((pthread_t) main_thread, NULL);
	usleep(100000);
	leaf(&here);
	LEAVE();
	return NULL;
}

static void in_team(void)
{
	if (gettid() != main_tid)
		BORN(main_tid);
	ENTER(&anywhere);
	LEAVE();
}

int main(void)
{
	ENTER(NULL);
	__typeof__(pthread_create) *create_in_libc =
		dlsym(dlopen("libc.so.6", RTLD_NOW), "pthread_create");
	struct sigevent event = { .sigev_notify = SIGEV_THREAD, .sigev_notify_function = on_timer };
	pthread_attr_t small;
	pthread_t thread;
	timer_t timer;

	main_tid = gettid();
	pthread_attr_init(&small);
	pthread_attr_setstacksize(&small, PTHREAD_STACK_MIN);
	REQUIRE(pthread_create(&thread, &small, with_small_stack, NULL) == 0);
	pthread_join(thread, NULL);
	REQUIRE(create_in_libc(&thread, NULL, from_libc, NULL) == 0);
	pthread_join(thread, NULL);
	pthread_key_create(&key, destructor);
	REQUIRE(pthread_create(&thread, NULL, with_destructor, NULL) == 0);
	pthread_join(thread, NULL);
	atexit(at_exit);

#ifdef _OPENMP
	/* The team's threads and the timer's never end, and would keep the process alive. */
#pragma omp parallel num_threads(4)
	in_team();
	sem_init(&finished, 0, 0);
	REQUIRE(timer_create(CLOCK_MONOTONIC, &event, &timer) == 0);
	timer_settime(timer, 0, &(struct itimerspec){ .it_value.tv_nsec = 1000 }, NULL);
	sem_wait(&finished);
	usleep(50000);
	(void) last_thread;
	LEAVE();
	return 0;
#else
	(void) event, (void) timer, (void) in_team;
	REQUIRE(pthread_create(&thread, NULL, last_thread, (void *) pthread_self()) == 0);
	pthread_exit(NULL);
#endif
}
