/* SPDX-License-Identifier: MIT */
/* Interposers that start threads, and those that make a thread unwind. */
#include "lib/preload/base/clock.h"
#include "lib/preload/base/real.h"
#include "lib/preload/calls/calls.h"
#include "lib/preload/output/output.h"
#include "lib/preload/process/caller.h"
#include "lib/preload/process/fork.h"
#include "lib/preload/session/modules.h"
#include "lib/preload/start/start.h"
#include "lib/preload/threads/launch.h"

#include <string.h>
#include <threads.h>

/* Far longer than a tracepoint takes, even one that waits for a full buffer. */
#define TRACEPOINT_PATIENCE_NS (2000 * NS_PER_MS)

/* On a larger one, a few KiB make no odds. */
#define SMALL_STACK_SIZE (64 << 10)

struct creation {
	void *(*start)(void *);
	void *argument;
	const pthread_attr_t *attributes;
	struct thread *creator;
	struct launch *launch;
};

static void prepare(void *data)
{
	struct creation *creation = data;

	creation->launch = launch_prepare(creation->start, creation->argument, creation->attributes,
					  creation->creator);
	if (creation->launch)
		modules_describe_callable(creation->launch->thread->facts, creation->argument);
}

/* Before the thread's destructors run, or their calls would seem to come from its old frames. */
static void leave_frames(void *data)
{
	calls_sync_for_good(data, (uintptr_t) &data);
	calls_submit(data, &(struct op){ .kind = OP_END });
}

static void *run_thread(void *data)
{
	struct launch launch = *(struct launch *) data;
	void *result;

	/* This lets shielded() use the side stack, for a thread that has very little of its own. */
	own_gate = &launch.thread->gate;
	shielded(launch_arrive, data);
	pthread_sigmask(SIG_SETMASK, &launch.mask, NULL);
	pthread_cleanup_push(leave_frames, launch.thread);
	result = launch.start(launch.argument);
	pthread_cleanup_pop(false);
	return result;
}

static int run_c11_thread(void *data)
{
	/* Both ABIs return an int in the low half of the register for a pointer. */
	return (int) (intptr_t) run_thread(data);
}

/* The new thread starts with signals blocked, or a handler could run before it has its record. */
static bool prepare_and_block(struct creation *creation, uintptr_t sp, sigset_t *saved_mask)
{
	sigset_t all;

	/* ThreadSanitizer starts a thread from a fork handler that runs before ours. */
	if (fork_holds_locks())
		return false;
	if (creation->creator)
		calls_sync(creation->creator, sp);
	shielded(prepare, creation);
	if (!creation->launch)
		return false;
	sigfillset(&all);
	pthread_sigmask(SIG_SETMASK, &all, saved_mask);
	if (!creation->attributes ||
	    pthread_attr_getsigmask_np(creation->attributes, &creation->launch->mask) != 0)
		creation->launch->mask = *saved_mask;
	return true;
}

static void conclude(struct creation *creation, bool created, const sigset_t *saved_mask)
{
	pthread_sigmask(SIG_SETMASK, saved_mask, NULL);
	if (!created)
		shielded(launch_abandon, creation->launch);
}

/*
 * Makes up for the tracer's share of a small stack, unless the program supplies the memory. COPY
 * borrows what ATTRIBUTES points to, and must not be destroyed.
 */
static const pthread_attr_t *with_room(const pthread_attr_t *attributes, pthread_attr_t *copy)
{
	size_t size;
	void *low;

	/* If no address was set, the stack is said to end at 0; if no size, to be empty. */
	if (!attributes || !tracer_stack_share() ||
	    pthread_attr_getstack(attributes, &low, &size) != 0 || (uintptr_t) low + size != 0 ||
	    size == 0 || size >= SMALL_STACK_SIZE)
		return attributes;
	memcpy(copy, attributes, sizeof(*copy));
	return pthread_attr_setstacksize(copy, size + tracer_stack_share()) == 0 ? copy
										 : attributes;
}

EXPORT int pthread_create(pthread_t *restrict handle, const pthread_attr_t *restrict attributes,
			  void *(*start)(void *), void *restrict argument)
{
	pthread_attr_t roomier;

	attributes = with_room(attributes, &roomier);

	struct creation creation = { start, argument, attributes,
				     .creator = start_and_find_caller() };
	sigset_t mask;

	if (tracer_claims_thread((uintptr_t) start))
		return launch_helper(handle, attributes, start, argument, creation.creator);
	if (!process_is_initialised() || !prepare_and_block(&creation, CALLER_SP(), &mask))
		return REAL(pthread_create)(handle, attributes, start, argument);

	int error = REAL(pthread_create)(handle, attributes, run_thread, creation.launch);

	conclude(&creation, !error, &mask);
	return error;
}

EXPORT int thrd_create(thrd_t *handle, thrd_start_t start, void *argument)
{
	struct creation creation = { (void *(*) (void *) )(void (*)(void)) start, argument,
				     .creator = start_and_find_caller() };
	sigset_t mask;

	if (!process_is_initialised() || !prepare_and_block(&creation, CALLER_SP(), &mask))
		return REAL(thrd_create)(handle, start, argument);

	int result = REAL(thrd_create)(handle, run_c11_thread, creation.launch);

	conclude(&creation, result == thrd_success, &mask);
	return result;
}

/*
 * glibc reaches cleanup handlers by jumps that we cannot see. So from now on each of the thread's
 * entries takes the general path, which looks for frames that have been left.
 */
static void expect_unwinding(void *data)
{
	struct thread *thread = data;

	lock_acquire(&thread->lock);
	STORE(thread->shadow.unwinding, true);
	gate_close(&thread->gate);
	lock_release(&thread->lock);
}

static void before_exit(uintptr_t sp)
{
	struct thread *thread = caller_thread();

	if (!thread)
		return;
	calls_sync_for_good(thread, sp);
	shielded(expect_unwinding, thread);
}

EXPORT void pthread_exit(void *result)
{
	before_exit(CALLER_SP());
	REAL(pthread_exit)(result);
	__builtin_unreachable();
}

EXPORT void thrd_exit(int result)
{
	before_exit(CALLER_SP());
	REAL(thrd_exit)(result);
	__builtin_unreachable();
}

static void expect_cancellation(void *handle)
{
	lock_acquire(&registry_lock);

	struct thread *thread = thread_of_entry(registry_find(*(pthread_t *) handle));

	if (thread)
		expect_unwinding(thread);
	else
		launch_note_cancellation();
	lock_release(&registry_lock);
	/* Its record stays in the pool even if it ends meanwhile, and then is in no tracepoint. */
	if (thread && thread != thread_in_shield() && thread->gate.encodings & ENCODING_DIRECT) {
		barrier_all_threads();
		direct_await(&thread->direct, clock_ns() + TRACEPOINT_PATIENCE_NS);
	}
}

EXPORT int pthread_cancel(pthread_t handle)
{
	shielded(expect_cancellation, &handle);
	return REAL(pthread_cancel)(handle);
}
