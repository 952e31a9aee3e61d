/* SPDX-License-Identifier: MIT */
/*
 * All that the library keeps for one thread. docs/concurrency.md explains the three guards that
 * the comments below name: the owner's `busy` mark, the gate, and the thread's lock.
 */
#pragma once

#include "lib/format/spool.h"
#include "lib/preload/sync.h"

#include <pthread.h>
#include <signal.h>
#include <urcu/list.h>

/* A tag on frame.function, so that the fast exit does not match: an exception is leaving it. */
#define FRAME_UNWINDING ((uintptr_t) 1 << 63)

struct frame {
	uintptr_t function;
	uintptr_t sp;          /* the function's stack pointer when it called the hook */
	uintptr_t call_site;   /* shared with the function that it was inlined into */
	uintptr_t hook_return; /* where in the code it called the hook */
	/* Set only under a duration filter or a trigger. */
	uint64_t start;
	/* The encoder's state before this entry, to take the entry back. */
	uint64_t undo_ticks;
	uintptr_t undo_address;
	uint8_t *undo_cursor;
};

/* A shadow stack: a thread's own, or a coroutine's. */
struct stack {
	struct frame *frames; /* frames[0] is a sentinel, so a frame's index is its depth */
	uint32_t capacity;
	uint32_t depth;      /* only while no thread runs it */
	uint32_t excess;     /* open calls that found no room */
	uint32_t id;         /* 0 for a thread's own */
	struct range extent; /* of the machine stack */

	/* Of a coroutine; written under the coroutine lock. */
	struct thread *owner;
	int32_t last_tid;
	bool guessed; /* nobody told us its extent */
	struct stack *next_free;
};

/* What one session has been shown of a thread, in direct events. */
struct view {
	uint32_t session; /* its serial; 0 if unused */
	enum {
		VIEW_UNUSED,
		VIEW_LIVE,
		VIEW_FROZEN,
		VIEW_HIDDEN
	} state;
	uint32_t frozen_depth;
	uintptr_t *frozen; /* the functions that were open when the session stopped */
};

#define VIEWS_MAX 8

/* The values of thread.mode. */
enum {
	MODE_CLOSED = 0,       /* the gate: the next hook must take the lock and look around */
	MODE_IDLE = 1 << 0,    /* only keep the shadow stack */
	MODE_PACKED = 1 << 1,  /* and append records */
	MODE_TIMED = 1 << 2,   /* and take back those of short calls */
	MODE_DIRECT = 1 << 3,  /* keep the stack, and emit direct events */
	MODE_GENERAL = 1 << 4, /* no fast path applies */
	MODE_NAMED = 1 << 5,   /* with any path: look the function up first */
	MODE_SHALLOW = 1 << 6, /* with any path: past a depth, only keep the stack */
};

enum encoding {
	ENCODING_PACKED = 1 << 0,
	ENCODING_DIRECT = 1 << 1,
	ENCODING_COUNTED = 1 << 2, /* calls are wanted, but can only be counted as dropped */
};

enum sharing {
	SHARING_NONE,
	SHARING_VFORK, /* a child runs on this thread's memory while the thread sleeps */
	SHARING_CLONE, /* a thread without TLS of its own runs beside it */
};

struct op;

struct thread {
	/* The hooks' fields. Only the owner writes them, when busy, but anyone closes the gate. */
	uint32_t mode;
	uint32_t deferred_count;
	uintptr_t busy;    /* the stack pointer of the hook in progress, or 0 */
	struct frame *top; /* others read it under the lock, behind a closed gate */
	struct frame *top_limit;
	struct range extent; /* where the stack pointer is expected */
	uint8_t *cursor;     /* others read it under the lock; the records before it are whole */
	uint8_t *cursor_limit, *exit_limit; /* for entries, and a little further for exits */
	uint64_t last_ticks;
	uintptr_t last_address;
	struct frame *kept; /* entries down from this frame can no longer be taken back */
	uint64_t min_ticks;

	/* The owner's alone. */
	struct op *deferred;
	bool defers_direct; /* a handler's direct events must wait in the queue too */
	bool draining;
	bool shields_calls; /* a signal handler may jump out of any hook */
	struct range signal_stack;
	uint32_t signal_base;         /* the depth below the frames on the signal stack */
	uint32_t depth_after_cleanup; /* for the exception in flight, or 0; see exceptions.c */
	enum sharing sharing;
	struct thread *guest;
	void *side_stack;
	void *(*start)(void *);
	void *argument;
	sigset_t start_mask;

	bool unwinding; /* anyone sets it: the thread exits, or may be cancelled */
	bool renamed;   /* anyone sets it */

	/* Written under the lock. */
	struct lock lock;
	struct spool_slot *slot; /* the thread's facts, and its batch */
	struct stack *stack;
	struct stack own_stack;
	uint32_t encodings;
	uint32_t dump_serial; /* of the last state dump that has its stack */
	uint32_t pauses;
	uint64_t next_batch;
	uint16_t previous_length;
	uint64_t direct_events, direct_checked; /* the owner counts without the lock */
	struct view views[VIEWS_MAX];
	bool gone;       /* nothing is left but its facts */
	void *extension; /* for a companion library; see extension.h */

	/* Written under the registry lock. */
	struct cds_list_head link, queue_link;
	struct thread *creator;
	uint32_t references; /* itself while it exists, and each thread that it created */
	uint32_t generation;
	pthread_t handle;
	bool ending; /* its destructors have begun */
};

/* Never NULL: a thread with no record yet, or one inside the library, has a closed stand-in. */
extern THREAD_LOCAL struct thread *self;
extern struct thread thread_unseen, thread_inert;

static inline struct thread_facts *thread_facts(const struct thread *thread)
{
	return &thread->slot->thread;
}

static inline uint32_t thread_depth(const struct thread *thread)
{
	return (uint32_t) (LOAD_ACQUIRE(thread->top) - thread->stack->frames);
}

static inline uintptr_t frame_function(const struct frame *frame)
{
	return LOAD(frame->function) & ~FRAME_UNWINDING;
}

static inline void gate_close(struct thread *thread)
{
	STORE(thread->mode, MODE_CLOSED);
}

/* NULL if there is no memory. Call these when shielded. */
struct thread *thread_create(void);
/* Frees all but the record and its facts. Call with its lock held. */
void thread_strip(struct thread *thread);
void thread_destroy(struct thread *thread);

/* Stores the innermost frames that the filters let through, outermost first. */
uint32_t thread_backtrace(const struct thread *thread, uint64_t frames[FACTS_FRAMES_MAX]);
struct stack_facts thread_stack_facts(const struct thread *thread);
