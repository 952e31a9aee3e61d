/* SPDX-License-Identifier: MIT */
/* Serves the companion library, and calls it where it has attached itself. */
#include "lib/preload/extension.h"

#include "lib/preload/calls.h"
#include "lib/preload/clock.h"
#include "lib/preload/elf.h"
#include "lib/preload/lifecycle.h"
#include "lib/preload/pool.h"
#include "lib/preload/registry.h"
#include "lib/preload/shield.h"

#include <string.h>

struct storage_walk {
	void (*visit)(int32_t tid, const void *storage, void *data);
	void *data;
};

static const struct extension_hooks *companion;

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

void extension_thread_ending(const struct thread *thread)
{
	const struct extension_hooks *hooks = LOAD_ACQUIRE(companion);

	if (hooks)
		hooks->thread_ending(thread_facts(thread), thread->slot->time);
}

static void attach(const struct extension_hooks *hooks)
{
	struct elf_object object;

	if (elf_find((uintptr_t) hooks, &object))
		elf_skip_destructors(&object);
	STORE_RELEASE(companion, hooks);
}

static const struct thread_facts *caller(void)
{
	struct thread *thread = process_is_initialised() ? lifecycle_current() : NULL;

	/* A vfork child has a record, but it is not `self`. */
	if (!thread || thread != self)
		return NULL;
	if (process_has_started() && thread_depth(thread))
		calls_sync(thread, (uintptr_t) &thread);
	return thread_facts(thread);
}

static uint32_t backtrace(uint64_t *frames, uint32_t capacity)
{
	uint64_t calls[FACTS_FRAMES_MAX];
	uint32_t depth = thread_backtrace(shield_owner(), calls);
	uint32_t count = (uint32_t) min_size(depth, capacity);

	memcpy(frames, calls + depth - count, count * sizeof(*frames));
	return count;
}

static void *storage(void)
{
	struct thread *thread = shield_owner();
	void *block = thread->extension ? NULL : pool_alloc(EXTENSION_STORAGE_SIZE);

	if (block)
		STORE_RELEASE(thread->extension, memset(block, 0, EXTENSION_STORAGE_SIZE));
	return thread->extension;
}

static void visit_storage(struct thread *thread, void *data)
{
	const struct storage_walk *walk = data;
	const void *block = LOAD_ACQUIRE(thread->extension);

	if (block)
		walk->visit(thread_facts(thread)->tid, block, walk->data);
}

static void walk_storage(void (*visit)(int32_t tid, const void *storage, void *data), void *data)
{
	registry_walk(visit_storage, &(struct storage_walk){ visit, data });
}

const struct extension_services threadline_private_1 = {
	.attach = attach,
	.caller = caller,
	.shielded = shielded,
	.clock_ns = clock_ns,
	.may_emit = process_has_started,
	.backtrace = backtrace,
	.storage = storage,
	.walk_storage = walk_storage,
	.begin_event = process_begin_event,
	.end_event = process_end_event,
	.alloc = pool_alloc,
	.free = pool_free,
};
