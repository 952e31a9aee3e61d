/* SPDX-License-Identifier: MIT */
/* What jumps.c shares of its knowledge of stacks. */
#pragma once

#include "lib/preload/thread.h"

void jumps_note_signal_stack(struct thread *thread, const stack_t *stack);
