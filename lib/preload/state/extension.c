/* SPDX-License-Identifier: MIT */
/* Calls the companion library, where it has attached itself. */
#include "lib/preload/state/extension.h"

static const struct extension_hooks *companion;

void extension_attach(const struct extension_hooks *hooks)
{
	STORE_RELEASE(companion, hooks);
}

uint32_t extension_unwind(uint64_t *frames, uint32_t capacity)
{
	const struct extension_hooks *hooks = LOAD_ACQUIRE(companion);

	return hooks ? hooks->unwind(frames, capacity) : 0;
}

void extension_report(enum extension_report what)
{
	const struct extension_hooks *hooks = LOAD_ACQUIRE(companion);

	if (hooks)
		hooks->report(what);
}

void extension_thread_ending(const struct thread_facts *facts, uint64_t end_time)
{
	const struct extension_hooks *hooks = LOAD_ACQUIRE(companion);

	if (hooks)
		hooks->thread_ending(facts, end_time);
}
