/* SPDX-License-Identifier: MIT */
/* What a simulated program did, by its own account. Nothing here comes from the library. */
#pragma once

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>
#include <unistd.h>

/* The program itself, a signal handler, and a handler that interrupts that one. */
#define LEVELS 3
/* Each level has functions of its own, so an address in the trace tells the level. */
#define LEVEL_SHIFT 40

#define CHECK(condition, ...)                                        \
	do {                                                         \
		if (!(condition)) {                                  \
			g_printerr("# %s:%d: ", __FILE__, __LINE__); \
			g_printerr(__VA_ARGS__);                     \
			g_printerr("\n");                            \
			_exit(1);                                    \
		}                                                    \
	} while (0)

enum ending {
	STILL_OPEN,
	RETURNED,
	UNWOUND,
	RETURNED_OR_UNWOUND, /* a handler jumped out of its exit hook */
};

/* In ticks. */
struct period {
	uint64_t from, to;
};

struct call {
	uintptr_t function;
	uint32_t stack;            /* 0 for the thread's own; coroutines count from 1 */
	const struct call *caller; /* NULL for the first of a stack or of a handler */
	struct period entry, exit; /* while its hooks ran */
	enum ending ending;
	bool optional; /* the trace may leave it out */
};

struct model {
	GPtrArray *calls[LEVELS]; /* that the trace is to have, in the order of their entries */
	GPtrArray *inherited;     /* the calls that were open when the session began */
};

static inline unsigned int level_of(uintptr_t function)
{
	return (unsigned int) (function >> LEVEL_SHIFT);
}
