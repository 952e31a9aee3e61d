/* SPDX-License-Identifier: MIT */
/* usage: call-loop CALLS THREADS. Prints the threads' own CPU time per call of a tiny function. */
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

#define UNTRACED __attribute__((no_instrument_function))
#define THREADS_MAX 8

static long calls;

#ifdef WITH_STRING
__attribute__((noinline)) static int tiny(int value, const char *path)
{
	__asm__ volatile("" : "+r"(value) : "r"(path));
	return value + 1;
}
#define tiny(value) tiny(value, "/etc/hostname")
#else
__attribute__((noinline)) static int tiny(int value)
{
	__asm__ volatile("" : "+r"(value));
	return value + 1;
}
#endif

UNTRACED static double cpu_ns(void)
{
	struct timespec now;

	clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
	return (double) now.tv_sec * 1e9 + (double) now.tv_nsec;
}

static void *loop(void *result)
{
	double start = cpu_ns();
	int value = 0;

	for (long i = calls; i > 0; i--)
		value = tiny(value);
	*(double *) result = (cpu_ns() - start) / (double) calls;
	return NULL;
}

int main(int argc, char **argv)
{
	int count = argc == 3 ? atoi(argv[2]) : 0;
	pthread_t threads[THREADS_MAX];
	double results[THREADS_MAX], sum = 0;

	if (count < 1 || count > THREADS_MAX)
		return 2;
	calls = atol(argv[1]);
	for (int i = 0; i < count; i++)
		if (pthread_create(&threads[i], NULL, loop, &results[i]) != 0)
			return 1;
	for (int i = 0; i < count; i++) {
		pthread_join(threads[i], NULL);
		sum += results[i];
	}
	printf("%.2f\n", sum / count);
	return 0;
}
