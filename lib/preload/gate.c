/* SPDX-License-Identifier: MIT */
/* The only place that opens a thread's gate, and so picks the path that its hooks take. */
#include "lib/preload/gate.h"

#include "lib/preload/clock.h"
#include "lib/preload/direct.h"
#include "lib/preload/dump.h"
#include "lib/preload/packed.h"
#include "lib/preload/process.h"
#include "lib/preload/sessions.h"
#include "lib/preload/stack.h"

static uint32_t pick_path(const struct thread *thread)
{
	if (!process_has_started() || LOAD(thread->unwinding) || thread->sharing)
		return MODE_GENERAL;
	if (!thread->encodings)
		return MODE_IDLE;
	if (thread->encodings == ENCODING_DIRECT)
		return MODE_DIRECT;
	if (thread->encodings != ENCODING_PACKED || !clock_has_counter)
		return MODE_GENERAL;
	return config.min_duration_ns ? MODE_TIMED : MODE_PACKED;
}

static uint32_t pick_mode(const struct thread *thread)
{
	return pick_path(thread) | (config.pattern_count ? MODE_NAMED : 0) |
	       (config.max_depth_text && thread->encodings ? MODE_SHALLOW : 0);
}

static void follow_packed(struct thread *thread, uint64_t ticks)
{
	const struct spool_slot *slot = thread->slot;

	if (!(thread->encodings & ENCODING_PACKED)) {
		if (slot->batch_open)
			packed_abandon(thread);
	} else if (!slot->batch_open || slot->batch_sent ||
		   thread->cursor >= thread->cursor_limit) {
		packed_rotate(thread, ticks ? ticks : clock_ticks());
	}
}

static void follow_direct(struct thread *thread)
{
	direct_review(thread);
	/* Calls in the queue may be in the trace already, and not yet in the count. */
	if (direct_checkpoint_due(thread, 1) && !LOAD(thread->deferred_count) &&
	    !thread->draining) {
		dump_stack(thread);
		STORE(thread->direct_checked, thread->direct_events);
	}
}

void gate_pass(struct thread *thread, uint64_t ticks)
{
	lock_acquire(&thread->lock);
	dump_thread_if_due(thread);
	thread->encodings = sessions_encodings();
	if (!thread->encodings)
		thread->pauses++;
	follow_packed(thread, ticks);
	follow_direct(thread);
	STORE(thread->mode, pick_mode(thread));
	lock_release(&thread->lock);
}
