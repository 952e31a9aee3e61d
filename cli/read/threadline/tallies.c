/* SPDX-License-Identifier: MIT */
/* threadline:tallies has a thread's counts of muted calls since it began. They may be repeated. */
#include "cli/read/threadline/state.h"
#include "lib/format/tally.h"

bool on_tallies(struct threadline *self, const struct event *event,
		const struct tallies_fields *fields)
{
	struct traced_thread *traced = named_thread(self, event, fields->pid, fields->tid);
	uint32_t count = fields->pairs.count / 2;
	/* Those that come before its first stack in a late session are of earlier calls. */
	bool in_trace = traced->tallies_count || traced->owner->flags & PROCESS_FLIGHT;

	if (fields->first > TALLIES_MAX || count > TALLIES_MAX - fields->first)
		return true;
	if (!traced->tallies)
		traced->tallies = g_array_new(FALSE, TRUE, sizeof(uint64_t));
	g_array_set_size(traced->tallies, MAX(traced->tallies->len, fields->first + count));
	for (size_t i = 0; i < count; i++) {
		struct tally tally = { fields->pairs.at[2 * i], fields->pairs.at[2 * i + 1] };
		uint64_t *known = &g_array_index(traced->tallies, uint64_t, fields->first + i);

		if (!tally.function || tally.calls <= *known)
			continue;
		if (in_trace)
			model_count_muted(
				self->model, traced->thread,
				function_at(self, traced->thread->process, tally.function),
				tally.calls - *known, event->time_ns);
		*known = tally.calls;
	}
	return true;
}
