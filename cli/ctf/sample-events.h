/* SPDX-License-Identifier: MIT */
/*
 * The threadline_sample:* events, defined once. cli/session/sample writes them, and cli/read/sample
 * reads them. docs/sampling.md says what they mean.
 */
#pragma once

#include "cli/ctf/schema.h"

/* Entries of the trace's environment. */
#define SAMPLE_PERIOD_KEY "sample_period_ns"
#define SAMPLE_KERNEL_KEY "samples_kernel"

/* A frame is a module's id above an address in its file. With id 0, the address is in no module. */
#define FRAME_ADDRESS_BITS 48
#define FRAME_ADDRESS_MASK ((UINT64_C(1) << FRAME_ADDRESS_BITS) - 1)
#define SAMPLE_MAX_MODULES (1u << (64 - FRAME_ADDRESS_BITS))

enum sample_flags {
	SAMPLE_ROOTED = 1,
	SAMPLE_IN_KERNEL = 2,
};

/* clang-format off */

#define SAMPLE_EVENTS(E) E(module) E(thread) E(fork) E(exit) E(sample) E(stack) E(lost)

/* F(type, name), with a type from enum ctf_type. An unknown ppid or ptid is 0. */
#define SAMPLE_FIELDS_module(F) F(U32, id) F(STRING, path) F(STRING, build_id)
#define SAMPLE_FIELDS_thread(F) \
	F(S32, pid) F(S32, tid) F(S32, ppid) F(S32, ptid) F(STRING, name) F(U32, program)
#define SAMPLE_FIELDS_fork(F) SAMPLE_FIELDS_thread(F)
#define SAMPLE_FIELDS_exit(F) F(S32, pid) F(S32, tid)
/* Outermost first, after the first `kept` frames of the thread's previous sample. */
#define SAMPLE_FIELDS_sample(F) F(S32, pid) F(S32, tid) F(U8, flags) F(U32, kept) F(WORDS, frames)
#define SAMPLE_FIELDS_stack(F) SAMPLE_FIELDS_sample(F)
#define SAMPLE_FIELDS_lost(F) F(U64, count)

/* clang-format on */

/* struct sample_NAME_fields for each event; and a union of them all. */
#define E(id)                                          \
	struct sample_##id##_fields {                  \
		SAMPLE_FIELDS_##id(CTF_DECLARE_MEMBER) \
	};
SAMPLE_EVENTS(E)
#undef E

/* Two events with the same fields are known by the first's structure. */
union sample_fields {
#define E(id) struct sample_##id##_fields id;
	SAMPLE_EVENTS(E)
#undef E
};

enum sample_event_id {
#define E(id) SAMPLE_EVENT_##id,
	SAMPLE_EVENTS(E)
#undef E
	SAMPLE_EVENT_COUNT
};

extern const struct ctf_schema sample_schema;
