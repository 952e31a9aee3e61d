/* SPDX-License-Identifier: MIT */
/* Interposers that start threads, and those that make a thread unwind. */
#include "lib/preload/create.h"

#include "lib/preload/arch.h"
#include "lib/preload/calls.h"
#include "lib/preload/clock.h"
#include "lib/preload/direct.h"
#include "lib/preload/lifecycle.h"
#include "lib/preload/names.h"
#include "lib/preload/real.h"
#include "lib/preload/registry.h"
#include "lib/preload/shield.h"

#include <errno.h>
#include <threads.h>

/* Far longer than a tracepoint takes, even one that waits for a full buffer. */
#define TRACEPOINT_PATIENCE_NS (2000 * NS_PER_MS)

struct creation {
	void *(*start)(void *);
	void *argument;
	const pthread_attr_t *attributes;
	bool helper;
	struct thread *creator, *thread;
};

/*
 * glibc ends the process when its count of threads reaches 0. A helper must not be in that count,
 * or it would keep the process alive after main() has called pthread_exit().
 */
static unsigned int *libc_thread_count;

/* When a thread that had no record yet was cancelled. Any thread created by then may be it. */
static uint64_t last_early_cancel_ns;

static void count_in_libc(int change)
{
	if (libc_thread_count)
		FETCH_ADD(*libc_thread_count, change);
}

bool create_has_threads(void)
{
	return !libc_thread_count || LOAD(*libc_thread_count) > 1;
}

static struct range wanted_stack(const pthread_attr_t *attributes)
{
	pthread_attr_t defaults;
	void *low = NULL;
	size_t size = 0;

	if (!attributes) {
		pthread_attr_init(&defaults);
		pthread_attr_getstacksize(&defaults, &size);
		pthread_attr_destroy(&defaults);
		return (struct range){ 0, size };
	}
	/* If no address was set, the stack is said to end at 0. */
	if (pthread_attr_getstack(attributes, &low, &size) == 0 && (uintptr_t) low + size != 0)
		return (struct range){ (uintptr_t) low, size };
	pthread_attr_getstacksize(attributes, &size);
	return (struct range){ 0, size };
}

static void prepare(void *data)
{
	struct creation *creation = data;
	struct thread *thread = thread_create();

	creation->thread = thread;
	if (!thread)
		return;
	lifecycle_describe_creation(thread_facts(thread), creation->creator);
	thread_facts(thread)->start_routine = (uintptr_t) creation->start;
	thread_facts(thread)->flags = creation->helper ? THREAD_HELPER : 0;
	thread->start = creation->start;
	thread->argument = creation->argument;
	thread->own_stack.extent = wanted_stack(creation->attributes);
	if (creation->creator)
		registry_set_creator(thread, creation->creator);
}

static void abandon(void *thread)
{
	registry_abandon(thread);
}

static void begin(void *data)
{
	struct thread *thread = data;
	struct range *extent = &thread->own_stack.extent;

	if (!extent->low)
		*extent = lifecycle_stack_extent(extent->size);
	lifecycle_begin(thread);
	if (LOAD(last_early_cancel_ns) >= thread_facts(thread)->start_time)
		STORE(thread->unwinding, true);
}

/* Before the thread's destructors run, or their calls would seem to come from its old frames. */
static void leave_frames(void *data)
{
	calls_sync_for_good(data, (uintptr_t) &data);
	calls_submit(data, &(struct op){ .kind = OP_END });
}

static void *run_thread(void *data)
{
	struct thread *thread = data;
	void *result;

	/* On the side stack already, for a thread that has very little of its own. */
	self = thread;
	shielded(begin, thread);
	pthread_sigmask(SIG_SETMASK, &thread->start_mask, NULL);
	pthread_cleanup_push(leave_frames, thread);
	result = thread->start(thread->argument);
	pthread_cleanup_pop(false);
	return result;
}

static int run_c11_thread(void *data)
{
	/* Both ABIs return an int in the low half of the register for a pointer. */
	return (int) (intptr_t) run_thread(data);
}

static void helper_exits(void *unused)
{
	(void) unused;
	count_in_libc(1);
}

static void *run_helper(void *data)
{
	struct thread *thread = data;
	void *result;

	self = &thread_inert;
	shielded_in_place(begin, thread);
	pthread_cleanup_push(helper_exits, NULL);
	result = thread->start(thread->argument);
	pthread_cleanup_pop(true);
	return result;
}

