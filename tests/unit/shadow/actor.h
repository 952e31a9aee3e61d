/* SPDX-License-Identifier: MIT */
/* The things that a program can do. Each changes the model, and tells the library. */
#pragma once

#include "lib/preload/base/base.h"
#include "tests/unit/shadow/model.h"

#include <setjmp.h>

/* The thread's own, and the coroutines'. */
#define STACKS 4
/* A frame is smaller than what the kernel puts on the stack for a signal. */
#define FRAME_MAX 512
#define SIGNAL_FRAME_SIZE 2048

/* A call that is open. One that was inlined has its caller's `sp` and `call_site`. */
struct activation {
	struct call *call;
	uintptr_t sp, caller_sp, call_site, hook_return;
	bool is_jump_target, forbids_inlining;
	jmp_buf buffer;
};

struct machine_stack {
	struct range memory;
	uint32_t id;
	GPtrArray *open; /* of struct activation, those of handlers included */
};

/* The program, or a signal handler. */
struct level {
	uintptr_t base_sp;    /* of a handler: where it starts */
	uintptr_t sp;         /* of its latest call into the library */
	guint floor;          /* how many open calls belong to the levels below */
	struct call *in_hook; /* the call whose entry or exit hook runs */
	jmp_buf resume;       /* for a handler that jumps into this level */
};

extern struct actor {
	GRand *random;
	struct model model;
	uint32_t shown_depth; /* deeper calls are not to be in the trace */
	uint64_t hidden_calls;
	struct machine_stack stacks[STACKS], *stack;
	uint32_t last_stack_id;
	struct level levels[LEVELS];
	unsigned int level;
} actor;

/* Below COUNT. */
static inline uint32_t pick(uint32_t count)
{
	return (uint32_t) g_rand_int_range(actor.random, 0, (int32_t) count);
}

static inline bool one_in(uint32_t count)
{
	return pick(count) == 0;
}

static inline guint actor_depth(void)
{
	return actor.stack->open->len;
}

/* The outermost call has depth 1. */
static inline struct activation *actor_at(guint depth)
{
	return actor.stack->open->pdata[depth - 1];
}

/* Whether the running level has a call open. */
static inline bool actor_in_call(void)
{
	return actor_depth() > actor.levels[actor.level].floor;
}

/* With a FRAME_SIZE of 0, the call is inlined. */
void actor_call(size_t frame_size);
void actor_return(void);
void actor_setjmp(bool saves_mask);
/* To the setjmp of the call at DEPTH. Does not return if that leaves a handler. */
void actor_longjmp(guint depth);
/* The same without the library's knowledge, and then a call or a return that gives it away. */
void actor_jump_unseen(guint depth);
/* An exception that the call at DEPTH catches, in code from either compiler. */
void actor_throw_gcc(guint depth);
void actor_throw_clang(guint depth);
/* Starts a coroutine on this memory, and drops the one that was there. */
void actor_makecontext(struct machine_stack *stack);
void actor_switch(struct machine_stack *stack, bool seen);
