/* SPDX-License-Identifier: MIT */
/* Decides which frames the program has left without calling the exit hook. */
#pragma once

#include "lib/preload/state/op.h"

/* How many frames of the thread's present stack are still alive at OP. */
uint32_t stale_surviving_depth(struct shadow *shadow, const struct op *op);
