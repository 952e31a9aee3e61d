/* SPDX-License-Identifier: MIT */
/*
 * The part of a thread's record that every hook reads first: which fast path to take, and whether
 * another hook is in progress on the thread. docs/concurrency.md explains both.
 */
#pragma once

#include "lib/preload/base/base.h"

/* The values of gate.mode. */
enum {
	MODE_CLOSED = 0,       /* the next hook must take the thread's lock and pick a mode */
	MODE_IDLE = 1 << 0,    /* only keep the shadow stack */
	MODE_PACKED = 1 << 1,  /* and append records */
	MODE_TIMED = 1 << 2,   /* and take back those of short calls */
	MODE_DIRECT = 1 << 3,  /* keep the stack, and emit direct events */
	MODE_GENERAL = 1 << 4, /* no fast path applies */
	MODE_NAMED = 1 << 5,   /* with any path: look the function up first */
	MODE_SHALLOW = 1 << 6, /* with any path: past a depth, only keep the stack */
	MODE_LIGHT = 1 << 7,   /* count the calls of muted functions */
	MODE_WEIGHED = MODE_LIGHT | MODE_PACKED, /* and record and weigh the others */
};

enum encoding {
	ENCODING_PACKED = 1 << 0,
	ENCODING_DIRECT = 1 << 1,
	ENCODING_COUNTED = 1 << 2, /* calls are wanted, but can only be counted as dropped */
};

struct gate {
	uint32_t mode;      /* anyone closes it; only the thread opens it, under its lock */
	uint32_t encodings; /* that were wanted when it was last opened */
	uintptr_t busy;     /* the stack pointer of the hook in progress, or 0 */
	uint32_t pauses;    /* how often it was opened while no session wanted calls */
	void *side_stack;   /* for shielded(); or NULL */
};

/*
 * The calling thread's gate. It is never NULL, so that the hooks need no test: a thread that has no
 * record yet has gate_unseen, and one that runs the library's own code has gate_inert. Those two
 * belong to no thread's record, and stay closed.
 */
extern HIDDEN THREAD_LOCAL struct gate *own_gate;
extern HIDDEN struct gate gate_unseen, gate_inert;

static inline bool gate_has_thread(const struct gate *gate)
{
	return gate != &gate_unseen && gate != &gate_inert;
}

static inline void gate_close(struct gate *gate)
{
	STORE(gate->mode, MODE_CLOSED);
}
