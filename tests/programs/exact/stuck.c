/* SPDX-License-Identifier: MIT */
/*
 * usage: stuck skewed|jump. One thread stays inside a direct tracepoint while another makes a call
 * on the same CPU. With "skewed", the program's clock is an hour ahead, as under a test harness.
 * With "jump", the caller has first left a hook by longjmp, as a signal handler might.
 */
#include "truth.h"

#include <pthread.h>
#include <sched.h>
#include <semaphore.h>
#include <setjmp.h>
#include <signal.h>
#include <string.h>
#include <sys/syscall.h>
#include <time.h>

#define SKEW_S 3600
#define TURNSTILE_PATIENCE_NS 100000000

static sem_t stuck, released;
static jmp_buf landing;
static __thread volatile int stays, jumps, skewed;

/* LTTng reads the clock inside each tracepoint, before it reserves space. */
int clock_gettime(clockid_t clock, struct timespec *now)
{
	if (stays) {
		stays = 0;
		sem_post(&stuck);
		sem_wait(&released);
	}

	int result = (int) syscall(SYS_clock_gettime, clock, now);

	now->tv_sec += skewed ? SKEW_S : 0;
	return result;
}

/* The library asks this on its way into a turnstile. */
int sched_getcpu(void)
{
	unsigned int cpu = 0;
	sigset_t blocked;

	/* Only where a handler could. */
	if (jumps && !pthread_sigmask(SIG_BLOCK, NULL, &blocked) &&
	    !sigismember(&blocked, SIGALRM)) {
		jumps = 0;
		_longjmp(landing, 1);
	}
	syscall(SYS_getcpu, &cpu, NULL, NULL);
	return (int) cpu;
}

static long long true_ns(void)
{
	struct timespec now;

	syscall(SYS_clock_gettime, CLOCK_MONOTONIC, &now);
	return now.tv_sec * 1000000000LL + now.tv_nsec;
}

NOINLINE static void step(void)
{
}

static void *stay(void *unused)
{
	stays = 1;
	step();
	return unused;
}

int main(int argc, char **argv)
{
	pthread_t thread;

	REQUIRE(argc == 2);
	/* Ends a wait that would last for the whole skew. */
	alarm(20);
	if (strcmp(argv[1], "jump") == 0 && !_setjmp(landing))
		for (jumps = 1;;)
			step();
	sem_init(&stuck, 0, 0);
	sem_init(&released, 0, 0);

	long long start = true_ns();

	pthread_create(&thread, NULL, stay, NULL);
	sem_wait(&stuck);
	skewed = strcmp(argv[1], "skewed") == 0;
	step();
	if (true_ns() - start >= TURNSTILE_PATIENCE_NS)
		puts("waited for its turn");
	sem_post(&released);
	return pthread_join(thread, NULL);
}
