/* SPDX-License-Identifier: MIT */
/* Counts samples into a profile's rows. */
#include "cli/analysis/profile-rows.h"
#include "cli/util/sum.h"

#include <string.h>

static struct profile_row *row_of(struct call_profile *profile, const struct thread *thread,
				  const struct function *function)
{
	return profile_row_of(profile, thread, profile_representative(profile, function));
}

/* What the innermost traced call had called, untraced; or that call's own function. */
static const struct function *untraced_callee(struct call_profile *profile,
					      const struct sample_event *sample,
					      const struct function *traced)
{
	const struct call_path *stack = sample->stack;

	for (uint32_t i = stack->depth - 1; i > 0 && !sample->overhead; i--) {
		if (profile_representative(profile, stack->functions[i]) == traced)
			break;
		if (profile_representative(profile, stack->functions[i - 1]) == traced)
			return stack->functions[i];
	}
	return stack->functions[stack->depth - 1];
}

static void count_in_call(struct call_profile *profile, const struct thread *thread,
			  const struct sample_event *sample)
{
	const struct call_stack *calls = thread->stack;
	struct profile_row *row = row_of(profile, thread, calls->frames[calls->depth - 1].function);
	void *callee = (void *) profile_representative(
		profile, untraced_callee(profile, sample, row->function));

	if (!row->self_parts)
		row->self_parts = g_hash_table_new(NULL, NULL);

	size_t count = GPOINTER_TO_SIZE(g_hash_table_lookup(row->self_parts, callee));

	g_hash_table_insert(row->self_parts, callee, GSIZE_TO_POINTER(count + 1));
}

void profile_take_sample(struct sink *sink, struct thread *thread, const struct point *point)
{
	struct call_profile *profile = sink_owner(sink, struct call_profile, sink);
	const struct sample_event *sample = &point->sample;
	uint64_t number = ++profile->samples.count;

	profile->samples.unrooted += !sample->rooted;
	profile->samples.overhead += sample->overhead;
	profile->samples.in_kernel += sample->in_kernel;
	sum_add(&profile->samples.cpu_ns, sample->period_ns);
	for (uint32_t i = 0; i < sample->stack->depth; i++) {
		struct profile_row *row = row_of(profile, thread, sample->stack->functions[i]);

		row->samples += row->latest_sample != number;
		row->self_samples += i + 1 == sample->stack->depth;
		row->latest_sample = number;
	}
	if (thread->stack->depth > 0)
		count_in_call(profile, thread, sample);
}

static int compare_parts(const void *left, const void *right)
{
	const struct self_part *a = left, *b = right;

	if (a->samples != b->samples)
		return a->samples < b->samples ? 1 : -1;
	return strcmp(a->function->name, b->function->name);
}

GArray *profile_self_parts(const struct profile_row *row)
{
	GArray *parts = g_array_new(FALSE, FALSE, sizeof(struct self_part));
	GHashTableIter iterator;
	void *function, *count;

	if (!row || !row->self_parts)
		return parts;
	g_hash_table_iter_init(&iterator, row->self_parts);
	while (g_hash_table_iter_next(&iterator, &function, &count))
		g_array_append_vals(parts,
				    (&(struct self_part){ function, GPOINTER_TO_SIZE(count) }), 1);
	g_array_sort(parts, compare_parts);
	return parts;
}
