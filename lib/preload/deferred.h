/* SPDX-License-Identifier: MIT */
/*
 * A signal handler that lands inside a hook finds the thread's state half changed. Its calls wait
 * here, with their times, until that hook is done.
 */
#pragma once

#include "lib/preload/op.h"
#include "lib/preload/thread.h"

/* Safe in a signal handler, even one that interrupts this very function. */
void deferred_add(struct thread *thread, const struct op *op);
/* Empties the queue in order. Call when shielded. */
void deferred_drain(struct thread *thread, void (*apply)(struct thread *thread, struct op *op));
void deferred_deinit(struct thread *thread);
