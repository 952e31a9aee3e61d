/* SPDX-License-Identifier: MIT */
/*
 * The threadline:* events, defined once. The tracepoints, the structures that carry an event's
 * fields, and the tables by which those are written and read all follow from the lists below.
 * docs/events.md is the reference; names and fields are a promise to users.
 */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* Of the events and their fields. A reader warns of a higher one. */
#define EVENTS_VERSION 2

#define EVENT_PROVIDER "threadline"
/* For someone who has opened a recording in Trace Compass, and sees only its table of events. */
#define EVENTS_HINT \
	"No Flame Chart? Run 'threadline export --format ctf -o OUT RECORDING', and open OUT"
#define THREAD_NAME_SIZE 16 /* the kernel's limit */

/* clang-format off */

/* E(name, class): events of one class have the same fields. */
#define THREADLINE_EVENTS(E)						\
	E(process_start, process)	E(statedump_process, process)	\
	E(module_load, module)		E(statedump_module, module)	\
	E(thread_start, thread)		E(statedump_thread, thread)	\
	E(statedump_end, statedump_end)	E(module_unload, module_unload)	\
	E(thread_name, thread_name)	E(thread_end, thread_end)	\
	E(process_spawn, process_spawn)	E(process_exec, process_exec)	\
	E(process_exit, process_exit)	E(calls, calls)			\
	E(stack, stack)			E(restack, restack)		\
	E(dropped, dropped)		E(filter, filter)		\
	E(slow_call, slow_call)						\
	E(wait, wait)			E(wait_pending, wait_pending)	\
	E(tallies, tallies)		E(fault, fault)			\
	E(patched, patched)		E(wait_holders, wait_holders)	\
	E(values, values)		E(process_command, process_command)	\
	E(symbols, symbols)		E(hint, hint)

#define THREADLINE_CLASSES(C)								\
	C(process) C(module) C(thread) C(statedump_end) C(module_unload) C(thread_name)	\
	C(thread_end) C(process_spawn) C(process_exec) C(process_exit) C(calls)		\
	C(stack) C(restack) C(dropped) C(filter) C(slow_call) C(wait) C(wait_pending)	\
	C(tallies) C(fault) C(patched) C(wait_holders) C(values) C(process_command)	\
	C(symbols) C(hint)

/* F(kind, name), with a kind from enum field_kind. Every class names its own process, and has
 * one more field at its end, `time`: when the event happened, which its timestamp may lag. */
#define FIELDS_process(F)								\
	F(U32, version) F(ID, pid) F(ID, ppid) F(U32, flags) F(U64, birth)		\
	F(U64, image_time) F(STRING, executable)
#define FIELDS_module(F)								\
	F(ID, pid) F(ADDRESS, start) F(U64, size) F(ADDRESS, bias) F(STRING, build_id)	\
	F(STRING, path) F(U64, symbols) F(STRING, untraced)
#define FIELDS_symbols(F) F(ID, pid) F(U64, table) F(U32, part) F(STRING, lines)
#define FIELDS_thread(F)								\
	F(ID, pid) F(ID, tid) F(NAME, name) F(U32, flags) F(ID, creator_pid)		\
	F(ID, creator_tid) F(U64, creator_start_time) F(U64, start_time)		\
	F(U64, end_time) F(ADDRESS, start_routine) F(WORDS, created_at) F(WORDS, callable)
#define FIELDS_hint(F) F(ID, pid) F(STRING, text)
#define FIELDS_statedump_end(F) F(ID, pid)
#define FIELDS_module_unload(F) F(ID, pid) F(ADDRESS, start)
#define FIELDS_thread_name(F) F(ID, pid) F(ID, tid) F(NAME, name)
#define FIELDS_thread_end(F)								\
	F(ID, pid) F(ID, tid) F(U64, end_time) F(U64, next_batch) F(U64, calls)
#define FIELDS_process_spawn(F)								\
	F(ID, pid) F(ID, tid) F(ID, child_pid) F(U64, start_time) F(WORDS, created_at)
#define FIELDS_process_command(F) F(ID, pid) F(U32, flags) F(U32, first) F(STRING, text)
#define FIELDS_process_exec(F) F(ID, pid) F(ID, tid) F(S32, error) F(STRING, path)
#define FIELDS_process_exit(F) F(ID, pid) F(S32, status) F(S32, signal) F(U64, end_time)
#define FIELDS_fault(F)									\
	F(ID, pid) F(ID, tid) F(S32, signal) F(S32, code) F(ADDRESS, address)		\
	F(ADDRESS, instruction) F(U32, fatal)
#define FIELDS_calls(F) F(ID, pid) F(ID, tid) F(WORDS, words) F(U64, earlier_calls)
#define FIELDS_values(F)								\
	F(ID, pid) F(ID, tid) F(ADDRESS, function) F(U32, is_result) F(WORDS, words)
