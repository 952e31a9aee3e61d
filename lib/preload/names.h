/* SPDX-License-Identifier: MIT */
/* Thread names. */
#pragma once

#include "lib/preload/thread.h"

/* Asks the kernel for the caller's name, which may have been set through /proc. Shielded. */
void names_refresh(struct thread *thread);

/* LTTng has read the process's name, and is creating its threads; or is about to start over. */
void names_note_lttng_started(bool started);
