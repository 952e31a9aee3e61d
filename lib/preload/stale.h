/* SPDX-License-Identifier: MIT */
/* Decides which frames the program has left without calling the exit hook. */
#pragma once

#include "lib/preload/op.h"
#include "lib/preload/thread.h"

/* How many frames of the thread's present stack are still alive at OP. */
uint32_t stale_surviving_depth(struct thread *thread, const struct op *op);
