/* SPDX-License-Identifier: MIT */
/* Sends each event one of the two ways. */
#include "lib/preload/output/output.h"

#include "lib/preload/base/clock.h"
#include "lib/preload/base/config.h"
#include "lib/preload/base/pool.h"
#include "lib/preload/output/spool/spool.h"
#include "lib/preload/state/process.h"
#include "lib/preload/state/shield.h"

static bool spooled;
static uint32_t tallies_used;
/*
 * LTTng drops events, even in a blocking channel, when a ring wraps round to a sub-buffer in which
 * a pre-empted thread is still writing. Under this lock, no other thread of the process can lap it.
 */
static struct lock tracer_lock = { .rank = RANK_OUTPUT };

void output_init(bool may_spool)
{
	spooled = may_spool && config.spool && spool_join(config.spool);
}

bool output_is_spooled(void)
{
	return spooled;
}

bool output_is_closed(void)
{
	return spooled && !spool_is_open();
}

struct demand output_demand(void)
{
	struct demand demand = tracer_demand();

	/* Beside direct events too: only batches are whole after any death. */
	if (spooled) {
		demand.events++;
		demand.encodings |= ENCODING_PACKED;
	}
	return demand;
}

bool output_wants(enum event_id id)
{
	return process_has_started() && (spooled ? spool_is_open() : tracer_wants(id));
}

static void emit_in_process(enum event_id id, void *fields)
{
	lock_acquire(&tracer_lock);
	*(uint64_t *) fields = clock_ns();
	tracer_emit(id, fields);
	lock_release(&tracer_lock);
}

bool output_emit(enum event_id id, void *fields)
{
	ASSERT(shield_owner());
	if (!output_wants(id))
		return false;
	if (!spooled) {
		emit_in_process(id, fields);
		return true;
	}

	bool queued = spool_emit(id, fields);

	/* A flight recording is one trace already. */
	if (event_is_repeated(id) && !config.flight && tracer_demand().encodings & ENCODING_DIRECT)
		emit_in_process(id, fields);
	return queued;
}

static size_t private_slot_size(void)
{
	return config.light ? SPOOL_LIGHT_SLOT_SIZE : sizeof(struct spool_slot) + config.batch_size;
}

struct spool_slot *output_acquire_slot(void)
{
	struct spool_slot *slot = spooled ? spool_acquire_slot() : NULL;

	if (!slot && (slot = pool_alloc(private_slot_size())))
		*slot = (struct spool_slot){ 0 };
	return slot;
}

bool output_claim_tally(uint32_t *number)
{
	*number = LOAD(tallies_used) < TALLIES_MAX ? FETCH_ADD(tallies_used, 1) : TALLIES_MAX;
	if (spooled)
		spool_note_tallies(output_tallies_used());
	return *number < TALLIES_MAX;
}

uint32_t output_tallies_used(void)
{
	return (uint32_t) min_size(LOAD(tallies_used), TALLIES_MAX);
}

void output_release_slot(struct spool_slot *slot)
{
	/* Those of the slot's next thread begin at 0. */
	if (slot && config.light)
		memset(spool_tallies(slot), 0, output_tallies_used() * sizeof(struct tally));
	if (slot && !(spooled && spool_release_slot(slot)))
		pool_free(slot, private_slot_size());
}

void output_lock_for_fork(void)
{
	lock_acquire(&spool_lock);
}

void output_unlock_in_parent(void)
{
	lock_release(&spool_lock);
}

void output_become_child(struct spool_slot *in_use, bool new_namespace)
{
	lock_reset(&tracer_lock);
	lock_reset(&spool_lock);
	if (!spooled)
		return;
	spool_rejoin(in_use, new_namespace);
	spool_note_tallies(output_tallies_used());
}
