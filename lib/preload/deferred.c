/* SPDX-License-Identifier: MIT */
/* The queue of calls made by signal handlers that interrupted a hook. */
#include "lib/preload/deferred.h"

#include "lib/preload/pool.h"
#include "lib/preload/process.h"

#include <errno.h>
#include <sys/mman.h>

/* Half a million calls in one handler. Only the part that was used is ever resident. */
#define CAPACITY (UINT32_C(1) << 20)
#define QUEUE_SIZE (CAPACITY * sizeof(struct op))
#define RESIDENT_OPS 256

static struct op *queue_of(struct thread *thread)
{
	struct op *queue = LOAD(thread->deferred), *none = NULL;

	if (likely(queue))
		return queue;

	int saved_errno = errno;

	queue = pages_alloc(QUEUE_SIZE);
	if (queue && !__atomic_compare_exchange_n(&thread->deferred, &none, queue, false,
						  __ATOMIC_RELAXED, __ATOMIC_RELAXED))
		pages_free(queue, QUEUE_SIZE);
	errno = saved_errno;
	return LOAD(thread->deferred);
}

void deferred_add(struct thread *thread, const struct op *op)
{
	struct op *queue = queue_of(thread);
	/* Past the end, an exit still gets a place: its entry may have one. */
	uint32_t room = op->kind == OP_ENTER ? CAPACITY - CAPACITY / 16 : CAPACITY;
	uint32_t index = FETCH_ADD(thread->deferred_count, 1);

	gate_close(thread);
	if (!queue || index >= room) {
		FETCH_ADD(thread->deferred_count, -1);
		process_count_dropped(op->kind == OP_ENTER);
		return;
	}
	/* If the process dies before the queue is drained, the recorder reports these. */
	FETCH_ADD(thread->slot->dropped, op->kind == OP_ENTER && !op->shown);

	/* The kind goes in last, as yet another handler may jump away from here. */
	struct op entry = *op;

	entry.kind = OP_NONE;
	entry.late = true;
	queue[index] = entry;
	signal_fence();
	STORE(queue[index].kind, op->kind);
}

void deferred_drain(struct thread *thread, void (*apply)(struct thread *thread, struct op *op))
{
	uint32_t count = (uint32_t) min_size(LOAD(thread->deferred_count), CAPACITY);

	STORE(thread->deferred_count, 0);
	for (uint32_t i = 0; thread->deferred && i < count; i++) {
		if (thread->deferred[i].kind != OP_NONE)
			apply(thread, &thread->deferred[i]);
		thread->deferred[i].kind = OP_NONE;
	}
	thread->defers_direct = false;
	STORE(thread->slot->dropped, 0);
	if (thread->deferred && count > RESIDENT_OPS)
		madvise(thread->deferred, QUEUE_SIZE, MADV_DONTNEED);
}

void deferred_deinit(struct thread *thread)
{
	if (thread->deferred)
		pages_free(thread->deferred, QUEUE_SIZE);
	thread->deferred = NULL;
}
