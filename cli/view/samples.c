/* SPDX-License-Identifier: MIT */
/* Counts samples by call path, and joins neighbours into stretches. */
#include "cli/view/samples.h"

#include "cli/util/sum.h"

#define NODE_BUDGET 200000
#define SLICE_BUDGET 200000

/* A frame that the thread's latest samples share. */
struct stretch {
	struct frame counts; /* its times are numbers of the thread's samples */
	int64_t start_ns;
};

struct track {
	struct tally_stack tally;
	GArray *stretches; /* outermost first */
	int64_t count, last_ns;
};

static void track_destroy(void *data)
{
	struct track *track = data;

	if (!track)
		return;
	tally_stack_deinit(&track->tally);
	g_array_unref(track->stretches);
	g_free(track);
}

void sample_log_init(struct sample_log *log, struct span_store *store, GHashTable *definitions,
		     int64_t since_ns)
{
	*log = (struct sample_log){
		.store = store,
		.since_ns = MAX(since_ns, 0),
		.tracks = g_ptr_array_new_with_free_func(track_destroy),
	};
	tally_init(&log->tally, definitions, NODE_BUDGET, SLICE_BUDGET);
}

void sample_log_deinit(struct sample_log *log)
{
	g_ptr_array_unref(log->tracks);
	tally_deinit(&log->tally);
}

static struct track *track_of(struct sample_log *log, const struct thread *thread)
{
	if (thread->id >= log->tracks->len)
		g_ptr_array_set_size(log->tracks, thread->id + 1);
	if (!log->tracks->pdata[thread->id]) {
		struct track *track = g_new(struct track, 1);

		*track = (struct track){
			.stretches = g_array_new(FALSE, FALSE, sizeof(struct stretch)),
			.last_ns = MAX(log->since_ns, thread->start_ns),
		};
		tally_stack_init(&track->tally, thread->id - 1);
		log->tracks->pdata[thread->id] = track;
	}
	return log->tracks->pdata[thread->id];
}

static struct stretch *stretch_at(const struct track *track, uint32_t depth)
{
	return &g_array_index(track->stretches, struct stretch, depth);
}

static void end_stretches(struct sample_log *log, struct track *track, uint32_t kept)
{
	for (uint32_t depth = track->stretches->len; depth-- > kept;) {
		const struct stretch *stretch = stretch_at(track, depth);
		const struct node *node =
			tally_leave(&track->tally, &stretch->counts, track->count, CALL_OPEN);
		const struct span span = {
			.start_ns = stretch->start_ns,
			.end_ns = track->last_ns,
			.value_ns = track->count - stretch->counts.start_ns,
			.key = node->id,
		};

		if (depth > 0)
			stretch_at(track, depth - 1)->counts.child_ns += span.value_ns;
		if (depth < TALLY_MAX_DEPTH)
			spans_add(log->store, spans_row(log->store, node->stack, (int32_t) depth),
				  &span);
	}
	g_array_set_size(track->stretches, MIN(kept, track->stretches->len));
}

/* The next sample has FUNCTION at DEPTH, and stands for the time from START_NS. */
static void put_frame(struct sample_log *log, struct track *track, uint32_t depth,
		      const struct function *function, int64_t start_ns)
{
	/* Inherited, as the tally must not count a call. */
	const struct stretch stretch = { { function, track->count, .inherited = true }, start_ns };

	if (depth < track->stretches->len && stretch_at(track, depth)->counts.function == function)
		return;
	end_stretches(log, track, depth);
	g_array_append_val(track->stretches, stretch);
	tally_enter(&log->tally, &track->tally, function);
}

void sample_log_add(struct sample_log *log, const struct thread *thread, const struct point *point)
{
	const struct sample_event *sample = &point->sample;
	struct track *track = track_of(log, thread);
	int64_t start_ns = sample_start_ns(point, track->last_ns);
	uint32_t depth = 0;

	if (start_ns > track->last_ns)
		end_stretches(log, track, 0);
	if (!sample->rooted)
		put_frame(log, track, depth++, sample->unknown_callers, start_ns);
	for (uint32_t i = 0; i < sample->stack->depth; i++)
		put_frame(log, track, depth++, sample->stack->functions[i], start_ns);
	end_stretches(log, track, depth);
	tally_add_to_slice(&log->tally, track->tally.frames[depth - 1], point->time_ns, 0, false);
	track->count++;
	track->last_ns = point->time_ns;
	log->count++;
	sum_add(&log->cpu_ns, sample->period_ns);
}

void sample_log_finish(struct sample_log *log)
{
	for (guint i = 0; i < log->tracks->len; i++)
		if (log->tracks->pdata[i])
			end_stretches(log, log->tracks->pdata[i], 0);
}
