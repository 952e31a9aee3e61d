/* SPDX-License-Identifier: MIT */
/*
 * Known threads, calls and stacks for the reading commands.
 *
 * main starts "chef", which starts 12 "baker-N". Each baker kneads 5 times and then waits in
 * rest() until all have arrived. The argument says what happens then: "crash" aborts in burn(),
 * "stay" prints "ready" and waits for the end of its input, and with none they all finish.
 */
#include <pthread.h>
#include <setjmp.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#define BAKERS 12

static pthread_barrier_t arrived, released;
static const char *ending = "";
static jmp_buf escape;

static int rise(int hours)
{
	return hours == 0 ? usleep(50000) : rise(hours - 1);
}

static void fold(void)
{
}

static void knead(void)
{
	fold();
	fold();
}

static void rest(void)
{
	pthread_barrier_wait(&arrived);
	pthread_barrier_wait(&released);
}

static void *baker(void *number)
{
	char name[16];

	snprintf(name, sizeof(name), "baker-%d", *(int *) number);
	pthread_setname_np(pthread_self(), name);
	for (int i = 0; i < 5; i++)
		knead();
	rest();
	return NULL;
}

static void hire(pthread_t *thread, int *number)
{
	pthread_create(thread, NULL, baker, number);
}

static void burn(void)
{
	abort();
}

static void supervise(void)
{
	pthread_barrier_wait(&arrived);
	if (strcmp(ending, "crash") == 0)
		burn();
	if (strcmp(ending, "stay") == 0) {
		puts("ready");
		fflush(stdout);
		getchar();
	}
	pthread_barrier_wait(&released);
}

static void *chef(void *unused)
{
	pthread_t bakers[BAKERS];
	int numbers[BAKERS];

	pthread_setname_np(pthread_self(), "chef");
	for (int i = 0; i < BAKERS; i++) {
		numbers[i] = i;
		hire(&bakers[i], &numbers[i]);
	}
	supervise();
	for (int i = 0; i < BAKERS; i++)
		pthread_join(bakers[i], NULL);
	return unused;
}

static void drop(void)
{
	longjmp(escape, 1);
}

static void deliver(void)
{
	if (fork() == 0) {
		fold();
		exit(3);
	}
	wait(NULL);
}

int main(int argc, char **argv)
{
	pthread_t thread;

	if (argc > 1)
		ending = argv[1];
	if (setjmp(escape) == 0)
		drop();
	deliver();
	rise(9);
	pthread_barrier_init(&arrived, NULL, BAKERS + 1);
	pthread_barrier_init(&released, NULL, BAKERS + 1);
	pthread_create(&thread, NULL, chef, NULL);
	pthread_join(thread, NULL);
	return 0;
}
