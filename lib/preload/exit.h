/* SPDX-License-Identifier: MIT */
/* The last flush of a process image. */
#pragma once

#include "lib/preload/thread.h"

/* From the constructor. */
void exit_init(void);

/*
 * Stops other threads short of their next event, for a moment, and sends every thread's calls.
 * True if the spool file is of no more use. Call when shielded; shield_release() lets them go on.
 */
bool exit_quiesce(struct thread *caller);
