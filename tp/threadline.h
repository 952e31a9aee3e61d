/* SPDX-License-Identifier: MIT */
/*
 * The threadline provider. Every event names its own process and thread, since another thread may
 * emit it. docs/events.md is the reference; names and fields are a promise to users.
 */
#undef LTTNG_UST_TRACEPOINT_PROVIDER
#define LTTNG_UST_TRACEPOINT_PROVIDER threadline

#undef LTTNG_UST_TRACEPOINT_INCLUDE
#define LTTNG_UST_TRACEPOINT_INCLUDE "tp/threadline.h"

#if !defined(TP_THREADLINE_H) || defined(LTTNG_UST_TRACEPOINT_HEADER_MULTI_READ)
#define TP_THREADLINE_H

#include "lib/format/batch.h"
#include "lib/format/facts.h"

#include <lttng/tracepoint.h>

/* clang-format off */
#define TP_PID(value) lttng_ust_field_integer(int32_t, pid, value)
#define TP_THREAD(facts) TP_PID((facts)->pid) lttng_ust_field_integer(int32_t, tid, (facts)->tid)
#define TP_U32(name, value) lttng_ust_field_integer(uint32_t, name, value)
#define TP_U64(name, value) lttng_ust_field_integer(uint64_t, name, value)
#define TP_ADDRESS(name, value) lttng_ust_field_integer_hex(uint64_t, name, value)
#define TP_WORDS(name, words, count) \
	lttng_ust_field_sequence_hex(uint64_t, name, words, uint32_t, count)

/* Each of these three is written when it happens, and again in every state dump. */
#define TP_WITH_DUMP(class, live, dumped, ...)						\
	LTTNG_UST_TRACEPOINT_EVENT_INSTANCE(threadline, class, threadline, live,	\
					    LTTNG_UST_TP_ARGS(__VA_ARGS__))		\
	LTTNG_UST_TRACEPOINT_EVENT_INSTANCE(threadline, class, threadline, dumped,	\
					    LTTNG_UST_TP_ARGS(__VA_ARGS__))

LTTNG_UST_TRACEPOINT_EVENT_CLASS(threadline, process,
	LTTNG_UST_TP_ARGS(const struct process_facts *, facts),
	LTTNG_UST_TP_FIELDS(
		TP_U32(version, THREADLINE_FORMAT_VERSION)
		TP_PID(facts->pid)
		lttng_ust_field_integer(int32_t, ppid, facts->ppid)
		TP_U32(flags, facts->flags)
		TP_U64(birth, facts->birth)
		TP_U64(image_time, facts->image_time)
		lttng_ust_field_string(executable, facts->executable)))
TP_WITH_DUMP(process, process_start, statedump_process, const struct process_facts *, facts)

LTTNG_UST_TRACEPOINT_EVENT_CLASS(threadline, module,
	LTTNG_UST_TP_ARGS(int32_t, pid, const struct module_facts *, facts),
	LTTNG_UST_TP_FIELDS(
		TP_PID(pid)
		TP_ADDRESS(start, facts->start)
		TP_U64(size, facts->size)
		TP_ADDRESS(bias, facts->bias)
		lttng_ust_field_string(build_id, facts->build_id)
		lttng_ust_field_string(path, facts->path)))
TP_WITH_DUMP(module, module_load, statedump_module,
	     int32_t, pid, const struct module_facts *, facts)

LTTNG_UST_TRACEPOINT_EVENT_CLASS(threadline, thread,
	LTTNG_UST_TP_ARGS(const struct thread_facts *, facts),
	LTTNG_UST_TP_FIELDS(
		TP_THREAD(facts)
		lttng_ust_field_array_text(char, name, facts->name, FACTS_NAME_SIZE)
		TP_U32(flags, facts->flags)
		lttng_ust_field_integer(int32_t, creator_pid, facts->creator_pid)
		lttng_ust_field_integer(int32_t, creator_tid, facts->creator_tid)
		TP_U64(creator_start_time, facts->creator_start_time)
		TP_U64(start_time, facts->start_time)
		TP_U64(end_time, facts->end_time)
		TP_ADDRESS(start_routine, facts->start_routine)
		TP_WORDS(created_at, facts->created_at, facts->created_at_depth)))
TP_WITH_DUMP(thread, thread_start, statedump_thread, const struct thread_facts *, facts)

LTTNG_UST_TRACEPOINT_EVENT(threadline, statedump_end,
	LTTNG_UST_TP_ARGS(int32_t, pid),
	LTTNG_UST_TP_FIELDS(TP_PID(pid)))

LTTNG_UST_TRACEPOINT_EVENT(threadline, module_unload,
	LTTNG_UST_TP_ARGS(int32_t, pid, uint64_t, start),
	LTTNG_UST_TP_FIELDS(TP_PID(pid) TP_ADDRESS(start, start)))

