/* SPDX-License-Identifier: MIT */
/*
 * The events of an export's user-space trace, defined once. cli/write/compass writes them, and
 * cli/read/exported reads them back. docs/export.md is the reference.
 */
#pragma once

#include "cli/ctf/schema.h"

/* In the environment of both traces; the value is the version of these events. */
#define EXPORT_ENV_VERSION "threadline_export"
#define EXPORT_VERSION 1
/* In the kernel trace's environment: "derived", or "recorded" if it holds a kernel's events. */
#define EXPORT_ENV_KERNEL "threadline_kernel_events"

/* The `kind` of a func_entry or func_exit event. */
enum exported_kind {
	EXPORTED_CALL, /* an entry that was seen, or a return */
	EXPORTED_UNWOUND,
	EXPORTED_OPEN,
	EXPORTED_END_LOST,
	EXPORTED_INHERITED,
	EXPORTED_SWITCHED, /* the thread leaves or resumes this frame's stack; the call goes on */
	EXPORTED_GAP,      /* not a call: a frame that shows where calls are missing */
	EXPORTED_SAMPLED,  /* not a call: a frame that consecutive samples share */
};

/* The `counting` of a start event: how far its lost_calls can be trusted. */
enum exported_counting {
	EXPORTED_NOT_COUNTED, /* an older export, which has neither field */
	EXPORTED_ALL_COUNTED,
	EXPORTED_SOME_UNCOUNTED,
};

/* Function N has the Nth address; the frame of a gap has the one before the first. */
#define EXPORT_FUNCTION_SIZE 16
#define EXPORT_GAP_ADDRESS 0x10000
#define EXPORT_ADDRESS(id) (EXPORT_GAP_ADDRESS + ((uint64_t) (id) + 1) * EXPORT_FUNCTION_SIZE)

#define EXPORT_PROVIDER "threadline_export"

/* clang-format off */

/* E(name, provider). The first three have LTTng's names, by which Trace Compass knows them. */
#define EXPORT_EVENTS(E)								\
	E(func_entry, "lttng_ust_cyg_profile")						\
	E(func_exit, "lttng_ust_cyg_profile")						\
	E(bin_info, "lttng_ust_statedump")						\
	E(start, EXPORT_PROVIDER)							\
	E(filter, EXPORT_PROVIDER)							\
	E(function, EXPORT_PROVIDER)							\
	E(process, EXPORT_PROVIDER)							\
	E(thread, EXPORT_PROVIDER)							\
	E(creator, EXPORT_PROVIDER)							\
	E(thread_end, EXPORT_PROVIDER)							\
	E(switch_stack, EXPORT_PROVIDER)						\
	E(sched, EXPORT_PROVIDER)							\
	E(link, EXPORT_PROVIDER)							\
	E(wait, EXPORT_PROVIDER)							\
	E(muted, EXPORT_PROVIDER)							\
	E(fault, EXPORT_PROVIDER)							\
	E(hold, EXPORT_PROVIDER)							\
	E(sampling, EXPORT_PROVIDER)							\
	E(sample, EXPORT_PROVIDER)

/* F(type, name), with a type from enum ctf_type. Times count from the trace's first event. */
#define EXPORT_FIELDS_func_entry(F) F(SHORT_ADDRESS, addr) F(U8, kind)
#define EXPORT_FIELDS_func_exit(F) EXPORT_FIELDS_func_entry(F)
#define EXPORT_FIELDS_bin_info(F)							\
	F(ADDRESS, baddr) F(U64, memsz) F(STRING, path) F(U8, is_pic)			\
	F(U8, has_build_id) F(U8, has_debug_link)
#define EXPORT_FIELDS_start(F)								\
	F(S64, end_ns) F(U64, lost_events) F(U64, dropped_calls) F(U64, lost_calls)	\
	F(U8, counting)
#define EXPORT_FIELDS_filter(F) F(STRING, name) F(STRING, value) F(U8, matched)
#define EXPORT_FIELDS_function(F) F(ADDRESS, address) F(STRING, name) F(STRING, file) F(U32, line)
#define EXPORT_FIELDS_process(F)							\
	F(U32, process_id) F(S64, process_pid) F(S64, process_ppid)			\
	F(STRING, executable) F(S64, end_ns) F(S32, exit_code) F(S32, signal)		\
	F(STRING, command) F(U8, command_cut) F(STRING, title)
#define EXPORT_FIELDS_thread(F)								\
	F(U32, process_id) F(S64, thread_tid) F(STRING, name) F(S64, start_ns)		\
	F(S64, first_ns) F(U8, helper)
#define EXPORT_FIELDS_creator(F)							\
	F(U32, creator_id) F(S64, ptid) F(ADDRESS, start_routine) F(WORDS, created_at)	\
	F(ADDRESS, runs)
#define EXPORT_FIELDS_thread_end(F) F(S64, end_ns)
#define EXPORT_FIELDS_switch_stack(F) F(U32, stack)
#define EXPORT_FIELDS_sched(F) F(U8, state) F(S32, on_cpu)
#define EXPORT_FIELDS_link(F)								\
	F(U8, kind) F(U32, to_id) F(S64, to_tid) F(S64, received_ns) F(S32, from_cpu)	\
	F(S32, to_cpu) F(STRING, label)
#define EXPORT_FIELDS_wait(F)								\
	F(STRING, kind) F(ADDRESS, object) F(STRING, name) F(S64, start_ns)		\
	F(U8, ongoing) F(U8, timed_out) F(WORDS, stack) F(U32, by_id) F(S64, by_ns)	\
	F(WORDS, by_stack)
#define EXPORT_FIELDS_fault(F) F(S32, code) F(ADDRESS, address) F(ADDRESS, function)
#define EXPORT_FIELDS_hold(F) F(U32, holder_id) F(S64, held_ns) F(WORDS, stack)
#define EXPORT_FIELDS_sampling(F) F(U64, lost_samples) F(U8, has_kernel)
#define EXPORT_FIELDS_sample(F)								\
	F(S64, period_ns) F(U8, rooted) F(U8, in_kernel) F(U8, overhead) F(WORDS, stack)
#define EXPORT_FIELDS_muted(F) F(ADDRESS, address) F(U64, calls)

/*
 * In the context of every event, after vtid, vpid and procname: the thread's id in the model, and
 * by how much the timestamp was delayed so that Trace Compass sees no call of length 0.
 */
#define EXPORT_CONTEXT(F) F(U32, threadline_id) F(U32, threadline_shift_ns)

/* clang-format on */

/* struct export_NAME_fields for each event; and a union of them all. */
#define E(id, provider)                                \
	struct export_##id##_fields {                  \
		EXPORT_FIELDS_##id(CTF_DECLARE_MEMBER) \
	};
EXPORT_EVENTS(E)
#undef E

union export_fields {
#define E(id, provider) struct export_##id##_fields id;
	EXPORT_EVENTS(E)
#undef E
};

enum export_event_id {
#define E(id, provider) EXPORT_EVENT_##id,
	EXPORT_EVENTS(E)
#undef E
	EXPORT_EVENT_COUNT
};

struct export_context {
	EXPORT_CONTEXT(CTF_DECLARE_MEMBER)
};

extern const struct ctf_schema export_schema;
