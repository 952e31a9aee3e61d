/* SPDX-License-Identifier: MIT */
/*
 * usage: gated DEPTH. A tree of threads for sessions that start late. It takes one step for each
 * line on standard input, and answers each with a line.
 *
 *   gated --- founder (has ended) -+- sleeper, blocked DEPTH calls deep
 *                                  +- stepper, in first() and then in second()
 */
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

static pthread_t stepper_thread;
static pthread_barrier_t asleep;

static void dive(int depth)
{
	if (depth > 1) {
		dive(depth - 1);
		return;
	}
	pthread_barrier_wait(&asleep);
	pause();
}

static void *sleeper(void *depth)
{
	pthread_setname_np(pthread_self(), "sleeper");
	dive(atoi(depth));
	return NULL;
}

static void tick(void)
{
}

__attribute__((no_instrument_function)) static int next_line(void)
{
	char line[16];

	printf("%d\n", getpid());
	fflush(stdout);
	return fgets(line, sizeof(line), stdin) ? line[0] : EOF;
}

/* 't' makes ten calls, 'f' goes on in a forked child, and anything else returns. */
static void take_steps(void)
{
	for (int step; (step = next_line()) == 't' || step == 'f';) {
		for (int i = 0; step == 't' && i < 10; i++)
			tick();
		if (step == 'f' && fork() > 0)
			exit(wait(NULL) < 0);
	}
}

static void first(void)
{
	take_steps();
}

static void second(void)
{
	take_steps();
}

static void *stepper(void *founder)
{
	pthread_setname_np(pthread_self(), "stepper");
	pthread_join((pthread_t) founder, NULL);
	pthread_barrier_wait(&asleep);
	usleep(20000);
	first();
	second();
	exit(0);
}

static void *founder(void *depth)
{
	pthread_t thread;

	pthread_setname_np(pthread_self(), "founder");
	pthread_create(&thread, NULL, sleeper, depth);
	pthread_create(&stepper_thread, NULL, stepper, (void *) pthread_self());
	return NULL;
}

int main(int argc, char **argv)
{
	pthread_t thread;

	pthread_barrier_init(&asleep, NULL, 2);
	if (argc != 2 || pthread_create(&thread, NULL, founder, argv[1]) != 0)
		return 1;
	pause();
}
