/* SPDX-License-Identifier: MIT */
/*
 * usage: crowd threads|processes|relay WORKERS CALLS [ROUNDS]
 *
 * Worker N calls step() CALLS + N % 100 times, so that calls which are put down to another worker
 * show. Threads and processes are all alive at once, and begin and end together. In a relay, each
 * process ends before the next starts.
 *
 * With ROUNDS, it prints its pid and does all that so many times: round R when the file go-R is
 * there, after which it creates done-R. It exits when the file go-end is there.
 */
#include "common.h"

#include <sys/mman.h>

#define STACK_SIZE (64 << 10)

static long workers, calls;
static pthread_barrier_t *barrier;

UNTRACED static void *work(void *index)
{
	/* From its first call on, a worker has its place in the spool. */
	step();
	pthread_barrier_wait(barrier);
	make_steps(calls + (long) index % 100 - 1);
	pthread_barrier_wait(barrier);
	return NULL;
}

UNTRACED static void run_threads(void)
{
	pthread_t *threads = calloc(workers, sizeof(*threads));
	pthread_attr_t attributes;

	REQUIRE(threads);
	pthread_attr_init(&attributes);
	pthread_attr_setstacksize(&attributes, STACK_SIZE + sysconf(_SC_THREAD_STACK_MIN));
	for (long i = 0; i < workers; i++)
		REQUIRE(pthread_create(&threads[i], &attributes, work, (void *) i) == 0);
	for (long i = 0; i < workers; i++)
		REQUIRE(pthread_join(threads[i], NULL) == 0);
	free(threads);
}

UNTRACED static void run_processes(long at_once)
{
	for (long i = 0; i < workers; i++) {
		if (must_fork() == 0) {
			work((void *) i);
			exit(0);
		}
		for (long left = (i + 1) % at_once ? 0 : at_once; left > 0; left--)
			reap(-1);
	}
}

UNTRACED static void run(const char *kind)
{
	long at_once = strcmp(kind, "relay") == 0 ? 1 : workers;
	pthread_barrierattr_t shared;

	pthread_barrierattr_init(&shared);
	pthread_barrierattr_setpshared(&shared, PTHREAD_PROCESS_SHARED);
	REQUIRE(pthread_barrier_init(barrier, &shared, at_once) == 0);
	if (strcmp(kind, "threads") == 0)
		run_threads();
	else
		run_processes(at_once);
	pthread_barrier_destroy(barrier);
}

int main(int argc, char **argv)
{
	REQUIRE(argc >= 4);
	workers = number(argv[2]);
	calls = number(argv[3]);
	barrier = mmap(NULL, sizeof(*barrier), PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS,
		       -1, 0);
	REQUIRE(barrier != MAP_FAILED);
	if (argc == 4) {
		run(argv[1]);
		return 0;
	}
	dprintf(STDOUT_FILENO, "%d\n", getpid());
	for (long round = 1; round <= number(argv[4]); round++) {
		char name[32];

		snprintf(name, sizeof(name), "go-%ld", round);
		await_file(name);
		run(argv[1]);
		snprintf(name, sizeof(name), "done-%ld", round);
		create_file(name);
	}
	await_file("go-end");
	return 0;
}
