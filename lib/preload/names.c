/* SPDX-License-Identifier: MIT */
/* Interposers that rename a thread. */
#include "lib/preload/names.h"

#include "lib/preload/calls.h"
#include "lib/preload/config.h"
#include "lib/preload/emit.h"
#include "lib/preload/lifecycle.h"
#include "lib/preload/real.h"
#include "lib/preload/registry.h"
#include "lib/preload/shield.h"

#include <stdarg.h>
#include <stdio.h>
#include <sys/prctl.h>

struct renaming {
	pthread_t handle;
	const char *name;
};

static void rename_thread(struct thread *thread, const char *name)
{
	struct thread_facts *facts = thread_facts(thread);

	lock_acquire(&thread->lock);
	if (strncmp(facts->name, name, sizeof(facts->name) - 1) != 0) {
		memset(facts->name, 0, sizeof(facts->name));
		memcpy(facts->name, name, strnlen(name, sizeof(facts->name) - 1));
		EMIT(thread_name, facts);
		STORE(thread->renamed, true);
		gate_close(thread);
	}
	lock_release(&thread->lock);
}

void names_refresh(struct thread *thread)
{
	char name[FACTS_NAME_SIZE];

	if (REAL(prctl)(PR_GET_NAME, name) == 0)
		rename_thread(thread, name);
}

static void rename_by_handle(void *data)
{
	const struct renaming *renaming = data;
	struct thread *thread = shield_owner();

	lock_acquire(&registry_lock);
	if (!thread->slot || !pthread_equal(renaming->handle, pthread_self()))
		thread = registry_find(renaming->handle);
	if (thread)
		rename_thread(thread, renaming->name);
	lock_release(&registry_lock);
}

static void note_name(pthread_t handle, const char *name)
{
	struct thread *caller = lifecycle_current();

	/* A vfork child has its parent's handle. */
	if (caller && caller != self)
		return;
	shielded(rename_by_handle, &(struct renaming){ handle, name });
	/* At once, so that the program's own tracepoints carry the new name too. */
	if (caller)
		calls_sync(caller, 0);
}

EXPORT int pthread_setname_np(pthread_t handle, const char *name)
{
	int error = REAL(pthread_setname_np)(handle, name);

	if (!error)
		note_name(handle, name);
	return error;
}

EXPORT int prctl(int option, ...)
{
	unsigned long arguments[4];
	va_list list;

	va_start(list, option);
	for (size_t i = 0; i < ARRAY_SIZE(arguments); i++)
		arguments[i] = va_arg(list, unsigned long);
	va_end(list);

	int result = REAL(prctl)(option, arguments[0], arguments[1], arguments[2], arguments[3]);

	if (result == 0 && option == PR_SET_NAME)
		note_name(pthread_self(), (const char *) arguments[0]);
	return result;
}

static bool lttng_started;

void names_note_lttng_started(bool started)
{
	STORE(lttng_started, started);
}

/*
 * LTTng names a process's trace directory by name, pid and second, so a program that execs itself
 * would overwrite its own trace. Under `record`, the name that LTTng reads as it starts gets a
 * suffix that differs from image to image.
 */
EXPORT int pthread_getname_np(pthread_t handle, char *name, size_t size)
{
	int error = REAL(pthread_getname_np)(handle, name, size);
	const size_t suffix = sizeof(".abcde");

	if (error || LOAD(lttng_started) || size < FACTS_NAME_SIZE)
		return error;
	lifecycle_first();
	if (config.spool && process_is_lttng_code((uintptr_t) __builtin_return_address(0)))
		snprintf(name + strnlen(name, FACTS_NAME_SIZE - suffix), suffix, ".%05x",
			 (unsigned int) (process_facts()->image_time / 1000 % 0x100000));
	return 0;
}
