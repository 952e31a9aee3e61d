/* SPDX-License-Identifier: MIT */
/* The queue of calls made by signal handlers that interrupted a hook. */
#include "lib/preload/state/deferred.h"

#include "lib/preload/base/pool.h"

#include <errno.h>
#include <string.h>
#include <sys/mman.h>

/* Half a million calls in one handler. Only the part that was used is ever resident. */
#define CAPACITY (UINT32_C(1) << 20)
#define VALUES_CAPACITY (UINT32_C(16) << 20)
#define QUEUE_SIZE (CAPACITY * sizeof(struct op) + VALUES_CAPACITY)
#define RESIDENT_OPS 256

static struct op *queue_of(struct deferred *deferred)
{
	struct op *queue = LOAD(deferred->queue), *none = NULL;

	if (likely(queue))
		return queue;

	int saved_errno = errno;

	queue = pages_alloc(QUEUE_SIZE);
	if (queue && !__atomic_compare_exchange_n(&deferred->queue, &none, queue, false,
						  __ATOMIC_RELAXED, __ATOMIC_RELAXED))
		pages_free(queue, QUEUE_SIZE);
	errno = saved_errno;
	return LOAD(deferred->queue);
}

/* NULL if there is no room. */
static const struct op_values *keep_values(struct deferred *deferred,
					   const struct op_values *values)
{
	uint32_t size =
		(uint32_t) (offsetof(struct op_values, arguments) + (values->size + 7) / 8 * 8);
	uint32_t offset = FETCH_ADD(deferred->values_size, size);

	if (offset + size <= VALUES_CAPACITY)
		return memcpy((char *) (deferred->queue + CAPACITY) + offset, values, size);
	FETCH_ADD(deferred->values_size, -size);
	return NULL;
}

bool deferred_add(struct deferred *deferred, const struct op *op)
{
	struct op *queue = queue_of(deferred);
	/* The last places are kept for exits, so that the entries before them still get closed. */
	uint32_t room = op->kind == OP_ENTER ? CAPACITY - CAPACITY / 16 : CAPACITY;
	uint32_t index = FETCH_ADD(deferred->count, 1);
	const struct op_values *values =
		queue && op->values ? keep_values(deferred, op->values) : NULL;

	if (!queue || index >= room || (op->values && !values && op->kind == OP_ENTER)) {
		FETCH_ADD(deferred->count, -1);
		return false;
	}

	/* The kind goes in last: a nested handler may longjmp out of here, and leave the op half
	 * written. */
	struct op entry = *op;

	entry.kind = OP_NONE;
	entry.late = true;
	entry.values = values;
	queue[index] = entry;
	signal_fence();
	STORE(queue[index].kind, op->kind);
	return true;
}

void deferred_drain(struct deferred *deferred, void (*apply)(void *data, struct op *op), void *data)
{
	uint32_t count = (uint32_t) min_size(LOAD(deferred->count), CAPACITY);

	STORE(deferred->count, 0);
	deferred->draining = true;
	for (uint32_t i = 0; deferred->queue && i < count; i++) {
		if (deferred->queue[i].kind != OP_NONE)
			apply(data, &deferred->queue[i]);
		deferred->queue[i].kind = OP_NONE;
	}
	deferred->draining = false;
	STORE(deferred->values_size, 0);
	if (deferred->queue && count > RESIDENT_OPS)
		madvise(deferred->queue, QUEUE_SIZE, MADV_DONTNEED);
}

/* The count stays, as the fork may have interrupted deferred_add(). */
void deferred_forget_calls(struct deferred *deferred)
{
	for (size_t i = 0; deferred->queue && i < min_size(deferred->count, CAPACITY); i++)
		if (deferred->queue[i].kind == OP_ENTER || deferred->queue[i].kind == OP_EXIT)
			deferred->queue[i].kind = OP_NONE;
}

void deferred_deinit(struct deferred *deferred)
{
	if (deferred->queue)
		pages_free(deferred->queue, QUEUE_SIZE);
	deferred->queue = NULL;
}
