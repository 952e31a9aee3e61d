/* SPDX-License-Identifier: MIT */
/* A tally only grows, and readers keep the largest, so a repeat does no harm. */
#include "cli/collector/tallies.h"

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

void tallies_take_slot(const struct member *member, struct spool_slot *slot, uint64_t now_ns)
{
	static struct tally copy[TALLIES_MAX];
	uint32_t used = member->tallies_used;
	struct task *task = owner_of(member, slot);
	uint64_t sum = 0;

	for (uint32_t i = 0; task && i < used; i++) {
		sum += copy[i].calls = SHARED_LOAD(spool_tallies(slot)[i].calls);
		copy[i].function = SHARED_LOAD(spool_tallies(slot)[i].function);
	}
	if (!task || sum == task->tallied || owner_of(member, slot) != task)
		return;
	task->tallied = sum;
	for (uint32_t first = 0; first < used; first += TALLIES_PER_EVENT)
		outlet_emit(EVENT_tallies,
			    &(struct tallies_fields){
				    .time = now_ns,
				    .pid = task->pid,
				    .tid = task->tid,
				    .first = first,
				    .pairs = { &copy[first].function,
					       2 * MIN(used - first, TALLIES_PER_EVENT) } });
}

void tallies_take(const struct member *member, uint64_t now_ns)
{
	struct spool_slot *slot;

	for (uint32_t i = 0; member->light && (slot = member_slot(member, i)); i++)
		tallies_take_slot(member, slot, now_ns);
}
