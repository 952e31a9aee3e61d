/* SPDX-License-Identifier: MIT */
/*
 * Starts a thread by each way round pthread_create(), and names it after the way. With LIBRARY it
 * is a run-time that looks the function up in its constructor.
 */
#include <dlfcn.h>
#include <pthread.h>
#include <semaphore.h>
#include <signal.h>
#include <threads.h>
#include <time.h>

extern __typeof__(pthread_create) *next_create;

#ifdef LIBRARY
__typeof__(pthread_create) *next_create;

__attribute__((constructor, no_instrument_function)) static void look_up(void)
{
	next_create = dlsym(RTLD_NEXT, "pthread_create");
}
#else
static sem_t done;

static void *work(void *name)
{
	pthread_setname_np(pthread_self(), name);
	sem_post(&done);
	return NULL;
}

static int work_for_c11(void *name)
{
	return work(name) != NULL;
}

static void on_timer(union sigval name)
{
	work(name.sival_ptr);
}

static void start(__typeof__(pthread_create) *create, const char *name)
{
	pthread_t thread;

	create(&thread, NULL, work, (void *) name);
	pthread_join(thread, NULL);
}

int main(void)
{
	struct sigevent event = { .sigev_notify = SIGEV_THREAD,
				  .sigev_notify_function = on_timer,
				  .sigev_value.sival_ptr = "timer" };
	void *libc = dlopen("libc.so.6", RTLD_NOW);
	__typeof__(thrd_create) *create_c11 = dlsym(libc, "thrd_create");
	timer_t timer;
	thrd_t thread;

	sem_init(&done, 0, 0);
	timer_create(CLOCK_MONOTONIC, &event, &timer);
	timer_settime(timer, 0, &(struct itimerspec){ .it_value.tv_nsec = 1 }, NULL);
	sem_wait(&done);
	start(dlsym(libc, "pthread_create"), "handle");
	start(dlvsym(libc, "pthread_create", "GLIBC_2.34"), "version");
	start(dlsym(dlopen("libpthread.so.0", RTLD_NOW), "pthread_create"), "pthread");
	start(next_create, "next");
	create_c11(&thread, work_for_c11, "c11");
	return thrd_join(thread, NULL);
}
#endif
