/* SPDX-License-Identifier: MIT */
/*
 * The threadline_sched:* events, defined once: the kernel's scheduler records, as `record --sched`
 * takes them from perf_event. cli/session/sched writes them, and cli/read/sched reads them.
 */
#pragma once

#include "cli/ctf/schema.h"

/* clang-format off */

#define SCHED_EVENTS(E) E(switch_in) E(switch_out) E(fork) E(comm) E(exit) E(lost)

/* F(type, name), with a type from enum ctf_type. In `lost`, pid and tid are -1. */
#define SCHED_THREAD_FIELDS(F) F(S32, pid) F(S32, tid) F(S32, cpu)
#define SCHED_FIELDS_switch_in(F) SCHED_THREAD_FIELDS(F)
#define SCHED_FIELDS_switch_out(F) SCHED_THREAD_FIELDS(F) F(U8, preempted)
#define SCHED_FIELDS_fork(F) SCHED_THREAD_FIELDS(F) F(S32, ppid) F(S32, ptid)
#define SCHED_FIELDS_comm(F) SCHED_THREAD_FIELDS(F) F(STRING, name)
#define SCHED_FIELDS_exit(F) SCHED_THREAD_FIELDS(F)
#define SCHED_FIELDS_lost(F) SCHED_THREAD_FIELDS(F) F(U64, count)

/* clang-format on */

/* struct sched_NAME_fields for each event; and a union of them all. */
#define E(id)                                         \
	struct sched_##id##_fields {                  \
		SCHED_FIELDS_##id(CTF_DECLARE_MEMBER) \
	};
SCHED_EVENTS(E)
#undef E

union sched_fields {
#define E(id) struct sched_##id##_fields id;
	SCHED_EVENTS(E)
#undef E
};

enum sched_event_id {
#define E(id) SCHED_EVENT_##id,
	SCHED_EVENTS(E)
#undef E
	SCHED_EVENT_COUNT
};

extern const struct ctf_schema sched_schema;
