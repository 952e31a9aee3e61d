/* SPDX-License-Identifier: MIT */
/*
 * Serves 20 requests, and marks each with tracef. Number 13 waits 300 ms for a lock that the thread
 * "janitor" holds, and number 17 computes for 100 ms of CPU time. The others do next to nothing.
 */
#include <lttng/tracef.h>
#include <pthread.h>
#include <semaphore.h>
#include <time.h>
#include <unistd.h>

static pthread_mutex_t table_lock = PTHREAD_MUTEX_INITIALIZER;
static sem_t locked;

static void *janitor(void *unused)
{
	pthread_setname_np(pthread_self(), "janitor");
	pthread_mutex_lock(&table_lock);
	sem_post(&locked);
	/* glibc makes the word 2 when a thread waits. */
	while (__atomic_load_n(&table_lock.__data.__lock, __ATOMIC_RELAXED) != 2)
		usleep(1000);
	usleep(300000);
	pthread_mutex_unlock(&table_lock);
	return unused;
}

static void look_up(void)
{
	pthread_mutex_lock(&table_lock);
	pthread_mutex_unlock(&table_lock);
}

static void compute(void)
{
	struct timespec start, now;

	clock_gettime(CLOCK_THREAD_CPUTIME_ID, &start);
	do
		clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
	while ((now.tv_sec - start.tv_sec) * 1000000000 + now.tv_nsec - start.tv_nsec < 100000000);
}

/* By some microseconds: calls and tracepoints are timed by two clocks, which agree only so far. */
#define KEEP_APART() for (volatile int i = 0; i < 10000; i++)

static void serve(int number)
{
	KEEP_APART();
	lttng_ust_tracef("request %d", number);
	KEEP_APART();
	look_up();
	if (number == 17)
		compute();
}

int main(void)
{
	pthread_t thread;

	sem_init(&locked, 0, 0);
	for (int number = 0; number < 20; number++) {
		if (number == 13) {
			pthread_create(&thread, NULL, janitor, NULL);
			sem_wait(&locked);
		}
		serve(number);
	}
	return pthread_join(thread, NULL);
}
