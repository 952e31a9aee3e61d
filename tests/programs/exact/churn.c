/* SPDX-License-Identifier: MIT */
/*
 * usage: churn COUNT. Starts short threads, one from another in fours, and prints how many KiB its
 * memory grew after the first tenth.
 */
#include <pthread.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#define CHAIN 4

__attribute__((noinline)) static void work(void)
{
	__asm__ volatile("");
}

static void *link_in_chain(void *left)
{
	pthread_t next;

	for (int i = 0; i < 10; i++)
		work();
	if ((intptr_t) left > 1 && (pthread_create(&next, NULL, link_in_chain, (char *) left - 1) ||
				    pthread_join(next, NULL)))
		abort();
	return NULL;
}

/* Less the mappings of files, which are LTTng's buffers as they fill. */
static long private_kib(void)
{
	FILE *file = fopen("/proc/self/statm", "r");
	long resident, shared;

	if (!file || fscanf(file, "%*d %ld %ld", &resident, &shared) != 2)
		abort();
	fclose(file);
	return (resident - shared) * sysconf(_SC_PAGESIZE) / 1024;
}

/* In a pid namespace of its own, the program can make the kernel hand out the same tids again. */
static void rewind_tids(void)
{
#ifdef REUSE_TIDS
	FILE *file = fopen("/proc/sys/kernel/ns_last_pid", "w");

	if (!file || fputs("1000", file) < 0 || fclose(file) != 0)
		abort();
#endif
}

int main(int argc, char **argv)
{
	int chains = argc > 1 ? atoi(argv[1]) / CHAIN : 0;
	long early = 0;
	pthread_t first;

	for (int i = 0; i < chains; i++) {
		rewind_tids();
		if (pthread_create(&first, NULL, link_in_chain, (void *) CHAIN) ||
		    pthread_join(first, NULL))
			abort();
		if (i == chains / 10)
			early = private_kib();
	}
	printf("%ld\n", private_kib() - early);
	return 0;
}
