/* SPDX-License-Identifier: MIT */
/* The last flush of a process image. */
#pragma once

#include "lib/preload/thread.h"

/* From the constructor. */
void exit_init(void);

/*
 * Stops other threads short of their next event, for a moment, and sends every thread's calls.
 * Returns how many of them still run. Call when shielded; shield_release() lets them go on.
 */
size_t exit_quiesce(struct thread *caller);
