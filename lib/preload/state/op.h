/* SPDX-License-Identifier: MIT */
/* Something that changes a thread's shadow stack, as a value that can wait in a queue. */
#pragma once

#include "lib/format/signature.h"
#include "lib/preload/state/shadow.h"

enum op_kind {
	OP_NONE,
	OP_ENTER,
	OP_EXIT,
	OP_RETURN,  /* of the patched calls whose return address was at `sp` */
	OP_JUMP,    /* execution goes on at `sp`, with `depth` frames if that is known */
	OP_SWITCH,  /* the same, but if that is another stack, all its frames stay */
	OP_LANDING, /* an exception stops in the function at `sp`, to clean up or to be caught */
	OP_CAUGHT,
	OP_END,  /* the thread has left its start routine */
	OP_SYNC, /* nothing but to pass the gate */
};

/* How a function was entered. */
enum way_in {
	WAY_HOOK,
	WAY_CALL, /* it is patched; `sp` is the address of its return address */
	WAY_TAIL_CALL,
};

/* At a patched call's entry or return, in the order in which the ABI uses them. */
struct registers {
	uint64_t integers[INTEGER_ARGUMENTS];
	uint64_t vectors[VECTOR_ARGUMENTS]; /* the low half of each */
	uintptr_t sp;
};

/* A copy ends after `size` bytes of the union. */
struct op_values {
	const struct signature *signature; /* for an OP_ENTER */
	uint64_t size;
	union {
		uint8_t arguments[CAPTURED_MAX];
		struct registers returned; /* only the frames know what these mean */
	};
};

struct op {
	uint8_t kind;
	uint8_t way_in;
	bool shown;   /* its direct event is out already */
	bool late;    /* it was deferred, so the machine stack has changed since */
	bool located; /* the stack in use was looked up for it */
	uint32_t depth;
	uintptr_t sp; /* 0 if it says nothing of the stack in use */
	uintptr_t function, call_site, hook_return;
	uint64_t ticks;
	const struct op_values *values; /* or NULL */
};
