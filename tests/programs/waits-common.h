/* SPDX-License-Identifier: MIT */
/* For the programs that wait in a known order: no step depends on how long another takes. */
#pragma once

#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <semaphore.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

#define UNTRACED __attribute__((no_instrument_function, unused))
/* Keeps its frame at any optimisation, if it does not end in a call. */
#define STEP __attribute__((noinline))
#define NO_TAIL_CALL() __asm__ volatile("")

#define CHECK(condition)                                                        \
	do {                                                                    \
		if (!(condition)) {                                             \
			fprintf(stderr, "line %d: %s\n", __LINE__, #condition); \
			_exit(1);                                               \
		}                                                               \
	} while (0)

/* How long a thread is left waiting, at least, once it is known to sleep. */
#define HOLD_US 5000

struct actor {
	pthread_t handle;
	const char *name;
	void (*act)(void);
	int tid;
};

static UNTRACED void read_about(int tid, const char *name, char *text, size_t size)
{
	char path[64];

	snprintf(path, sizeof(path), "/proc/%d/%s", tid, name);

	int fd = open(path, O_RDONLY);
	ssize_t length = read(fd, text, size - 1);

	CHECK(length > 0);
	text[length] = '\0';
	close(fd);
}

/* The tracer waits for its own locks with every signal blocked. */
static UNTRACED int sleeps_on_futex(int tid)
{
	static const char key[] = "SigBlk:";
	char call[32], status[4096];

	read_about(tid, "syscall", call, sizeof(call));
	read_about(tid, "status", status, sizeof(status));
	return strtol(call, NULL, 10) == SYS_futex &&
	       !(strtoull(strstr(status, key) + strlen(key), NULL, 16) & 1ULL << (SIGWINCH - 1));
}

/* Twice, since it may have left the tracer between the two readings. */
static UNTRACED void until_asleep(int tid)
{
	for (int seen = 0; seen < 2; usleep(HOLD_US))
		seen = sleeps_on_futex(tid) ? seen + 1 : 0;
}

static UNTRACED void until_set(const int *flag)
{
	while (!__atomic_load_n(flag, __ATOMIC_ACQUIRE))
		usleep(200);
}

static UNTRACED void set(int *flag, int value)
{
	__atomic_store_n(flag, value, __ATOMIC_RELEASE);
}

static __attribute__((unused)) void *run_actor(void *data)
{
	struct actor *actor = (struct actor *) data;

	pthread_setname_np(pthread_self(), actor->name);
	set(&actor->tid, gettid());
	actor->act();
	return NULL;
}

static UNTRACED void start(struct actor *actor, const char *name, void (*act)(void))
{
	actor->name = name;
	actor->act = act;
	actor->tid = 0;
	CHECK(pthread_create(&actor->handle, NULL, run_actor, actor) == 0);
	until_set(&actor->tid);
}

static UNTRACED void start_blocked(struct actor *actor, const char *name, void (*act)(void))
{
	start(actor, name, act);
	until_asleep(actor->tid);
}

/* Without a wait of its own. */
static UNTRACED void reap(struct actor *actor)
{
	while (pthread_tryjoin_np(actor->handle, NULL) == EBUSY)
		usleep(200);
}

static UNTRACED struct timespec from_now(clockid_t clock, long ms)
{
	struct timespec time;

	clock_gettime(clock, &time);
	time.tv_nsec += ms % 1000 * 1000000;
	time.tv_sec += ms / 1000 + time.tv_nsec / 1000000000;
	time.tv_nsec %= 1000000000;
	return time;
}
