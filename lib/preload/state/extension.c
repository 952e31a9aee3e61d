/* SPDX-License-Identifier: MIT */
/* Calls the companion library, where it has attached itself. */
#include "lib/preload/state/extension.h"

static const struct extension_hooks *companion;
static struct range companion_extent;

void extension_attach(const struct extension_hooks *hooks, struct range extent)
{
	companion_extent = extent;
	STORE_RELEASE(companion, hooks);
}

bool extension_holds(uintptr_t address)
{
	return LOAD_ACQUIRE(companion) && range_holds(companion_extent, address);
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
