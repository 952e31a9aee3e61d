/* SPDX-License-Identifier: MIT */
/* fib(6), which is 25 calls, in the main thread, in a second thread and in a forked child. */
#include <pthread.h>
#include <sys/wait.h>
#include <unistd.h>

static int fib(int n)
{
	return n < 2 ? n : fib(n - 1) + fib(n - 2);
}

static void *worker(void *unused)
{
	fib(6);
	return unused;
}

int main(void)
{
	pthread_t thread;

	pthread_create(&thread, NULL, worker, NULL);
	pthread_join(thread, NULL);
	if (fork() > 0)
		wait(NULL);
	return fib(6) != 8;
}
