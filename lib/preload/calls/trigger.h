/* SPDX-License-Identifier: MIT */
/* THREADLINE_TRIGGER_SLOW: tells the session that a chosen function took too long. */
#pragma once

#include "lib/preload/threads/thread.h"

/* The owner calls it after the exit is recorded. */
void trigger_check(struct thread *thread, uintptr_t function, uint64_t start, uint64_t end);
