/* SPDX-License-Identifier: MIT */
/* Chooses between calls and samples, and joins samples into stretches. */
#include "cli/write/sampled.h"

#include "cli/util/error.h"

/* The stretches that a thread's next sample may go on with. */
struct chain {
	struct thread *thread;
	GPtrArray *functions; /* outermost first */
	int64_t last_ns;
};

bool export_shows_samples(const struct export_options *options, const struct model *model,
			  bool has_calls)
{
	if (!model->sampled)
		return false;
	if (has_calls && !options->samples) {
		notice("this holds the calls; --samples exports the samples instead");
		return false;
	}
	notice("the figures are numbers of samples, and no times");
	return true;
}

static void chain_destroy(void *data)
{
	if (data)
		g_ptr_array_unref(((struct chain *) data)->functions);
	g_free(data);
}

bool stretches_init(struct stretches *stretches, const char *directory, GError **error)
{
	stretches->chains = g_ptr_array_new_with_free_func(chain_destroy);
	return sorter_init(&stretches->sorter, directory, error);
}

void stretches_deinit(struct stretches *stretches)
{
	g_clear_pointer(&stretches->chains, g_ptr_array_unref);
	sorter_deinit(&stretches->sorter);
}

static struct chain *chain_of(struct stretches *stretches, struct thread *thread)
{
	GPtrArray *chains = stretches->chains;

	if (thread->id >= chains->len)
		g_ptr_array_set_size(chains, thread->id + 1);
	if (!chains->pdata[thread->id]) {
		struct chain chain = { thread, g_ptr_array_new(), MAX(thread->start_ns, 0) };

		chains->pdata[thread->id] = g_memdup2(&chain, sizeof(chain));
	}
	return chains->pdata[thread->id];
}

static void cut_chain(struct stretches *stretches, struct chain *chain, guint kept)
{
	while (chain->functions->len > kept) {
		struct frame frame = { .function = g_ptr_array_steal_index(
					       chain->functions, chain->functions->len - 1) };

		sorter_ops.leave(&stretches->sorter.sink, chain->thread, &frame, chain->last_ns,
				 CALL_RETURNED);
	}
}

static void put_frame(struct stretches *stretches, struct chain *chain, guint depth,
		      struct frame frame)
{
	if (depth < chain->functions->len && chain->functions->pdata[depth] == frame.function)
		return;
	cut_chain(stretches, chain, depth);
	g_ptr_array_add(chain->functions, (void *) frame.function);
	sorter_ops.enter(&stretches->sorter.sink, chain->thread, &frame);
}

void stretches_add(struct stretches *stretches, struct thread *thread, const struct point *point)
{
	const struct sample_event *sample = &point->sample;
	struct chain *chain = chain_of(stretches, thread);
	struct frame frame = { .function = sample->unknown_callers,
			       .start_ns = sample_start_ns(point, chain->last_ns) };
	guint depth = 0;

	if (frame.start_ns > chain->last_ns)
		cut_chain(stretches, chain, 0);
	if (!sample->rooted)
		put_frame(stretches, chain, depth++, frame);
	for (uint32_t i = 0; i < sample->stack->depth; i++) {
		frame.function = sample->stack->functions[i];
		put_frame(stretches, chain, depth++, frame);
	}
	cut_chain(stretches, chain, depth);
	chain->last_ns = point->time_ns;
}

void stretches_finish(struct stretches *stretches)
{
	for (guint i = 0; i < stretches->chains->len; i++)
		if (stretches->chains->pdata[i])
			cut_chain(stretches, stretches->chains->pdata[i], 0);
}
