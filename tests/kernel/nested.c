/* SPDX-License-Identifier: MIT */
/*
 * Builds a tree of seven threads, three levels deep, and prints "TID CREATOR" for each but the
 * first. Then it prints "ready", and all of them work and sleep for argv[1] seconds.
 */
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>
#include <unistd.h>

struct node {
	int level;
	pid_t creator;
};

static pthread_barrier_t complete;
static long seconds;

static void nap(void)
{
	usleep(50000);
}

static void *grow(void *data)
{
	const struct node *node = data;
	struct node below = { node->level + 1, gettid() };
	int count = node->level < 2 ? 2 : 0;
	pthread_t children[2];

	if (node->creator)
		dprintf(1, "%d %d\n", gettid(), node->creator);
	for (int i = 0; i < count; i++)
		if (pthread_create(&children[i], NULL, grow, &below) != 0)
			exit(1);
	pthread_barrier_wait(&complete);
	if (!node->creator)
		dprintf(1, "ready\n");
	for (time_t end = time(NULL) + seconds; time(NULL) <= end;)
		nap();
	for (int i = 0; i < count; i++)
		pthread_join(children[i], NULL);
	return NULL;
}

int main(int argc, char **argv)
{
	seconds = argc > 1 ? strtol(argv[1], NULL, 10) : 0;
	pthread_barrier_init(&complete, NULL, 7);
	grow(&(struct node){ 0, 0 });
	return 0;
}
