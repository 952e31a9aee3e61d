/* SPDX-License-Identifier: MIT */
/* A tracepoint that calls a function after it has reserved its space, and before it commits. */
#undef LTTNG_UST_TRACEPOINT_PROVIDER
#define LTTNG_UST_TRACEPOINT_PROVIDER torn

#undef LTTNG_UST_TRACEPOINT_INCLUDE
#define LTTNG_UST_TRACEPOINT_INCLUDE "tests/programs/exact/torn.h"

#if !defined(TORN_H) || defined(LTTNG_UST_TRACEPOINT_HEADER_MULTI_READ)
#define TORN_H

#include <lttng/tracepoint.h>

#ifndef TORN_MIDWAY
#define TORN_MIDWAY
typedef int midway_function(void);
#endif

/* clang-format off */
LTTNG_UST_TRACEPOINT_EVENT(torn, event,
	LTTNG_UST_TP_ARGS(midway_function *, midway),
	LTTNG_UST_TP_FIELDS(lttng_ust_field_integer(int, value, midway())))
/* clang-format on */

#endif

#include <lttng/tracepoint-event.h>
