/* SPDX-License-Identifier: MIT */
/*
 * usage: twins CALLS. Two processes are alive at once, and each is pid 1 of a namespace of its own.
 * The first calls left() and the second right(), CALLS times in each of two threads. Each one's
 * parent prints the pid that it has outside.
 */
#include "common.h"

#include <sched.h>
#include <sys/mman.h>

static long calls;
static pthread_barrier_t *barrier;
static void (*own_function)(void);

TRACED static void left(void)
{
}

TRACED static void right(void)
{
}

static void *work(void *unused)
{
	pthread_barrier_wait(barrier);
	for (long i = 0; i < calls; i++)
		own_function();
	pthread_barrier_wait(barrier);
	return unused;
}

static void start_twin(const char *name, void (*function)(void))
{
	pthread_t thread;

	if (must_fork())
		return;
	own_function = function;
	REQUIRE(unshare(CLONE_NEWPID | (getuid() == 0 ? 0 : CLONE_NEWUSER)) == 0);

	pid_t twin = must_fork();

	if (twin) {
		dprintf(STDOUT_FILENO, "%s %d\n", name, twin);
		reap(twin);
		exit(0);
	}
	REQUIRE(getpid() == 1 && pthread_create(&thread, NULL, work, NULL) == 0);
	work(NULL);
	pthread_join(thread, NULL);
	exit(0);
}

int main(int argc, char **argv)
{
	pthread_barrierattr_t shared;

	REQUIRE(argc == 2);
	calls = number(argv[1]);
	barrier = mmap(NULL, sizeof(*barrier), PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS,
		       -1, 0);
	pthread_barrierattr_init(&shared);
	pthread_barrierattr_setpshared(&shared, PTHREAD_PROCESS_SHARED);
	REQUIRE(barrier != MAP_FAILED && pthread_barrier_init(barrier, &shared, 4) == 0);
	start_twin("left", left);
	start_twin("right", right);
	reap(-1);
	reap(-1);
	return 0;
}
