/* SPDX-License-Identifier: MIT */
/*
 * The direct encoding. Each session gets a balanced stream of its own, however late it started
 * and whenever it stopped. Only the owner calls these, when busy, and before it changes its stack.
 */
#pragma once

#include "lib/preload/op.h"
#include "lib/preload/thread.h"

/* Makes the checkpoints cost about 2% of the direct events' time. */
#define DIRECT_CHECKPOINT_EVENTS 512
/* More than a tracepoint needs. With less left, direct events go out on the side stack. */
#define DIRECT_HEADROOM (16 << 10)

/*
 * A checkpoint is a threadline:stack event, by which a reader proves that it lost nothing, or
 * finds its place again. That of a deep stack is long, so it comes as seldom as it is long.
 */
static inline bool direct_checkpoint_due(const struct thread *thread, uint64_t events)
{
	uint64_t since = thread->direct_events - thread->direct_checked;

	return since >= events && thread->encodings == ENCODING_DIRECT &&
	       since >= thread_depth(thread) / 8;
}

/* LTTng survives neither a jump out of a tracepoint nor a stack that ends inside one. */
static inline bool direct_needs_shield(const struct thread *thread, uintptr_t sp)
{
	return thread->shields_calls || sp - thread->extent.low < DIRECT_HEADROOM;
}

/* For the fast path, which leaves cancellation on: pthread_cancel() waits for it to finish. */
static inline bool direct_is_plain(const struct thread *thread, uintptr_t sp)
{
	return !direct_needs_shield(thread, sp) &&
	       !direct_checkpoint_due(thread, DIRECT_CHECKPOINT_EVENTS);
}

void direct_emit_plainly(struct thread *thread, enum op_kind kind, uintptr_t function,
			 uintptr_t call_site);

void direct_emit(struct thread *thread, enum op_kind kind, uintptr_t function, uintptr_t call_site);
/* The same from a handler that interrupted a hook. False if the event has to wait. */
bool direct_emit_nested(struct thread *thread, const struct op *op);

/* The rest must be shielded. */

/* Notices sessions that have stopped, and a new name. */
void direct_review(struct thread *thread);
/* Closes the thread's frames in every session, without ending the calls. */
void direct_hide(struct thread *thread);
/* Opens the frames of its present stack in those sessions again. */
void direct_show(struct thread *thread, enum restack_reason reason);
/* On the owner's behalf, with its lock held, before its coroutine is taken from it. */
void direct_displace(struct thread *thread);
/* For another thread, behind its closed gate: waits until it is out of its tracepoint. */
void direct_await(const struct thread *thread, uint64_t deadline_ns);
void direct_forget(struct thread *thread);
