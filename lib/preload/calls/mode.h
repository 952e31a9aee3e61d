/* SPDX-License-Identifier: MIT */
/* What a thread does when it finds its gate closed or its batch full. */
#pragma once

#include "lib/preload/threads/thread.h"

/* Catches up with the sessions, and opens the gate. The thread calls it, in a hook and shielded. */
void mode_renew(struct thread *thread, uint64_t ticks);
