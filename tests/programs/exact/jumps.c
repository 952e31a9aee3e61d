/* SPDX-License-Identifier: MIT */
/* Frames left by longjmp, pthread_exit and cancellation. */
#include "truth.h"

#include <alloca.h>
#include <pthread.h>
#include <setjmp.h>

static jmp_buf plain;
static sigjmp_buf with_mask;
static volatile int always = 1;

static INLINED void jump(const struct at *from, int how)
{
	ENTER(from);
	if (always && how == 0)
		longjmp(plain, 1);
	if (always && how == 1)
		_longjmp(plain, 1);
	siglongjmp(with_mask, 1);
}

NOINLINE static void descend(const struct at *from, int depth, int how)
{
	ENTER(from);
	if (depth > 0)
		descend(&here, depth - 1, how);
	else if (always)
		jump(&here, how);
	LEAVE();
}

static INLINED void inlined_descend(const struct at *from, int how)
{
	ENTER(from);
	descend(&here, 3, how);
	LEAVE();
}

/* Recursive, so that a dead frame and the live one are of the same function. */
NOINLINE static void catcher(const struct at *from, int nesting, int how)
{
	ENTER(from);
	if (nesting > 0) {
		catcher(&here, nesting - 1, how);
	} else if (how == 2) {
		if (!sigsetjmp(with_mask, 1))
			inlined_descend(&here, how);
	} else if (!setjmp(plain)) {
		inlined_descend(&here, how);
	}
	big_leaf(&here);
	leaf(&here);
	LEAVE();
}

NOINLINE static void copied_buffer(const struct at *from)
{
	ENTER(from);
	jmp_buf mine;

	if (!setjmp(mine)) {
		memcpy(plain, mine, sizeof(mine));
		inlined_descend(&here, 0);
	}
	*(volatile char *) alloca(always * 9000) = 0;
	leaf(&here);
	LEAVE();
}

enum ending {
	EXITS,
	IS_CANCELLED,
	CANCEL_IS_PENDING
};

struct job {
	enum ending ending;
	pid_t creator;
	pthread_barrier_t ready;
	int calls_while_pending;
};

NOINLINE static void cleanup(void *from)
{
	ENTER((const struct at *) from);
	FRAME(5000);
	leaf(&here);
	LEAVE();
}

NOINLINE static void sink(const struct at *from, struct job *job, int depth)
{
	ENTER(from);
	if (depth > 0) {
		sink(&here, job, depth - 1);
	} else if (job->ending == EXITS) {
		pthread_exit(job);
	} else {
		pthread_barrier_wait(&job->ready);
		pthread_barrier_wait(&job->ready);
		/* Enough to fill batches and sub-buffers, none of which may act on the cancel. */
		for (; job->ending == CANCEL_IS_PENDING && job->calls_while_pending < 12000;
		     job->calls_while_pending++)
			leaf(&here);
		if (always)
			pause();
	}
	LEAVE();
}

static pthread_key_t key;

static void key_destructor(void *unused)
{
	ENTER(NULL);
	FRAME(7000);
	(void) unused;
	LEAVE();
}

static void *doomed(void *data)
{
	struct job *job = data;

	BORN(job->creator);
	ENTER(NULL);
	pthread_setspecific(key, job);
	pthread_cleanup_push(cleanup, (void *) &here);
	sink(&here, job, 5);
	pthread_cleanup_pop(0);
	return NULL;
}

static void end_thread(const struct at *from, enum ending ending)
{
	ENTER(from);
	struct job job = { .ending = ending, .creator = gettid() };
	pthread_t thread;
	void *result;

	pthread_barrier_init(&job.ready, NULL, 2);
	REQUIRE(pthread_create(&thread, NULL, doomed, &job) == 0);
	if (ending != EXITS) {
		pthread_barrier_wait(&job.ready);
		pthread_cancel(thread);
		pthread_barrier_wait(&job.ready);
	}
	pthread_join(thread, &result);
	printf("cancelled: %d, after %d calls\n", result == PTHREAD_CANCELED,
	       job.calls_while_pending);
	LEAVE();
}

int main(void)
{
	ENTER(NULL);
	for (int round = 0; round < 30; round++)
		catcher(&here, round % 2, round % 3);
	copied_buffer(&here);
	pthread_key_create(&key, key_destructor);
	end_thread(&here, EXITS);
	end_thread(&here, IS_CANCELLED);
	end_thread(&here, CANCEL_IS_PENDING);
	LEAVE();
	return 3;
}