LTTNG_UST_TRACEPOINT_EVENT(threadline, thread_name,
	LTTNG_UST_TP_ARGS(const struct thread_facts *, facts),
	LTTNG_UST_TP_FIELDS(
		TP_THREAD(facts)
		lttng_ust_field_array_text(char, name, facts->name, FACTS_NAME_SIZE)))

LTTNG_UST_TRACEPOINT_EVENT(threadline, thread_end,
	LTTNG_UST_TP_ARGS(const struct thread_facts *, facts, uint64_t, next_batch),
	LTTNG_UST_TP_FIELDS(
		TP_THREAD(facts)
		TP_U64(end_time, facts->end_time)
		TP_U64(next_batch, next_batch)))

LTTNG_UST_TRACEPOINT_EVENT(threadline, process_spawn,
	LTTNG_UST_TP_ARGS(const struct thread_facts *, facts, int32_t, child_pid,
			  uint64_t, start_time, const uint64_t *, frames, uint32_t, count),
	LTTNG_UST_TP_FIELDS(
		TP_THREAD(facts)
		lttng_ust_field_integer(int32_t, child_pid, child_pid)
		TP_U64(start_time, start_time)
		TP_WORDS(created_at, frames, count)))

LTTNG_UST_TRACEPOINT_EVENT(threadline, process_exec,
	LTTNG_UST_TP_ARGS(const struct thread_facts *, facts, const char *, path, int, error),
	LTTNG_UST_TP_FIELDS(
		TP_THREAD(facts)
		lttng_ust_field_integer(int32_t, error, error)
		lttng_ust_field_string(path, path)))

LTTNG_UST_TRACEPOINT_EVENT(threadline, process_exit,
	LTTNG_UST_TP_ARGS(int32_t, pid, int, status),
	LTTNG_UST_TP_FIELDS(
		TP_PID(pid)
		lttng_ust_field_integer(int32_t, status, status)
		lttng_ust_field_integer(int32_t, signal, 0)))

LTTNG_UST_TRACEPOINT_EVENT(threadline, calls,
	LTTNG_UST_TP_ARGS(const struct thread_facts *, facts, const uint64_t *, words,
			  uint32_t, count),
	LTTNG_UST_TP_FIELDS(TP_THREAD(facts) TP_WORDS(words, words, count)))

LTTNG_UST_TRACEPOINT_EVENT(threadline, stack,
	LTTNG_UST_TP_ARGS(const struct thread_facts *, facts, const struct stack_facts *, state,
			  uint32_t, first, const uint64_t *, frames, uint32_t, count),
	LTTNG_UST_TP_FIELDS(
		TP_THREAD(facts)
		TP_U32(stack, state->stack)
		TP_U32(depth, state->depth)
		TP_U32(pauses, state->pauses)
		TP_U64(next_batch, state->next_batch)
		TP_U64(direct_events, state->direct_events)
		TP_U32(first, first)
		TP_WORDS(frames, frames, count)))

LTTNG_UST_TRACEPOINT_EVENT(threadline, restack,
	LTTNG_UST_TP_ARGS(const struct thread_facts *, facts, const struct stack_facts *, state,
			  uint32_t, reason, uint32_t, exits),
	LTTNG_UST_TP_FIELDS(
		TP_THREAD(facts)
		TP_U32(reason, reason)
		TP_U32(exits, exits)
		TP_U32(pauses, state->pauses)
		TP_U32(stack, state->stack)
		TP_U32(depth, state->depth)
		TP_U64(direct_events, state->direct_events)))

LTTNG_UST_TRACEPOINT_EVENT(threadline, dropped,
	LTTNG_UST_TP_ARGS(int32_t, pid, uint64_t, calls),
	LTTNG_UST_TP_FIELDS(TP_PID(pid) TP_U64(calls, calls)))

LTTNG_UST_TRACEPOINT_EVENT(threadline, filter,
	LTTNG_UST_TP_ARGS(int32_t, pid, const char *, name, const char *, value, int, matched),
	LTTNG_UST_TP_FIELDS(
		TP_PID(pid)
		lttng_ust_field_string(name, name)
		lttng_ust_field_string(value, value)
		TP_U32(matched, matched)))

LTTNG_UST_TRACEPOINT_EVENT(threadline, slow_call,
	LTTNG_UST_TP_ARGS(const struct thread_facts *, facts, uint64_t, function, uint64_t, ns),
	LTTNG_UST_TP_FIELDS(TP_THREAD(facts) TP_ADDRESS(function, function) TP_U64(duration, ns)))
/* clang-format on */

#endif

#include <lttng/tracepoint-event.h>
