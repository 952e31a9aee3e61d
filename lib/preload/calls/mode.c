/* SPDX-License-Identifier: MIT */
/* The only place that opens a thread's gate, and so picks the path that its hooks take. */
#include "lib/preload/calls/mode.h"

#include "lib/preload/base/clock.h"
#include "lib/preload/session/sessions.h"
#include "lib/preload/state/process.h"

static uint32_t pick_path(const struct thread *thread)
{
	if (!process_has_started() || LOAD(thread->shadow.unwinding) || thread->sharing)
		return MODE_GENERAL;
	if (config.light && config.has_only)
		return MODE_GENERAL;
	/* With no session too, so that every frame is weighed and has its count of nested calls. */
	if (config.light)
		return thread->gate.encodings == ENCODING_PACKED && clock_has_counter ? MODE_WEIGHED
										      : MODE_LIGHT;
	if (!thread->gate.encodings)
		return MODE_IDLE;
	if (thread->gate.encodings == ENCODING_DIRECT)
		return MODE_DIRECT;
	if (thread->gate.encodings != ENCODING_PACKED || !clock_has_counter)
		return MODE_GENERAL;
	return thread->packer.min_ticks ? MODE_TIMED : MODE_PACKED;
}

static uint32_t pick_mode(const struct thread *thread)
{
	return pick_path(thread) | (config.pattern_count || config.has_args ? MODE_NAMED : 0) |
	       (thread->shadow.max_depth != UINT32_MAX && thread->gate.encodings ? MODE_SHALLOW
										 : 0);
}

static void follow_direct(struct thread *thread)
{
	direct_review(&thread->direct);
	/* No checkpoint while calls are deferred: their events may be out, but are not counted yet.
	 */
	if (direct_checkpoint_due(&thread->direct, 1) && !LOAD(thread->deferred.count) &&
	    !thread->deferred.draining) {
		thread_announce_stack(thread);
		STORE(thread->direct.checked, thread->direct.events);
	}
}

void mode_renew(struct thread *thread, uint64_t ticks)
{
	ASSERT(LOAD(thread->gate.busy));
	lock_acquire(&thread->lock);
	thread_dump_if_due(thread);
	thread->gate.encodings = sessions_encodings();
	thread->shadow.max_depth = LOAD(config.max_depth);
	if (!thread->gate.encodings)
		thread->gate.pauses++;
	if (thread->gate.encodings & ENCODING_PACKED)
		packed_make_room(&thread->packer, ticks);
	else
		packed_abandon(&thread->packer);
	follow_direct(thread);
	STORE(thread->gate.mode, pick_mode(thread));
	lock_release(&thread->lock);
}
