/* SPDX-License-Identifier: MIT */
/* What happens before a start routine runs, for the program's threads and for helpers. */
#include "lib/preload/threads/launch.h"

#include "lib/preload/base/clock.h"
#include "lib/preload/base/pool.h"
#include "lib/preload/base/real.h"
#include "lib/preload/threads/lifecycle.h"

#include <dlfcn.h>
#include <errno.h>

struct helper {
	void *(*start)(void *);
	void *argument;
	const pthread_attr_t *attributes;
	struct thread *creator;
	struct launch *launch;
};

/*
 * glibc ends the process when its count of threads reaches 0. A helper must not be in that count,
 * or it would keep the process alive after main() has called pthread_exit().
 */
static unsigned int *libc_thread_count;

static pthread_key_t helper_key;
static uint64_t last_early_cancel_ns;

static void count_in_libc(int change)
{
	if (libc_thread_count)
		FETCH_ADD(*libc_thread_count, change);
}

bool launch_has_threads(void)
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

struct launch *launch_prepare(void *(*start)(void *), void *argument,
			      const pthread_attr_t *attributes, struct thread *creator)
{
	struct launch *launch = pool_alloc(sizeof(*launch));
	struct thread *thread = launch ? thread_create() : NULL;

	if (!thread) {
		pool_free(launch, sizeof(*launch));
		return NULL;
	}
	*launch = (struct launch){ .start = start, .argument = argument, .thread = thread };
	lifecycle_describe_creation(thread->facts, creator);
	thread->facts->start_routine = (uintptr_t) start;
	thread->shadow.own.extent = wanted_stack(attributes);
	if (creator)
		registry_set_creator(&thread->entry, &creator->entry);
	return launch;
}

void launch_abandon(void *data)
{
	struct launch *launch = data;

	registry_abandon(&launch->thread->entry);
	thread_destroy(launch->thread);
	pool_free(launch, sizeof(*launch));
}

void launch_arrive(void *data)
{
	struct launch *launch = data;
	struct thread *thread = launch->thread;
	struct range *extent = &thread->shadow.own.extent;

	pool_free(launch, sizeof(*launch));
	if (!extent->low)
		*extent = lifecycle_stack_extent(extent->size);
	lifecycle_begin(thread);
	if (LOAD(last_early_cancel_ns) >= thread->facts->start_time)
		STORE(thread->shadow.unwinding, true);
}

void launch_note_cancellation(void)
{
	STORE(last_early_cancel_ns, clock_ns());
}

static void helper_exits(void *unused)
{
	(void) unused;
	count_in_libc(1);
}

static void *run_helper(void *data)
{
	struct launch launch = *(struct launch *) data;

	own_gate = &gate_inert;
	shielded_in_place(launch_arrive, data);
	/* A key, since LTTng's threads may end by cancellation. */
	if (libc_thread_count)
		pthread_setspecific(helper_key, &helper_key);
	return launch.start(launch.argument);
}

static void prepare_helper(void *data)
{
	struct helper *helper = data;

	helper->launch = launch_prepare(helper->start, helper->argument, helper->attributes,
					helper->creator);
	if (helper->launch)
		helper->launch->thread->facts->flags = THREAD_HELPER;
}

/* The first helper is created before any other thread can be doing so. */
static void find_libc_thread_count(void)
{
	static bool tried;

	if (EXCHANGE(tried, true) || pthread_key_create(&helper_key, helper_exits) != 0)
		return;
	libc_thread_count = dlsym(RTLD_DEFAULT, "__nptl_nthreads");
	if (!libc_thread_count)
		dlerror();
}

int launch_helper(pthread_t *handle, const pthread_attr_t *attributes, void *(*start)(void *),
		  void *argument, struct thread *creator)
{
	struct helper helper = { start, argument, attributes, creator, NULL };

	find_libc_thread_count();
	shielded_in_place(prepare_helper, &helper);
	if (!helper.launch)
		return EAGAIN;

	int error = REAL(pthread_create)(handle, attributes, run_helper, helper.launch);

	if (error)
		shielded_in_place(launch_abandon, helper.launch);
	else
		count_in_libc(-1);
	return error;
}
