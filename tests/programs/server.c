/* SPDX-License-Identifier: MIT */
/*
 * A server with a steady load and thread churn, whose every possible stack is known:
 *
 *	main > serve > [ start | slow_request | fatal_request ]
 *	idle_main > wait_for_work				threads "idle", as many as argv[1]
 *	busy_main > handle_request > parse > next_token		thread "busy"
 *	pool_main > start					thread "pool"
 *	job_main > handle_request > parse > next_token		threads "job", created by "pool"
 *
 * It prints its pid when all is running, and then a dot for every 100 requests of "busy".
 * SIGUSR1 makes one slow request, SIGUSR2 a crash, and SIGTERM an exit with 0.
 * SIGWINCH slows the load down to a few requests a second, or brings it back.
 * SIGUSR1 and SIGWINCH are acknowledged with a line on standard error.
 * It never outlives a test by more than ten minutes.
 */
#include <pthread.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

static pthread_barrier_t started;
static atomic_bool calm;

static void next_token(void)
{
}

static void parse(void)
{
	for (int i = 0; i < 100; i++)
		next_token();
}

static void handle_request(void)
{
	parse();
}

static void wait_for_work(void)
{
	pthread_barrier_wait(&started);
	for (;;)
		pause();
}

static pthread_t start(void *(*routine)(void *) )
{
	pthread_t thread;

	if (pthread_create(&thread, NULL, routine, NULL) != 0)
		exit(1);
	return thread;
}

static void *idle_main(void *unused)
{
	pthread_setname_np(pthread_self(), "idle");
	wait_for_work();
	return unused;
}

static void *busy_main(void *unused)
{
	pthread_setname_np(pthread_self(), "busy");
	pthread_barrier_wait(&started);
	for (unsigned int count = 1; count % 100 != 0 || write(1, ".", 1) == 1; count++) {
		handle_request();
		usleep(calm ? 250000 : 100);
	}
	return unused;
}

static void *job_main(void *unused)
{
	pthread_setname_np(pthread_self(), "job");
	handle_request();
	usleep(calm ? 500000 : 2000);
	return unused;
}

static void *pool_main(void *unused)
{
	pthread_setname_np(pthread_self(), "pool");
	pthread_barrier_wait(&started);
	while (pthread_join(start(job_main), NULL) == 0)
		continue;
	return unused;
}

static void slow_request(void)
{
	dprintf(2, "server: slow request\n");
	usleep(200000);
}

static void fatal_request(void)
{
	raise(SIGSEGV);
}

static void serve(int idle_threads)
{
	sigset_t signals;
	int number;

	sigemptyset(&signals);
	sigaddset(&signals, SIGUSR1);
	sigaddset(&signals, SIGUSR2);
	sigaddset(&signals, SIGTERM);
	sigaddset(&signals, SIGWINCH);
	pthread_sigmask(SIG_BLOCK, &signals, NULL);
	pthread_barrier_init(&started, NULL, idle_threads + 3);
	for (int i = 0; i < idle_threads; i++)
		start(idle_main);
	start(busy_main);
	start(pool_main);
	pthread_barrier_wait(&started);
	dprintf(1, "%d\n", getpid());
	while (sigwait(&signals, &number) == 0 && number != SIGTERM) {
		if (number == SIGUSR1) {
			slow_request();
		} else if (number == SIGWINCH) {
			calm = !calm;
			dprintf(2, "server: %s\n", calm ? "calm" : "busy");
		} else {
			fatal_request();
		}
	}
}

int main(int argc, char **argv)
{
	alarm(600);
	serve(argc > 1 ? (int) strtol(argv[1], NULL, 10) : 3);
	return 0;
}
