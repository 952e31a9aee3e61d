/* SPDX-License-Identifier: MIT */
/*
 * Takes and releases free objects, in as many short rounds as its argument says. Each round uses
 * the functions that the program is bound to and then libc's own, so a busy machine slows both
 * alike. For each kind it prints the medians: nanoseconds a pair for either, and their ratio.
 */
#include "waits-common.h"

#include <dlfcn.h>

#define PAIRS_PER_ROUND 20000
#define MAX_ROUNDS 1000

typedef int (*operation)(void *object);

static double now_ns(void)
{
	struct timespec now;

	clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
	return (double) now.tv_sec * 1e9 + (double) now.tv_nsec;
}

/* Expanded once for each side, since a program's calls have only ever one target. */
static inline __attribute__((always_inline)) double
time_pairs(void *scope, const char *take_name, const char *release_name, void *object)
{
	operation take = (operation) dlsym(scope, take_name);
	operation release = (operation) dlsym(scope, release_name);
	double began = now_ns();

	for (int i = 0; i < PAIRS_PER_ROUND; i++)
		CHECK(take(object) == 0 && release(object) == 0);
	return (now_ns() - began) / PAIRS_PER_ROUND;
}

static int compare(const void *left, const void *right)
{
	double a = *(const double *) left, b = *(const double *) right;

	return (a > b) - (a < b);
}

static double median(double *values, long count)
{
	qsort(values, count, sizeof(*values), compare);
	return values[count / 2];
}

static inline __attribute__((always_inline)) void
measure(const char *title, long rounds, const char *take, const char *release, void *object)
{
	static double bound[MAX_ROUNDS], own[MAX_ROUNDS], ratios[MAX_ROUNDS];
	void *libc = dlopen("libc.so.6", RTLD_NOW);

	CHECK(libc);
	for (long i = 0; i < rounds; i++) {
		bound[i] = time_pairs(RTLD_DEFAULT, take, release, object);
		own[i] = time_pairs(libc, take, release, object);
		ratios[i] = bound[i] / own[i];
	}
	printf("%-42s %10.1f %11.1f %7.2f\n", title, median(bound, rounds), median(own, rounds),
	       median(ratios, rounds));
}

int main(int argc, char **argv)
{
	static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
	static pthread_rwlock_t rwlock = PTHREAD_RWLOCK_INITIALIZER;
	long rounds = argc > 1 ? strtol(argv[1], NULL, 10) : 1;
	sem_t semaphore;

	CHECK(rounds > 0 && rounds <= MAX_ROUNDS && sem_init(&semaphore, 0, 1) == 0);
	measure("free mutex, lock and unlock", rounds, "pthread_mutex_lock", "pthread_mutex_unlock",
		&mutex);
	measure("free rwlock, for reading", rounds, "pthread_rwlock_rdlock",
		"pthread_rwlock_unlock", &rwlock);
	measure("free rwlock, for writing", rounds, "pthread_rwlock_wrlock",
		"pthread_rwlock_unlock", &rwlock);
	measure("free semaphore, wait and post", rounds, "sem_wait", "sem_post", &semaphore);
	return 0;
}
