/* SPDX-License-Identifier: MIT */
/* A call of the program's that may block. */
#pragma once

#include "lib/preload/base/base.h"

#include <pthread.h>
#include <time.h>

enum object_kind {
	OBJECT_MUTEX,
	OBJECT_RWLOCK,
	OBJECT_COND,
	OBJECT_SEMAPHORE,
	OBJECT_BARRIER,
	OBJECT_THREAD,
};

/* Which of a function's three forms was called. */
struct limit {
	enum {
		UNTIMED,
		TIMED,
		CLOCKED
	} form;
	clockid_t clock;
	const struct timespec *deadline;
};

#define NO_LIMIT ((struct limit){ UNTIMED, CLOCK_REALTIME, NULL })
#define TIMED_LIMIT(deadline) ((struct limit){ TIMED, CLOCK_REALTIME, deadline })
#define CLOCKED_LIMIT(clock, deadline) ((struct limit){ CLOCKED, clock, deadline })

/* glibc may refuse a bad limit even where the object is free, so such a call is only passed on. */
static inline bool limit_is_valid(struct limit limit)
{
	return (limit.clock == CLOCK_REALTIME || limit.clock == CLOCK_MONOTONIC) &&
	       (!limit.deadline || (unsigned long) limit.deadline->tv_nsec < 1000000000);
}

struct call {
	enum object_kind kind;
	void *object; /* for a thread, its handle */
	struct limit limit;
	/* Makes the real call, and returns its error number, or else 0 or less. */
	int (*block)(const struct call *call);
	const void *site; /* the return address into the program, where that matters */
	bool shared;      /* other processes may release the object, unseen by us */
	union {
		bool reading;           /* a read-write lock */
		pthread_mutex_t *mutex; /* a condition's */
		void **result;          /* a thread's */
	};
};
