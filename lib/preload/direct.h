/* SPDX-License-Identifier: MIT */
/*
 * The direct encoding. Each session gets a balanced stream of its own, however late it started
 * and whenever it stopped. Only the owner calls these, when busy, and before it changes its stack.
 */
#pragma once

#include "lib/preload/op.h"
#include "lib/preload/thread.h"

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
void direct_forget(struct thread *thread);
