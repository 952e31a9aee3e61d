/* SPDX-License-Identifier: MIT */
/* The packed encoding: a thread's batch, from its first record to its tracepoint. */
#pragma once

#include "lib/preload/thread.h"

/* The owner calls these when busy, with room in the batch. Each changes thread->top itself. */
void packed_enter(struct thread *thread, uintptr_t function, uint64_t ticks);
void packed_exit(struct thread *thread, uint64_t ticks);
void packed_unwind(struct thread *thread, uint32_t from_depth, uint32_t depth, uint64_t ticks);
/* After stack_attach(). */
void packed_switched(struct thread *thread, uint64_t ticks);
/* After a hook was left half done. */
void packed_repair(struct thread *thread);

/* The owner calls these two with the lock held. */
/* Sends what is new of the batch, and begins the next, at TICKS at the latest. */
void packed_rotate(struct thread *thread, uint64_t ticks);
/* No session wants the batch any more. */
void packed_abandon(struct thread *thread);

/* Anyone may call these, with the lock held. */
bool packed_has_unsent(const struct thread *thread);
/* Closes the gate and sends all that is new, calls still too short for the filter included. */
void packed_flush(struct thread *thread);
/* Sends without those calls. The gate must be closed and, under a duration filter, seen to be. */
void packed_flush_settled(struct thread *thread);

#define ANY_THREAD 0
/* Flushes the threads that have this tid. Call it with no thread's lock held. */
void packed_flush_threads(int32_t tid);

/* For the duration filter, which writes every entry and takes back those of short calls. */

static inline void packed_remember(const struct thread *thread, struct frame *frame, uint64_t ticks)
{
	frame->start = ticks;
	frame->undo_ticks = thread->last_ticks;
	frame->undo_address = thread->last_address;
	frame->undo_cursor = thread->cursor;
}

/* A short call's own calls were shorter still, so its entry is the last record. */
static inline bool packed_is_short(const struct thread *thread, const struct frame *frame,
				   uint64_t ticks)
{
	return frame > thread->kept &&
	       (int64_t) (ticks - frame->start) < (int64_t) thread->min_ticks;
}

static inline void packed_take_back(struct thread *thread, const struct frame *frame)
{
	thread->last_ticks = frame->undo_ticks;
	thread->last_address = frame->undo_address;
	STORE_RELEASE(thread->cursor, frame->undo_cursor);
	signal_fence();
	memset(frame->undo_cursor, 0, 2);
}
