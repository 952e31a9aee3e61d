/* SPDX-License-Identifier: MIT */
/* Child processes that start with another program. */
#pragma once

#include "lib/preload/threads/thread.h"

/* Says that THREAD, running at SP, starts a process; CHILD is 0 if its pid is not known. */
void spawn_announce(struct thread *thread, int32_t child, uint64_t start_time, uintptr_t sp);
