/* SPDX-License-Identifier: MIT */
/* What the library emitted in one encoding, and its comparison with the model. */
#pragma once

#include "tests/unit/shadow/model.h"

enum record_kind {
	RECORD_ENTER,  /* value: the function */
	RECORD_EXIT,   /* value: the function, or 0 if the encoding does not say */
	RECORD_UNWIND, /* value: the depth that remains */
	RECORD_STACK,  /* value: the stack that the thread is on; depth: its depth */
	RECORD_FRAME,  /* value: the function that is open at `depth` */
};

struct record {
	enum record_kind kind;
	uint32_t depth;
	uint64_t value, ticks;
};

struct trace {
	GArray *records;
	bool packed; /* direct events tell neither when a call was made nor how it ended */
};

void trace_add(struct trace *trace, struct record record);
void trace_add_batch(struct trace *trace, const uint64_t *words, size_t count);
/* Ends the process unless the trace tells what the model does. */
void trace_check(const struct trace *trace, const struct model *model);
