/* SPDX-License-Identifier: MIT */
/* Keeps the demand that the threads act on, and decides when a state dump is due. */
#include "lib/preload/session/sessions.h"

#include "lib/preload/base/sync.h"
#include "lib/preload/session/dump.h"
#include "lib/preload/session/flusher.h"
#include "lib/preload/session/late-filters.h"
#include "lib/preload/state/shield.h"

static bool following;
static struct lock review_lock = { .rank = RANK_REVIEW }; /* serialises dumps too */
static struct demand current;

uint32_t sessions_encodings(void)
{
	return output_is_closed() ? 0 : LOAD(current.encodings);
}

bool sessions_any(void)
{
	return LOAD(current.events) > 0;
}

static void review(void *data)
{
	enum occasion occasion = *(enum occasion *) data;

	lock_acquire(&review_lock);

	struct demand before = current, now = output_demand();
	bool dump = occasion == DEMAND_CHANGED ? now.events > before.events : now.events > 0;

	if (dump || now.events != before.events)
		debug_log("sessions want %u events and encodings %#x%s", now.events, now.encodings,
			  dump ? "; dumping the state" : "");
	STORE(current.events, now.events);
	if (now.encodings && !before.encodings && !output_is_spooled())
		late_filters_take();
	/* A session must know the process, its modules and its threads before their calls. */
	if (dump) {
		dump_facts(occasion == PROCESS_STARTED);
		tracer_admit_sessions();
	}
	STORE(current.encodings, now.encodings);
	if (!now.encodings)
		late_filters_drop();
	if (dump)
		dump_stacks();
	else if (now.events != before.events)
		dump_close_gates();
	flusher_set_wanted(now.events > 0);
	lock_release(&review_lock);
	if (now.events > 0 && !output_is_spooled())
		flusher_start();
}

void sessions_review(enum occasion occasion)
{
	if (LOAD_ACQUIRE(following))
		shielded_in_place(review, &occasion);
}

void sessions_start(void)
{
	STORE_RELEASE(following, true);
	sessions_review(PROCESS_STARTED);
}

void sessions_keep_packed_only(void)
{
	STORE(following, false);
	STORE(current.encodings, current.encodings == ENCODING_DIRECT
					 ? ENCODING_COUNTED
					 : current.encodings & ~ENCODING_DIRECT);
}

void sessions_suspend(void)
{
	STORE(following, false);
	lock_reset(&review_lock);
	current = (struct demand){ 0, 0 };
}
