/* SPDX-License-Identifier: MIT */
/* What the companion library may call. */
#include "lib/preload/state/extension.h"
#include "lib/preload/base/clock.h"
#include "lib/preload/base/pool.h"
#include "lib/preload/calls/calls.h"
#include "lib/preload/elf/elf.h"
#include "lib/preload/output/output.h"
#include "lib/preload/process/caller.h"

#include <string.h>

struct storage_walk {
	void (*visit)(int32_t tid, const void *storage, void *data);
	void *data;
};

static void attach(const struct extension_hooks *hooks)
{
	struct elf_object object = { 0 };

	if (elf_find((uintptr_t) hooks, &object))
		elf_skip_destructors(&object);
	extension_attach(hooks, object.extent);
}

static const struct thread_facts *caller(void)
{
	struct thread *thread = caller_thread();

	if (!thread || caller_is_guest(thread))
		return NULL;
	if (process_has_started() && shadow_depth(&thread->shadow))
		calls_sync(thread, (uintptr_t) &thread);
	return thread->facts;
}

static uint32_t backtrace(uint64_t *frames, uint32_t capacity)
{
	uint64_t calls[FACTS_FRAMES_MAX];
	uint32_t depth = thread_backtrace(thread_in_shield(), calls);
	uint32_t count = (uint32_t) min_size(depth, capacity);

	memcpy(frames, calls + depth - count, count * sizeof(*frames));
	return count;
}

static void *storage(void)
{
	struct thread *thread = thread_in_shield();
	void *block = thread->extension ? NULL : pool_alloc(EXTENSION_STORAGE_SIZE);

	if (block)
		STORE_RELEASE(thread->extension, memset(block, 0, EXTENSION_STORAGE_SIZE));
	return thread->extension;
}

static struct spool_wait *wait_board(void)
{
	return output_is_spooled() ? &thread_in_shield()->packer.slot->wait : NULL;
}

static void visit_storage(struct registry_entry *entry, void *data)
{
	const struct thread *thread = thread_of_entry(entry);
	const struct storage_walk *walk = data;
	const void *block = LOAD_ACQUIRE(thread->extension);

	if (block)
		walk->visit(thread->facts->tid, block, walk->data);
}

static void walk_storage(void (*visit)(int32_t tid, const void *storage, void *data), void *data)
{
	registry_walk(visit_storage, &(struct storage_walk){ visit, data });
}

const struct extension_services threadline_private_2 = {
	.attach = attach,
	.caller = caller,
	.shielded = shielded,
	.clock_ns = clock_ns,
	.wants = output_wants,
	.backtrace = backtrace,
	.storage = storage,
	.walk_storage = walk_storage,
	.emit = output_emit,
	.wait_board = wait_board,
	.alloc = pool_alloc,
	.free = pool_free,
};
