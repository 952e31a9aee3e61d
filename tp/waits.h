/* SPDX-License-Identifier: MIT */
/*
 * The events of the waits library. They share the main provider's name, so that 'threadline:*'
 * enables them. docs/waits.md is the reference; names and fields are a promise to users.
 */
#undef LTTNG_UST_TRACEPOINT_PROVIDER
#define LTTNG_UST_TRACEPOINT_PROVIDER threadline

#undef LTTNG_UST_TRACEPOINT_INCLUDE
#define LTTNG_UST_TRACEPOINT_INCLUDE "tp/waits.h"

#if !defined(TP_WAITS_H) || defined(LTTNG_UST_TRACEPOINT_HEADER_MULTI_READ)
#define TP_WAITS_H

#include "lib/format/waits.h"

#include <lttng/tracepoint.h>

/* clang-format off */
#define TP_STACK(name, stack) \
	lttng_ust_field_sequence_hex(uint64_t, name, (stack).frames, uint32_t, (stack).depth)
#define TP_WAIT(facts)							\
	lttng_ust_field_integer(int32_t, pid, (facts)->pid)		\
	lttng_ust_field_integer(int32_t, tid, (facts)->tid)		\
	lttng_ust_field_string(kind, (facts)->kind)			\
	lttng_ust_field_integer_hex(uint64_t, object, (facts)->object)	\
	lttng_ust_field_integer(uint64_t, start_time, (facts)->start_time) \
	TP_STACK(frames, (facts)->stack)

LTTNG_UST_TRACEPOINT_EVENT(threadline, wait,
	LTTNG_UST_TP_ARGS(const struct wait_facts *, facts, const char *, outcome,
			  const struct release_facts *, by),
	LTTNG_UST_TP_FIELDS(
		TP_WAIT(facts)
		lttng_ust_field_string(outcome, outcome)
		lttng_ust_field_integer(int32_t, by_tid, by->tid)
		lttng_ust_field_integer(uint64_t, by_time, by->time)
		TP_STACK(by_frames, by->stack)))

LTTNG_UST_TRACEPOINT_EVENT(threadline, wait_pending,
	LTTNG_UST_TP_ARGS(const struct wait_facts *, facts, const struct holders *, holders),
	LTTNG_UST_TP_FIELDS(
		TP_WAIT(facts)
		lttng_ust_field_sequence(int32_t, holders, holders->tids, uint32_t, holders->count)))
/* clang-format on */

#endif

#include <lttng/tracepoint-event.h>
