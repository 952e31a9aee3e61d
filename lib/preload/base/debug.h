/* SPDX-License-Identifier: MIT */
/* The library's log, and the assertions of a build with `make DEBUG=1`. */
#pragma once

#include "lib/preload/base/base.h"

/* Appends a line to the file that THREADLINE_LOG names, if any. Not for the hooks' fast paths. */
void debug_log(const char *format, ...) __attribute__((format(printf, 1, 2)));

#ifdef THREADLINE_DEBUG
#define DEBUG_BUILD true
#else
#define DEBUG_BUILD false
#endif

#define ASSERT(condition)                                                                   \
	(DEBUG_BUILD && unlikely(!(condition)) ? debug_fail(__FILE__, __LINE__, #condition) \
					       : (void) 0)

__attribute__((noreturn)) void debug_fail(const char *file, int line, const char *condition);

/* Only a debug build keeps these, for the assertions. */
extern HIDDEN THREAD_LOCAL struct debug_state {
	bool signals_blocked;
	uint32_t held_ranks; /* a bit for each enum lock_rank */
} debug_state;

static inline void debug_note_signals_blocked(bool blocked)
{
	if (DEBUG_BUILD)
		debug_state.signals_blocked = blocked;
}
