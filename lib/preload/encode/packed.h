/* SPDX-License-Identifier: MIT */
/* The packed encoding: a thread's batch, from its first record to its event. */
#pragma once

#include "lib/format/spool.h"
#include "lib/preload/state/facts.h"
#include "lib/preload/state/gate.h"
#include "lib/preload/state/shadow.h"

struct packer {
	/* Only the thread writes these, inside a hook or the shield. */
	uint8_t *cursor; /* others read it under the thread's lock; the records before it are whole
			  */
	uint8_t *cursor_limit, *exit_limit; /* for entries, and a little further for exits */
	uint64_t last_ticks;
	uintptr_t last_address;
	uint64_t calls;        /* entries in all its batches; a hook that is left may miss one */
	uint64_t stale_ticks;  /* from then on, the batch is not to be added to */
	uint64_t min_ticks;    /* the duration filter of this batch, or 0 */
	struct tally *tallies; /* under --light; others read them */
	uint16_t flags; /* of the batch; they change before `cursor`, and are read after it */

	/* Written under the thread's lock. The slot has copies, for the collector to read. */
	bool open;
	uint32_t sent; /* bytes of the batch's records that have gone out */
	uint64_t next_batch, earlier_calls;
	struct batch_header header;
	struct spool_slot *slot;
	uint64_t tallied; /* the sum of the tallies, when they last went out */

	struct gate *gate;
	struct shadow *shadow;
	const struct thread_facts *facts;
};

/* Whether an entry, or else an exit, at the time TICKS may be added to the batch. */
static inline bool packed_has_room(const struct packer *packer, bool is_exit, uint64_t ticks)
{
	return packer->cursor < (is_exit ? packer->exit_limit : packer->cursor_limit) &&
	       ticks < packer->stale_ticks;
}

/* These three must be shielded. The first takes a slot, and is false if there is none. */
bool packed_init(struct packer *packer);
/* The facts now have the thread's ids: the collector may look at the slot. */
void packed_name_slot(struct packer *packer);
void packed_deinit(struct packer *packer);

/* The thread calls these inside a hook, with room in its batch. Each moves shadow->top itself. */
void packed_enter(struct packer *packer, uintptr_t function, uint64_t ticks,
		  struct captured_list args);
void packed_exit(struct packer *packer, uint64_t ticks, struct captured_list result);
void packed_unwind(struct packer *packer, uint32_t from_depth, uint32_t depth, uint64_t ticks);
/* After shadow_attach(). */
void packed_switched(struct packer *packer, uint64_t ticks);
/* After a handler has jumped out of a hook: makes the records agree with the shadow stack again. */
void packed_resync(struct packer *packer);

/* The thread calls these two with its lock held. */
/* Opens a new batch, at TICKS at the latest, unless the present one is open, unsent and has room.
 */
void packed_make_room(struct packer *packer, uint64_t ticks);
/* No session wants the batch any more. */
void packed_abandon(struct packer *packer);

/* Anyone may call these, with the thread's lock held. */
/* Whether the batch began before the time NS, and has records that were not sent. */
bool packed_is_overdue(const struct packer *packer, uint64_t ns);
/* Closes the gate and sends all that is new, calls still too short for the filter included. */
void packed_flush(struct packer *packer);
/* Sends without those calls. The gate must be closed and, under a duration filter, seen to be. */
void packed_flush_settled(struct packer *packer);

/* The sum of the tallies. The thread itself needs no lock for it. */
uint64_t packed_muted_calls(const struct packer *packer);
/* Sends the counts of muted calls, if they have changed or else ANYWAY. The flushes do so too. */
void packed_send_tallies(struct packer *packer, bool anyway);

/* For the duration filter, which writes every entry and takes back those of short calls. */

static inline void packed_remember(const struct packer *packer, struct frame *frame, uint64_t ticks)
{
	frame->start = ticks;
	frame->undo_ticks = packer->last_ticks;
	frame->undo_address = packer->last_address;
	frame->undo_cursor = packer->cursor;
}

/* If so, all that the call has called was shorter still, and its entry is the last record. */
static inline bool packed_is_short(const struct packer *packer, const struct shadow *shadow,
				   const struct frame *frame, uint64_t ticks)
{
	return frame > shadow->kept &&
	       (int64_t) (ticks - frame->start) < (int64_t) packer->min_ticks;
}

static inline void packed_take_back(struct packer *packer, const struct frame *frame)
{
	STORE(packer->calls, packer->calls - 1);
	packer->last_ticks = frame->undo_ticks;
	packer->last_address = frame->undo_address;
	STORE_RELEASE(packer->cursor, frame->undo_cursor);
	signal_fence();
	memset(frame->undo_cursor, 0, 2);
}
