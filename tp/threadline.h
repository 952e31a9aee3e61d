/* SPDX-License-Identifier: MIT */
/* The threadline provider: a tracepoint for each event of lib/format/events.h. */
#undef LTTNG_UST_TRACEPOINT_PROVIDER
#define LTTNG_UST_TRACEPOINT_PROVIDER threadline

#undef LTTNG_UST_TRACEPOINT_INCLUDE
#define LTTNG_UST_TRACEPOINT_INCLUDE "tp/threadline.h"

#if !defined(TP_THREADLINE_H) || defined(LTTNG_UST_TRACEPOINT_HEADER_MULTI_READ)
#define TP_THREADLINE_H

#include "lib/format/events.h"
#include "tp/tracepoint.h"

/* clang-format off */
#define TP_ID(name) lttng_ust_field_integer(int32_t, name, from->name)
#define TP_S32(name) lttng_ust_field_integer(int32_t, name, from->name)
#define TP_U32(name) lttng_ust_field_integer(uint32_t, name, from->name)
#define TP_U64(name) lttng_ust_field_integer(uint64_t, name, from->name)
#define TP_ADDRESS(name) lttng_ust_field_integer_hex(uint64_t, name, from->name)
#define TP_STRING(name) lttng_ust_field_string(name, from->name)
#define TP_NAME(name) lttng_ust_field_array_text(char, name, from->name, THREAD_NAME_SIZE)
#define TP_WORDS(name) \
	lttng_ust_field_sequence_hex(uint64_t, name, from->name.at, uint32_t, from->name.count)
#define TP_IDS(name) \
	lttng_ust_field_sequence(int32_t, name, from->name.at, uint32_t, from->name.count)
#define TP_FIELD(kind, name) TP_##kind(name)

#define TP_CLASS(class)									\
	LTTNG_UST_TRACEPOINT_EVENT_CLASS(threadline, class,				\
		LTTNG_UST_TP_ARGS(const struct class##_fields *, from),			\
		LTTNG_UST_TP_FIELDS(ALL_FIELDS(class, TP_FIELD)))
#define TP_EVENT(name, class)								\
	LTTNG_UST_TRACEPOINT_EVENT_INSTANCE(threadline, class, threadline, name,	\
		LTTNG_UST_TP_ARGS(const struct class##_fields *, from))

THREADLINE_CLASSES(TP_CLASS)
THREADLINE_EVENTS(TP_EVENT)
/* clang-format on */

#endif

#include <lttng/tracepoint-event.h>
