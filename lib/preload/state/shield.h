/* SPDX-License-Identifier: MIT */
/* The one way into the library's slow code. */
#pragma once

#include "lib/preload/state/gate.h"

/* A tracepoint needs about 4.5 KiB. Only the pages that are touched become resident. */
#define SIDE_STACK_SIZE ((size_t) 32 << 10)

/*
 * Runs WORK with signals blocked, cancellation off and the hooks ignored, on the thread's side
 * stack, and restores errno. So WORK may lock and emit events however little stack the program
 * has left, and nothing can jump out of it. Calls may nest.
 */
void shielded(void (*work)(void *), void *argument);
/* The same on the caller's stack, for work that needs more than the side stack holds. */
void shielded_in_place(void (*work)(void *), void *argument);

/* Inside the shield: what own_gate was outside it, and will be again. NULL outside. */
struct gate *shield_owner(void);
void shield_set_owner(struct gate *gate);
/* PREPARE is called on each way in from then on, before any lock is taken. */
void shield_call_on_entry(void (*prepare)(void));

/*
 * Before the process ends or execs: holds other threads at the shield's entrance for a moment,
 * and waits for those inside. A thread that died in a tracepoint would keep LTTng from delivering
 * the rest of its buffer. Call when shielded.
 */
void shield_hold(void);
void shield_release(void);
void shield_after_fork(void);
