/* SPDX-License-Identifier: MIT */
/*
 * Threads that hang. It prints its pid once they do, and then exits if its second argument is
 * "exit", else sleeps. The first argument is the scene:
 *
 * ring   "eater-N" holds fork_N and wants the next, of three; "guest" wants fork_0 and is in no
 * cycle mixed  "reader" holds `table` for reading and joins "writer", which wants it for writing
 * self   "twice" locks fork_0 twice
 * cond   "sleeper" holds fork_0 and is signalled by "waker", which keeps the mutex and wants fork_0
 */
#include "waits-common.h"

#define EATERS 3

pthread_mutex_t fork_0, fork_1, fork_2;
pthread_rwlock_t table;
pthread_cond_t news;

static pthread_mutex_t *const forks[EATERS] = { &fork_0, &fork_1, &fork_2 };
static struct actor actors[EATERS + 1];
static int seat, seated, go;

static STEP void take(pthread_mutex_t *mutex)
{
	CHECK(pthread_mutex_lock(mutex) == 0);
}

static STEP void eat(void)
{
	int own = seat;

	take(forks[own]);
	set(&seated, 1);
	until_set(&go);
	take(forks[(own + 1) % EATERS]);
	NO_TAIL_CALL();
}

static STEP void visit(void)
{
	take(&fork_0);
	take(&fork_0);
	NO_TAIL_CALL();
}

static void ring(void)
{
	static const char *const names[] = { "eater-0", "eater-1", "eater-2" };

	for (seat = 0; seat < EATERS; seat++) {
		set(&seated, 0);
		start(&actors[seat], names[seat], eat);
		until_set(&seated);
	}
	set(&go, 1);
	for (int i = 0; i < EATERS; i++)
		until_asleep(actors[i].tid);
	start_blocked(&actors[EATERS], "guest", visit);
}

static void write_table(void)
{
	pthread_rwlock_wrlock(&table);
}

static void read_table(void)
{
	pthread_rwlock_rdlock(&table);
	start_blocked(&actors[1], "writer", write_table);
	pthread_join(actors[1].handle, NULL);
}

static void sleep_for_news(void)
{
	take(&fork_0);
	take(&fork_1);
	pthread_cond_wait(&news, &fork_1);
}

static void bring_news(void)
{
	take(&fork_1);
	pthread_cond_signal(&news);
	take(&fork_0);
}

int main(int argc, char **argv)
{
	CHECK(argc >= 2);
	if (strcmp(argv[1], "ring") == 0) {
		ring();
	} else if (strcmp(argv[1], "mixed") == 0) {
		start_blocked(&actors[0], "reader", read_table);
	} else if (strcmp(argv[1], "self") == 0) {
		start_blocked(&actors[0], "twice", visit);
	} else {
		start_blocked(&actors[0], "sleeper", sleep_for_news);
		start_blocked(&actors[1], "waker", bring_news);
	}
	printf("%d\n", getpid());
	fflush(stdout);
	if (argc < 3)
		sleep(120);
	return 0;
}