#define FIELDS_tallies(F) F(ID, pid) F(ID, tid) F(U32, first) F(WORDS, pairs)
#define FIELDS_stack(F)									\
	F(ID, pid) F(ID, tid) F(U32, stack) F(U32, depth) F(U32, pauses)		\
	F(U64, next_batch) F(U64, direct_events) F(U32, first) F(WORDS, frames) F(U64, calls)
#define FIELDS_restack(F)								\
	F(ID, pid) F(ID, tid) F(U32, reason) F(U32, exits) F(U32, pauses) F(U32, stack)	\
	F(U32, depth) F(U64, direct_events)
#define FIELDS_dropped(F) F(ID, pid) F(U64, calls) F(U64, events) F(STRING, cause)
#define FIELDS_filter(F) F(ID, pid) F(STRING, name) F(STRING, value) F(U32, matched)
#define FIELDS_patched(F)								\
	F(ID, pid) F(STRING, path) F(U32, traced) F(U32, left_alone) F(STRING, problem)	\
	F(ADDRESS, stubs) F(U64, stubs_size)
#define FIELDS_slow_call(F) F(ID, pid) F(ID, tid) F(ADDRESS, function) F(U64, duration)
#define FIELDS_OF_ANY_WAIT(F)								\
	F(ID, pid) F(ID, tid) F(STRING, kind) F(ADDRESS, object) F(U64, start_time)	\
	F(WORDS, frames)
#define FIELDS_wait(F)									\
	FIELDS_OF_ANY_WAIT(F) F(STRING, outcome) F(ID, by_tid) F(U64, by_time)		\
	F(WORDS, by_frames)
#define FIELDS_wait_pending(F) FIELDS_OF_ANY_WAIT(F) F(IDS, holders)
#define FIELDS_wait_holders(F)								\
	F(ID, pid) F(ID, tid) F(U64, start_time) F(IDS, holders) F(WORDS, held)		\
	F(WORDS, frames)

#define ALL_FIELDS(class, F) FIELDS_##class(F) F(U64, time)

/* clang-format on */

enum field_kind {
	FIELD_ID, /* of a process or a thread; 0 if unknown */
	FIELD_S32,
	FIELD_U32,
	FIELD_U64,
	FIELD_ADDRESS,
	FIELD_STRING,
	FIELD_NAME, /* of a thread: THREAD_NAME_SIZE bytes, padded with zeros */
	FIELD_WORDS,
	FIELD_IDS,
};

struct words {
	const uint64_t *at;
	uint32_t count;
};

struct ids {
	const int32_t *at;
	uint32_t count;
};

#define FIELD_TYPE_ID int32_t
#define FIELD_TYPE_S32 int32_t
#define FIELD_TYPE_U32 uint32_t
#define FIELD_TYPE_U64 uint64_t
#define FIELD_TYPE_ADDRESS uint64_t
#define FIELD_TYPE_STRING const char *
#define FIELD_TYPE_NAME const char *
#define FIELD_TYPE_WORDS struct words
#define FIELD_TYPE_IDS struct ids

/* struct process_fields, struct module_fields and so on; and a union of them all. */
#define F(kind, name) FIELD_TYPE_##kind name;
#define C(class)                  \
	struct class##_fields     \
	{                         \
		uint64_t time;    \
		FIELDS_##class(F) \
	};
THREADLINE_CLASSES(C)
#undef C
#define C(class) _Static_assert(offsetof(struct class##_fields, pid), "a class names its process");
THREADLINE_CLASSES(C)
#undef C
#undef F

union event_fields {
	uint64_t time; /* each structure begins with it */
#define C(class) struct class##_fields class;
	THREADLINE_CLASSES(C)
#undef C
};

enum event_id {
#define E(name, class) EVENT_##name,
	THREADLINE_EVENTS(E)
#undef E
	EVENT_COUNT
};

/*
 * Under `record --direct`, a process writes these to its own trace too, as Trace Compass looks for
 * them beside the direct events.
 */
static inline bool event_is_repeated(enum event_id id)
{
	return id == EVENT_thread_start || id == EVENT_statedump_thread ||
	       id == EVENT_thread_name || id == EVENT_thread_end;
}

struct field_schema {
	const char *name; /* NULL after the last field */
	enum field_kind kind;
	size_t offset; /* in the class's structure */
};

struct event_schema {
	const char *name; /* with the provider's */
	const struct field_schema *fields;
};

struct event_schema event_schema(enum event_id id);
/* The member of FIELDS, a structure of the event's class, that has this name; or NULL. */
void *event_field(enum event_id id, void *fields, const char *name);
