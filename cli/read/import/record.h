/* SPDX-License-Identifier: MIT */
/* What every imported format is reduced to: records of one size, which can be sorted on disk. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#define CPU_NONE (-1)

enum log_record_kind {
	RECORD_ENTER,
	RECORD_EXIT,    /* with a name of 0, it ends the innermost call */
	RECORD_SPAN,    /* a call whose place in the stack follows from its times alone */
	RECORD_CALL,    /* a call whose depth is known too, which settles equal times */
	RECORD_MESSAGE, /* `other` is the word that names the receiver */
	RECORD_ARROW,   /* a message whose `other` is the receiving thread */
	RECORD_MARK,
	/* The points of a Chrome flow, in their order. */
	RECORD_FLOW_START,
	RECORD_FLOW_STEP,
	RECORD_FLOW_END,
};

struct log_record {
	int64_t time_ns;
	union {
		int64_t end_ns;    /* of a message: when it was received, or TIME_UNKNOWN */
		uint64_t identity; /* a hash of the id of a flow or async span */
	};
	uint32_t line;
	uint32_t order; /* its number in the order of reading, from 1 */
	uint32_t name;  /* the id of a word, or 0 */
	union {
		uint32_t other;
		uint32_t depth; /* of a RECORD_CALL */
		uint32_t
			track; /* of a RECORD_SPAN: not 0 if async, and shared by those of one id */
	};
	union {
		struct {
			int16_t cpu, end_cpu;
		};
		uint32_t exit_order; /* of the calls of ftrace and of trace events */
	};
	uint32_t thread : 23;
	uint32_t follows_entry : 1; /* an async exit, or its span: the entry is the row before */
	uint32_t kind : 4;
	uint32_t how : 4; /* enum call_end */
};

static inline bool record_is_async(const struct log_record *record)
{
	return record->kind == RECORD_SPAN && record->track != 0;
}

/* Whether FIRST sorts before SECOND. No two records may be equal in this order. */
typedef bool record_order(const struct log_record *first, const struct log_record *second);
