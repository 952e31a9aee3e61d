/* SPDX-License-Identifier: MIT */
/* A thread "worker" spends 100 ms of its own CPU time in work(), then sleeps 20 times in rest(). */
#include <pthread.h>
#include <time.h>
#include <unistd.h>

static void work(void)
{
	struct timespec used = { 0 };

	while (used.tv_nsec < 100000000)
		clock_gettime(CLOCK_THREAD_CPUTIME_ID, &used);
}

static void rest(void)
{
	for (int i = 0; i < 20; i++)
		usleep(5000);
}

static void *worker_main(void *unused)
{
	pthread_setname_np(pthread_self(), "worker");
	work();
	rest();
	return unused;
}

int main(void)
{
	pthread_t worker;

	return pthread_create(&worker, NULL, worker_main, NULL) || pthread_join(worker, NULL);
}
