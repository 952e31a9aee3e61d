/* SPDX-License-Identifier: MIT */
/*
 * A worker follows a batch as play() in packed.c will, but knows only which functions are open, and
 * a time that the thread is not past. A run takes no record before that time, so none needs
 * correcting.
 */
#include "cli/read/threadline/foresight.h"

#include "cli/model/share.h"

struct found_run {
	const uint8_t *first;
	struct batch_cursor after;
	int64_t now_ns, child_ns;
	uint64_t calls;
	uint32_t depth; /* so many of the foresight's `frames` are its own */
};

struct seer {
	const struct share_ops *ops;
	void *share;
	GPtrArray *open; /* the share's account for each frame of the thread */
	struct batch_reader records;
	struct call_run run;
	struct function_cache functions;
};

void foresight_init(struct foresight *foresight)
{
	foresight->words = g_array_new(FALSE, FALSE, sizeof(uint64_t));
	foresight->runs = g_array_new(FALSE, FALSE, sizeof(struct found_run));
	foresight->frames = g_array_new(FALSE, FALSE, sizeof(struct run_frame));
}

void foresight_deinit(struct foresight *foresight)
{
	g_array_unref(foresight->words);
	g_array_unref(foresight->runs);
	g_array_unref(foresight->frames);
}

struct seer *seer_create(struct model *model)
{
	struct seer *seer = g_new0(struct seer, 1);

	seer->ops = model->sink->ops->shares;
	seer->share = seer->ops->create(model->sink);
	seer->open = g_ptr_array_new();
	seer->run.records = &seer->records;
	seer->run.functions = &seer->functions;
	seer->run.model = model;
	seer->run.read_only = true;
	return seer;
}

void seer_rest(struct seer *seer)
{
	seer->ops->rest(seer->share);
}

void seer_finish(struct seer *seer)
{
	g_ptr_array_unref(seer->open);
	seer->ops->finish(seer->share);
	g_free(seer);
}

static bool open_frame(struct seer *seer)
{
	const struct function *function = run_function_at(&seer->run, seer->records.address);
	void *account = function ? seer->ops->begin(seer->share, function) : NULL;

	if (account)
		g_ptr_array_add(seer->open, account);
	return account;
}

static void drop_frames(struct seer *seer, guint depth)
{
	while (seer->open->len > depth)
		seer->ops->drop(g_ptr_array_steal_index(seer->open, seer->open->len - 1));
}

/* False unless the batch begins by naming each frame of the thread's own stack. */
static bool follow_stack(struct seer *seer)
{
	struct batch_reader *records = &seer->records;

	if (batch_next(records) != BATCH_STACK || records->stack != 0 ||
	    records->outer != records->depth)
		return false;
	while (records->frames_left)
		if (batch_next(records) != BATCH_FRAME || !open_frame(seer))
			return false;
	return true;
}

static bool follow_record(struct seer *seer)
{
	enum batch_item_kind kind = batch_next(&seer->records);
	guint depth = seer->open->len;

	if (kind == BATCH_ENTER)
		return open_frame(seer);
	if (kind == BATCH_EXIT)
		depth -= depth > 0;
	else if (kind == BATCH_UNWIND)
		depth = MIN(depth, seer->records.depth);
	else
		return false;
	drop_frames(seer, depth);
	return true;
}

static void find_run(struct foresight *foresight, struct seer *seer)
{
	const struct batch_reader *records = &seer->records;
	struct call_run *run = &seer->run;
	const uint8_t *first = records->next;

	run->frames[0].child_ns = 0;
	seer->ops->run(seer->share, run);
	if (records->next == first)
		return;

	struct found_run found = { .first = first,
				   .after = { records->next, records->ticks, records->address },
				   .now_ns = run->now_ns,
				   .child_ns = run->frames[0].child_ns,
				   .calls = run->calls,
				   .depth = run->depth };

	g_array_append_val(foresight->runs, found);
	g_array_append_vals(foresight->frames, &run->frames[1], run->depth);
	for (uint32_t i = 1; i <= run->depth; i++)
		g_ptr_array_add(seer->open, run->frames[i].account);
}

void foresight_find(struct foresight *foresight, struct seer *seer)
{
	struct batch_reader *records = &seer->records;
	struct call_run *run = &seer->run;

	foresight->runs_taken = foresight->frames_taken = 0;
	g_array_set_size(foresight->runs, 0);
	g_array_set_size(foresight->frames, 0);
	if (batch_reader_init(records, (const uint64_t *) foresight->words->data,
			      foresight->words->len) ||
	    !seer->ops->take_thread(seer->share, foresight->thread))
		return;
	run->thread = foresight->thread;
	run->begin_ns = trace_time(foresight->trace, records->header.begin.ns);
	run->limit_ns = trace_time(foresight->trace, foresight->latest);
	run->now_ns = foresight->floor_ns;
	for (bool going = follow_stack(seer); going; going = follow_record(seer)) {
		int64_t time_ns =
			trace_time(foresight->trace, MIN(batch_time(records), foresight->latest));

		run->now_ns = MAX(run->now_ns, time_ns);
		find_run(foresight, seer);
	}
	drop_frames(seer, 0);
}

bool foresight_take(struct foresight *foresight, struct model *model, struct batch_reader *records,
		    uint64_t *calls)
{
	if (foresight->runs_taken == foresight->runs->len)
		return false;

	const struct found_run *found =
		&g_array_index(foresight->runs, struct found_run, foresight->runs_taken);

	if (found->first != records->next)
		return true;
	records->next = found->after.next;
	records->ticks = found->after.ticks;
	records->address = found->after.address;
	model_end_run(model, foresight->thread, found->now_ns, found->child_ns,
		      found->depth ? &g_array_index(foresight->frames, struct run_frame,
						    foresight->frames_taken)
				   : NULL,
		      found->depth);
	*calls += found->calls + found->depth;
	foresight->runs_taken++;
	foresight->frames_taken += found->depth;
	return true;
}
