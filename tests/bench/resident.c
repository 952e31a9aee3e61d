/* SPDX-License-Identifier: MIT */
/* usage: resident THREADS. Prints the resident KiB that each busy thread, 40 calls deep, adds. */
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

static pthread_barrier_t all_busy;

__attribute__((noinline)) static void descend(int depth)
{
	if (depth > 0)
		descend(depth - 1);
	__asm__ volatile("");
}

static void *run(void *unused)
{
	for (int i = 0; i < 200; i++)
		descend(40);
	pthread_barrier_wait(&all_busy);
	pause();
	return unused;
}

static long resident_kib(void)
{
	FILE *file = fopen("/proc/self/statm", "r");
	long pages;

	if (!file || fscanf(file, "%*d %ld", &pages) != 1)
		abort();
	fclose(file);
	return pages * sysconf(_SC_PAGESIZE) / 1024;
}

int main(int argc, char **argv)
{
	int count = argc > 1 ? atoi(argv[1]) : 1;
	long before = resident_kib();
	pthread_t thread;

	pthread_barrier_init(&all_busy, NULL, count + 1);
	for (int i = 0; i < count; i++)
		if (pthread_create(&thread, NULL, run, NULL) != 0)
			return 1;
	pthread_barrier_wait(&all_busy);
	printf("%.1f\n", (double) (resident_kib() - before) / count);
	return 0;
}
