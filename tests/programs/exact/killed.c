/* SPDX-License-Identifier: MIT */
/*
 * usage: killed THREADS MILLISECONDS SIGNAL. Threads call step() without pause until the signal
 * ends the process. Each counts its calls in the file calls.bin, so the truth outlives the process.
 */
#include "truth.h"

#include <pthread.h>
#include <signal.h>

/* A cache line each. */
#define COUNTER_STRIDE 8

NOINLINE static void step(volatile long *calls)
{
	++*calls;
}

static void *work(void *calls)
{
	while (*(volatile long *) calls >= 0)
		step(calls);
	return NULL;
}

int main(int argc, char **argv)
{
	REQUIRE(argc == 4);

	long threads = strtol(argv[1], NULL, 10);
	size_t size = threads * COUNTER_STRIDE * sizeof(long);
	int fd = open("calls.bin", O_RDWR | O_CREAT | O_TRUNC, 0600);

	REQUIRE(ftruncate(fd, size) == 0);

	long *calls = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);
	pthread_t thread;

	for (long i = 0; i < threads; i++)
		pthread_create(&thread, NULL, work, calls + i * COUNTER_STRIDE);
	while (*(volatile long *) calls == 0)
		usleep(100);
	usleep(1000 * strtol(argv[2], NULL, 10));
	return raise((int) strtol(argv[3], NULL, 10));
}
