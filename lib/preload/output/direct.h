/* SPDX-License-Identifier: MIT */
/*
 * The direct encoding, which is part of the tracer's interface since only LTTng can write it. Each
 * session gets a balanced stream of its own, however late it started and whenever it stopped.
 * Only the thread itself calls these, inside a hook or the shield, before it changes its stack.
 */
#pragma once

#include "lib/preload/state/facts.h"
#include "lib/preload/state/gate.h"
#include "lib/preload/state/op.h"

/* Makes the checkpoints cost about 2% of the direct events' time. */
#define DIRECT_CHECKPOINT_EVENTS 512
/* More than a tracepoint needs. With less left, direct events go out on the side stack. */
#define DIRECT_HEADROOM (16 << 10)
#define VIEWS_MAX 8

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

struct direct {
	const struct gate *gate;
	const struct shadow *shadow;
	const struct thread_facts *facts;
	uint64_t events, checked; /* entries and exits so far, and at the last checkpoint */
	bool in_tracepoint;       /* others read it; see direct_await() */
	bool shields_calls;       /* a signal handler may longjmp out of any hook */
	bool defers;              /* a handler's events must wait in the deferred queue too */
	bool renamed;             /* anyone sets it */
	struct view views[VIEWS_MAX];
};

/*
 * A checkpoint is a threadline:stack event, by which a reader proves that it lost nothing, or
 * finds its place again. That of a deep stack is long, so it comes as seldom as it is long.
 */
static inline bool direct_checkpoint_due(const struct direct *direct, uint64_t events)
{
	uint64_t since = direct->events - direct->checked;

	return since >= events && direct->gate->encodings == ENCODING_DIRECT &&
	       since >= shadow_depth(direct->shadow) / 8;
}

/* LTTng survives neither a jump out of a tracepoint nor a stack that ends inside one. */
static inline bool direct_needs_shield(const struct direct *direct, uintptr_t sp)
{
	return direct->shields_calls || sp - direct->shadow->extent.low < DIRECT_HEADROOM;
}

/* For the fast path, which leaves cancellation on: pthread_cancel() waits for it to finish. */
static inline bool direct_is_plain(const struct direct *direct, uintptr_t sp)
{
	return !direct_needs_shield(direct, sp) &&
	       !direct_checkpoint_due(direct, DIRECT_CHECKPOINT_EVENTS);
}

void direct_emit_plainly(struct direct *direct, enum op_kind kind, uintptr_t function,
			 uintptr_t call_site);
void direct_emit(struct direct *direct, enum op_kind kind, uintptr_t function, uintptr_t call_site);
/* Before the entry or exit that they belong to. They lie in whole words, padded with zeros. */
void direct_emit_values(struct direct *direct, enum op_kind kind, uintptr_t function,
			struct captured_list values);
/* As direct_emit(), from a handler that interrupted a hook. False if the event has to wait. */
bool direct_emit_nested(struct direct *direct, const struct op *op);

/* The rest must be shielded. */

/* Notices sessions that have stopped, and a new name. */
void direct_review(struct direct *direct);
/* Closes the thread's frames in every session, without ending the calls. */
void direct_hide(struct direct *direct);
/* Opens the frames of its present stack in those sessions again. */
void direct_show(struct direct *direct, enum restack_reason reason);
/* For another thread, with this one's lock held, which is about to take its coroutine. */
void direct_displace(struct direct *direct);
/* For another thread, which has closed this one's gate: waits until it is out of its tracepoint. */
void direct_await(const struct direct *direct, uint64_t deadline_ns);
void direct_forget(struct direct *direct);
