/* SPDX-License-Identifier: MIT */
/* A tally only grows, and readers keep the largest, so a repeat does no harm. */
#include "cli/collector/tallies.h"

#include "cli/collector/facts.h"
#include "cli/collector/outlet.h"

/* Without the sequence lock, which a kill may have left taken, and busy threads often take. */
static struct task *owner_of(const struct member *member, const struct spool_slot *slot)
{
	struct task *task =
		g_hash_table_lookup(member->tasks, GINT_TO_POINTER(SHARED_LOAD(slot->tid)));

	return task && task->start_time == SHARED_LOAD(slot->start_time) ? task : NULL;
}

void tallies_look(struct member *member)
{
	uint32_t used = member->light ? SHARED_LOAD(member->queue.header->tallies_used) : 0;

	member->tallies_used = MIN(used, TALLIES_MAX);
}

static struct tally copy[TALLIES_MAX];

/* Returns the sum of the counts; 0 if the slot is no longer the task's. */
static uint64_t copy_tallies(const struct member *member, struct spool_slot *slot,
			     const struct task *task)
{
	uint64_t sum = 0;

	for (uint32_t i = 0; task && i < member->tallies_used; i++) {
		sum += copy[i].calls = SHARED_LOAD(spool_tallies(slot)[i].calls);
		copy[i].function = SHARED_LOAD(spool_tallies(slot)[i].function);
	}
	return owner_of(member, slot) == task ? sum : 0;
}

/* Emits the copy, or else adds it to FACTS. */
static void put_copy(const struct member *member, const struct task *task, uint64_t now_ns,
		     GPtrArray *facts)
{
	uint32_t used = member->tallies_used;

	for (uint32_t first = 0; first < used; first += TALLIES_PER_EVENT) {
		struct tallies_fields fields = {
			.time = now_ns,
			.pid = task->pid,
			.tid = task->tid,
			.first = first,
			.pairs = { &copy[first].function, 2 * MIN(used - first, TALLIES_PER_EVENT) }
		};

		if (facts)
			g_ptr_array_add(facts, fact_create(EVENT_tallies, &fields));
		else
			outlet_emit(EVENT_tallies, &fields);
	}
}

void tallies_take_slot(const struct member *member, struct spool_slot *slot, uint64_t now_ns)
{
	struct task *task = owner_of(member, slot);
	uint64_t sum = copy_tallies(member, slot, task);

	if (sum == 0 || sum == task->tallied)
		return;
	task->tallied = sum;
	put_copy(member, task, now_ns, NULL);
}

void tallies_take(const struct member *member, uint64_t now_ns)
{
	struct spool_slot *slot;

	for (uint32_t i = 0; member->light && (slot = member_slot(member, i)); i++)
		tallies_take_slot(member, slot, now_ns);
}

void tallies_describe(const struct member *member, uint64_t now_ns, GPtrArray *facts)
{
	struct spool_slot *slot;

	for (uint32_t i = 0; member->light && member->flight && (slot = member_slot(member, i));
	     i++) {
		const struct task *task = owner_of(member, slot);

		if (copy_tallies(member, slot, task) > 0)
			put_copy(member, task, now_ns, facts);
	}
}
