/* SPDX-License-Identifier: MIT */
/*
 * Takes from a process's slots what its threads will not send themselves: the calls of idle and
 * dead threads, long waits, and the ends of threads.
 *
 * What is taken must not overtake what the process had queued before it, such as the module that
 * a call is in. So a sweep has two steps, and the caller empties the queue between them.
 */
#pragma once

#include "cli/collector/member.h"

enum sweep_kind {
	SWEEP_IDLE, /* only what has waited for a while */
	SWEEP_ALL,  /* all that a running process has so far */
	SWEEP_LAST, /* the process is gone */
};

struct sweep {
	enum sweep_kind kind;
	uint64_t begin_ns;
	GArray *finds;
};

void sweep_init(struct sweep *sweep, enum sweep_kind kind);
void sweep_look(struct sweep *sweep, struct member *member);
/* Emits what was found and is still there, at the time NOW_NS, and ends the sweep. */
void sweep_take(struct sweep *sweep, uint64_t now_ns);

/* Some of the threads of all members. */
struct window {
	unsigned int skip, count;
};

/* Emits the names that were written to /proc, for the threads in WINDOW, which it counts down. */
void sweep_names(struct member *member, uint64_t now_ns, struct window *window);
/* Appends the stack and the wait of each of its threads, as facts of the time NOW_NS. */
void sweep_describe(const struct member *member, uint64_t now_ns, GPtrArray *facts);
