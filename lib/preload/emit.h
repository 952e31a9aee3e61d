/* SPDX-License-Identifier: MIT */
/* How every threadline:* event is written. */
#pragma once

#include "lib/preload/process.h"
#include "tp/threadline.h"

/* Must be shielded. */
#define EMIT(event, ...)                                                         \
	do {                                                                     \
		if (lttng_ust_tracepoint_enabled(threadline, event)) {           \
			struct turnstile *turn = process_begin_event();          \
                                                                                 \
			lttng_ust_do_tracepoint(threadline, event, __VA_ARGS__); \
			process_end_event(turn);                                 \
		}                                                                \
	} while (0)
