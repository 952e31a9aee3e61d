/* SPDX-License-Identifier: MIT */
/* The tracepoints in the process, and what lttng-ust needs of its host. */
#include "lib/preload/output/tracer.h"

#include "lib/format/spool.h"
#include "lib/preload/base/clock.h"
#include "lib/preload/base/config.h"
#include "lib/preload/base/sync.h"
#include "lib/preload/output/lttng/descriptors.h"
#include "lib/preload/output/lttng/doorbell.h"
#include "lib/preload/output/lttng/loader.h"
#include "lib/preload/output/lttng/lttng.h"
#include "lib/preload/output/lttng/sessions.h"
#include "lib/preload/output/lttng/variables.h"
#include "lib/preload/state/process.h"
#include "lib/preload/state/shield.h"
#include "tp/cyg-profile.h"
#include "tp/emit.h"

#include <lttng/urcu/urcu-ust.h>
#include <lttng/ust-events.h>
#include <lttng/ust-fork.h>
#include <lttng/ust-thread.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>

/* Exported by liblttng-ust for its own dlopen helper, but in no installed header. */
void lttng_ust_dl_update(void *caller);

/* LTTng has read the name of the process, and gone on to create its threads. */
static bool lttng_has_name;
static bool is_forked;

bool tracer_wants(enum event_id id)
{
	return tp_enabled(id);
}

void tracer_emit(enum event_id id, const void *fields)
{
	tp_emit(id, fields);
}

void tracer_init(void (*review)(enum occasion occasion))
{
	lttng_library();
	lttng_sessions_init(review);
	barrier_init();
	descriptors_init();
}

static int is_stock_provider(struct dl_phdr_info *info, size_t size, void *unused)
{
	(void) size;
	(void) unused;
	return strstr(info->dlpi_name, "liblttng-ust-cyg-profile.so") != NULL;
}

void tracer_before_providers(void)
{
	/* With two providers of one name, LTTng records each call twice or refuses the second. */
	if (dl_iterate_phdr(is_stock_provider, NULL))
		cyg_profile_provider_withhold();
}

/*
 * A thread's first tracepoint would register it, perhaps under a lock of ours. That needs a lock of
 * LTTng's, which a forking thread holds while it waits for ours.
 */
static void register_thread(void)
{
	if (process_has_started())
		lttng_ust_urcu_register_thread();
}

void tracer_start(void)
{
	variables_put_back();
	/* The destructors of the program's libraries may come later, and make calls. */
	elf_skip_destructors(lttng_library());
	loader_note_answers();
	shield_call_on_entry(register_thread);
	lttng_sessions_follow();
	doorbell_wait(doorbell_ring(process_facts()->ppid));
}

void tracer_note_loading(void)
{
	/* The first call comes before the constructor of any of LTTng's libraries. */
	variables_lend_copies();
}

void tracer_note_modules_changed(void)
{
	/* Trace Compass takes the names of direct events from LTTng's own library events. */
	if (process_has_started() && tracer_demand().encodings & ENCODING_DIRECT)
		lttng_ust_dl_update(NULL);
}

void tracer_note_thread(void)
{
	lttng_ust_init_thread();
	/* From 2.14 that caches the name: a creator's, or one with the suffix that is added below.
	 */
	lttng_ust_context_procname_reset();
}

size_t tracer_stack_share(void)
{
	/* lttng-ust 2.13 has 2.3 KiB, and 2.16 has 5. */
	return 8 << 10;
}

bool tracer_claims_thread(uintptr_t routine)
{
	if (!range_holds(lttng_library()->extent, routine))
		return false;
	STORE(lttng_has_name, true);
	return true;
}

/* LTTng's constructor asks before the library is initialised. A forked child has a new pid. */
static bool needs_own_name(void)
{
	return config.spool || secure_getenv(SPOOL_VARIABLE) || (!is_forked && doorbell_knows_us());
}

/*
 * LTTng names a process's trace directory by name, pid and second, so a program that execs itself
 * would overwrite its own trace. Under `record`, the name that LTTng reads as it starts gets a
 * suffix that differs from image to image. LTTng also puts the name into the metadata as it is,
 * where a quote or a backslash would make the trace unreadable.
 */
EXPORT int pthread_getname_np(pthread_t handle, char *name, size_t size)
{
	int error = NEXT(pthread_getname_np)(handle, name, size);
	const size_t suffix = sizeof(".abcde");

	if (error || LOAD(lttng_has_name) || size < THREAD_NAME_SIZE)
		return error;
	if (!range_holds(lttng_library()->extent, (uintptr_t) __builtin_return_address(0)) ||
	    !needs_own_name())
		return 0;
	snprintf(name + strnlen(name, THREAD_NAME_SIZE - suffix), suffix, ".%05x",
		 (unsigned int) (clock_ns() / 1000 % 0x100000));
	for (char *at = name; *at; at++)
		if (*at < ' ' || *at > '~' || strchr("\"\\/", *at))
			*at = '_';
	return 0;
}

/* The stock fork helper calls these too, and LTTng deadlocks if it is called twice. */

EXPORT void lttng_ust_before_fork(sigset_t *mask)
{
	(void) mask;
}

EXPORT void lttng_ust_after_fork_parent(sigset_t *mask)
{
	(void) mask;
}

EXPORT void lttng_ust_after_fork_child(sigset_t *mask)
{
	(void) mask;
}

void tracer_expect_fork(void)
{
	/* A first tracepoint would register the thread, under a lock that it is about to hold. */
	lttng_ust_tp_rcu_read_lock();
	lttng_ust_tp_rcu_read_unlock();
}

void tracer_before_fork(void)
{
	NEXT(lttng_ust_before_fork)(&(sigset_t){ 0 });
}

void tracer_after_fork_in_parent(void)
{
	sigset_t all;

	sigfillset(&all);
	NEXT(lttng_ust_after_fork_parent)(&all);
}

void tracer_after_fork_in_child(bool had_threads)
{
	sigset_t all;

	sigfillset(&all);
	STORE(lttng_has_name, false);
	is_forked = true;

	struct doorbell_calls calls = doorbell_ring(process_facts()->ppid);

	if (had_threads)
		loader_stand_in();
	NEXT(lttng_ust_after_fork_child)(&all);
	/*
	 * Only now are our copies of the parent's LTTng sockets closed. While they are open, the
	 * session daemon cannot see that the parent has ended: it waits for its answer, and keeps
	 * the recorder from letting us in.
	 */
	doorbell_wait(calls);
}
