/* SPDX-License-Identifier: MIT */
/*
 * Under `record`, one thread at a time writes to the ring buffers of a CPU. If the process is
 * killed, an unfinished event is then the last of its ring, and the recorder can rescue all before
 * it. A thread waits here only when it has pre-empted another inside a tracepoint.
 */
#pragma once

struct turnstile;

void turnstile_init(void);
/* Both are safe in a signal handler, nest, and leave errno alone. */
struct turnstile *turnstile_enter(void);
void turnstile_leave(struct turnstile *turn);
/* For a thread whose signal handler will not return to the hook that it interrupted. Shielded. */
void turnstile_abandon(void);
