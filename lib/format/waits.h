/* SPDX-License-Identifier: MIT */
/* What the events of a wait carry. Times are nanoseconds of the trace's clock. */
#pragma once

#include <stdint.h>

/* A waiter keeps two stacks on its own, which may be as small as PTHREAD_STACK_MIN. */
#define WAIT_FRAMES_MAX 64
/* Of a lock held for reading; any others are left out. */
#define WAIT_HOLDERS_MAX 16
/* The holders during one wait are told in so many stacks, each with so many threads. */
#define BLAME_STACKS_MAX 16
#define BLAME_THREADS_MAX 32

/* Shorter waits are common, and are not reported while they last. */
#define LONG_WAIT_NS 50000000

struct backtrace {
	uint32_t depth;
	uint64_t frames[WAIT_FRAMES_MAX]; /* the innermost, outermost first */
};

struct wait_facts {
	int32_t pid, tid;
	const char *kind;
	uint64_t object; /* its address; for a join, the other thread's tid */
	uint64_t start_time;
	struct backtrace stack;
};

/* The fields that threadline:wait and threadline:wait_pending share, for an initialiser. */
#define WAIT_FIELDS_OF(facts)                                            \
	.pid = (facts)->pid, .tid = (facts)->tid, .kind = (facts)->kind, \
	.object = (facts)->object, .start_time = (facts)->start_time,    \
	.frames = { (facts)->stack.frames, (facts)->stack.depth }

/* An unlock, signal, post, last arrival or exit. What is unknown is 0. */
struct release_facts {
	int32_t tid;
	uint64_t time;
	struct backtrace stack;
};

struct holders {
	uint32_t count;
	int32_t tids[WAIT_HOLDERS_MAX];
};
