/* SPDX-License-Identifier: MIT */
/*
 * A signal handler that lands inside a hook finds the thread's state half changed. Its calls wait
 * in this queue, with their times, until that hook is done. Only the thread itself touches it.
 */
#pragma once

#include "lib/preload/state/op.h"

struct deferred {
	uint32_t count;
	uint32_t values_size; /* of the copies that follow the queue */
	bool draining;
	struct op *queue; /* NULL until it is first needed */
};

/* False if there is no room. Safe in a handler, even one that interrupts this very function. */
bool deferred_add(struct deferred *deferred, const struct op *op);
/* Empties the queue in order. Call when shielded. */
void deferred_drain(struct deferred *deferred, void (*apply)(void *data, struct op *op),
		    void *data);
/* In a forked child: the calls that wait are its parent's to record. Jumps stay in the queue. */
void deferred_forget_calls(struct deferred *deferred);
void deferred_deinit(struct deferred *deferred);
