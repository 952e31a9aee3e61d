/* SPDX-License-Identifier: MIT */
/*
 * usage: torn last|buried. Calls step() 1,000 times, and dies in the middle of an LTTng event.
 * With "buried", another thread stays in the middle of one while the calls are made.
 */
#define LTTNG_UST_TRACEPOINT_CREATE_PROBES
#define LTTNG_UST_TRACEPOINT_DEFINE
#include "tests/programs/exact/torn.h"

#include <pthread.h>
#include <semaphore.h>
#include <signal.h>
#include <string.h>
#include <unistd.h>

static sem_t stuck;

static void step(void)
{
}

static int die(void)
{
	return raise(SIGKILL);
}

static int stay(void)
{
	sem_post(&stuck);
	return pause();
}

static void *bury(void *unused)
{
	lttng_ust_tracepoint(torn, event, stay);
	return unused;
}

int main(int argc, char **argv)
{
	pthread_t thread;

	if (argc > 1 && strcmp(argv[1], "buried") == 0) {
		sem_init(&stuck, 0, 0);
		pthread_create(&thread, NULL, bury, NULL);
		sem_wait(&stuck);
	}
	for (int i = 0; i < 1000; i++)
		step();
	lttng_ust_tracepoint(torn, event, die);
	return 0;
}