static int start_helper(pthread_t *handle, struct creation *creation)
{
	if (!libc_thread_count && !(libc_thread_count = dlsym(RTLD_DEFAULT, "__nptl_nthreads")))
		dlerror();
	shielded_in_place(prepare, creation);
	if (!creation->thread)
		return EAGAIN;

	int error =
		REAL(pthread_create)(handle, creation->attributes, run_helper, creation->thread);

	if (error)
		shielded_in_place(abandon, creation->thread);
	else
		count_in_libc(-1);
	return error;
}

bool create_helper(void *(*start)(void *) )
{
	pthread_attr_t attributes;
	pthread_t handle;

	pthread_attr_init(&attributes);
	pthread_attr_setdetachstate(&attributes, PTHREAD_CREATE_DETACHED);

	int error = start_helper(
		&handle,
		&(struct creation){ .start = start, .attributes = &attributes, .helper = true });

	pthread_attr_destroy(&attributes);
	return !error;
}

/* The new thread starts with signals blocked, or a handler could run before it has its record. */
static bool prepare_and_block(struct creation *creation, uintptr_t sp, sigset_t *saved_mask)
{
	sigset_t all;

	if (creation->creator)
		calls_sync(creation->creator, sp);
	shielded(prepare, creation);
	if (!creation->thread)
		return false;
	sigfillset(&all);
	pthread_sigmask(SIG_SETMASK, &all, saved_mask);
	if (!creation->attributes ||
	    pthread_attr_getsigmask_np(creation->attributes, &creation->thread->start_mask) != 0)
		creation->thread->start_mask = *saved_mask;
	return true;
}

static void conclude(struct creation *creation, bool created, const sigset_t *saved_mask)
{
	pthread_sigmask(SIG_SETMASK, saved_mask, NULL);
	if (!created)
		shielded(abandon, creation->thread);
}

EXPORT int pthread_create(pthread_t *restrict handle, const pthread_attr_t *restrict attributes,
			  void *(*start)(void *), void *restrict argument)
{
	struct creation creation = { start, argument, attributes, .creator = lifecycle_first() };
	sigset_t mask;

	creation.helper = process_is_lttng_code((uintptr_t) start);
	if (creation.helper) {
		names_note_lttng_started(true);
		return start_helper(handle, &creation);
	}
	if (!process_is_initialised() || !prepare_and_block(&creation, CALLER_SP(), &mask))
		return REAL(pthread_create)(handle, attributes, start, argument);

	int error = REAL(pthread_create)(handle, attributes, run_thread, creation.thread);

	conclude(&creation, !error, &mask);
	return error;
}

EXPORT int thrd_create(thrd_t *handle, thrd_start_t start, void *argument)
{
	struct creation creation = { (void *(*) (void *) )(void (*)(void)) start, argument,
				     .creator = lifecycle_first() };
	sigset_t mask;

	if (!process_is_initialised() || !prepare_and_block(&creation, CALLER_SP(), &mask))
		return REAL(thrd_create)(handle, start, argument);

	int result = REAL(thrd_create)(handle, run_c11_thread, creation.thread);

	conclude(&creation, result == thrd_success, &mask);
	return result;
}

/* glibc reaches cleanup handlers by jumps that we cannot see, so every entry must look closely. */
static void expect_unwinding(void *data)
{
	struct thread *thread = data;

	lock_acquire(&thread->lock);
	STORE(thread->unwinding, true);
	gate_close(thread);
	lock_release(&thread->lock);
}

static void before_exit(uintptr_t sp)
{
	struct thread *thread = lifecycle_current();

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

	struct thread *thread = registry_find(*(pthread_t *) handle);

	if (thread)
		expect_unwinding(thread);
	else
		STORE(last_early_cancel_ns, clock_ns());
	lock_release(&registry_lock);
	/* Its record stays in the pool even if it ends meanwhile, and then is in no tracepoint. */
	if (thread && thread != shield_owner() && thread->encodings & ENCODING_DIRECT) {
		barrier_all_threads();
		direct_await(thread, clock_ns() + TRACEPOINT_PATIENCE_NS);
	}
}

EXPORT int pthread_cancel(pthread_t handle)
{
	shielded(expect_cancellation, &handle);
	return REAL(pthread_cancel)(handle);
}
