/* SPDX-License-Identifier: MIT */
/* What a thread does when it finds its gate closed or its batch full. */
#pragma once

#include "lib/preload/thread.h"

/* Catches up with the sessions, and opens the gate. The owner calls it, busy and shielded. */
void gate_pass(struct thread *thread, uint64_t ticks);
