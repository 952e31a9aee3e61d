/* SPDX-License-Identifier: MIT */
/*
 * Starts threads and processes under a stream of signals, until SIGTERM and for at least
 * LEAST_ROUNDS rounds. It prints its pid first, and its own counts last.
 */
#include <errno.h>
#include <pthread.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#define STEPS_PER_JOB 100
#ifndef ROUNDS_PER_FORK
#define ROUNDS_PER_FORK 50
#define ROUND_NS 20000000
#endif
#ifndef LEAST_ROUNDS
#define LEAST_ROUNDS 1
#endif
#define TICK_US 2000
#define CREWS 2

static atomic_ulong ticks, jobs, threads = 1;
static atomic_bool stopping;
static pthread_mutex_t turn = PTHREAD_MUTEX_INITIALIZER;

static void on_tick(int number)
{
	ticks += number == SIGALRM;
}

static void on_term(int number)
{
	stopping = number == SIGTERM;
}

static void step(void)
{
}

static void job(void)
{
	for (int i = 0; i < STEPS_PER_JOB; i++)
		step();
}

static pthread_t start(void *(*routine)(void *) )
{
	pthread_t thread;

	if (pthread_create(&thread, NULL, routine, NULL) != 0)
		abort();
	threads++;
	return thread;
}

static void *hand(void *unused)
{
	pthread_setname_np(pthread_self(), "hand");
	pthread_mutex_lock(&turn);
	job();
	jobs++;
	pthread_mutex_unlock(&turn);
	return unused;
}

static void *foreman(void *unused)
{
	pthread_setname_np(pthread_self(), "foreman");
	pthread_join(start(hand), NULL);
	return unused;
}

/* The child has no timer, so all ticks are counted here. */
static void job_in_child(void)
{
	pid_t child = fork();
	int status = -1;

	if (child == 0) {
		job();
		_exit(EXIT_SUCCESS);
	}
	if (child < 0 || waitpid(child, &status, 0) != child || status != 0)
		abort();
	jobs++;
	threads++;
}

static void run_round(unsigned long number)
{
	struct timespec rest = { 0, ROUND_NS };
	pthread_t crews[CREWS];

	for (int i = 0; i < CREWS; i++)
		crews[i] = start(foreman);
	if (number % ROUNDS_PER_FORK == 0)
		job_in_child();
	for (int i = 0; i < CREWS; i++)
		pthread_join(crews[i], NULL);
	while (nanosleep(&rest, &rest) != 0 && errno == EINTR)
		;
}

int main(void)
{
	struct itimerval timer = { { 0, TICK_US }, { 0, TICK_US } };

	signal(SIGALRM, on_tick);
	signal(SIGTERM, on_term);
	printf("%d\n", getpid());
	fflush(stdout);
	setitimer(ITIMER_REAL, &timer, NULL);
	for (unsigned long round = 0; round < LEAST_ROUNDS || !stopping; round++)
		run_round(round);
	signal(SIGALRM, SIG_IGN);
	printf("job=%lu on_tick=%lu step=%lu threads=%lu\n", (unsigned long) jobs,
	       (unsigned long) ticks, jobs * STEPS_PER_JOB, (unsigned long) threads);
	return EXIT_SUCCESS;
}
