/* SPDX-License-Identifier: MIT */
/*
 * Reads batches on all cores. They wait until a round is full or another event comes. Workers then
 * fetch them and sum up their runs, and the model plays what is left of each, in order. A worker's
 * sums cannot be taken back, so a batch waits only if it is sure to be played from its first
 * record.
 */
#include "cli/read/threadline/state.h"
#include "cli/util/crew.h"

/* Some milliseconds of work, in at most 4 MiB. */
#define JOBS_PER_ROUND 256
#define MAX_WORDS 2048

struct job {
	struct traced_thread *traced;
	uint64_t clock;
	struct calls_fields fields;
	struct stored_batch stored;
	struct batch_header header;
	struct foresight foresight;
};

struct rounds {
	struct job jobs[JOBS_PER_ROUND];
	int count;
	struct worker {
		struct seer *seer; /* made on first use */
		struct store *store;
	} workers[CREW_MAX];
};

static struct rounds *rounds_create(void)
{
	struct rounds *rounds = g_new0(struct rounds, 1);

	for (int i = 0; i < JOBS_PER_ROUND; i++)
		foresight_init(&rounds->jobs[i].foresight);
	return rounds;
}

void rounds_finish(struct rounds *rounds)
{
	for (int i = 0; i < CREW_MAX && rounds->workers[i].seer; i++) {
		seer_finish(rounds->workers[i].seer);
		store_destroy(rounds->workers[i].store);
	}
	for (int i = 0; i < JOBS_PER_ROUND; i++)
		foresight_deinit(&rounds->jobs[i].foresight);
	g_free(rounds);
}

static void work(void *data, int worker, int number)
{
	struct rounds *rounds = data;
	struct job *job = &rounds->jobs[number];
	GArray *words = job->foresight.words;

	/* If its file has changed, it is left to the usual way, which says so. */
	if (store_fetch_into(rounds->workers[worker].store, &job->stored, words) &&
	    memcmp(words->data, &job->header, sizeof(job->header)) == 0)
		foresight_find(&job->foresight, rounds->workers[worker].seer);
	else
		g_array_set_size(words, 0);
}

void rounds_catch_up(struct threadline *self)
{
	struct rounds *rounds = self->rounds;

	if (!rounds)
		return;

	int workers = crew_size(rounds->count);

	for (int i = 0; workers > 1 && i < workers; i++)
		if (!rounds->workers[i].seer)
			rounds->workers[i] =
				(struct worker){ seer_create(self->model), store_create() };
	if (workers > 1)
		crew_run(workers, rounds->count, work, rounds);
	for (struct job *job = rounds->jobs; job < rounds->jobs + rounds->count; job++) {
		job->traced->waiting.any = false;
		if (workers > 1 && job->foresight.words->len > 0)
			packed_read_foreseen(self, job->traced, job->clock, &job->fields,
					     &job->foresight);
		else
			packed_read(self, job->traced, job->foresight.trace, job->clock,
				    &job->fields, &job->stored);
	}
	for (int i = 0; workers > 1 && i < workers; i++)
		seer_rest(rounds->workers[i].seer);
	rounds->count = 0;
}

static bool may_wait(const struct traced_thread *traced, const struct event *event,
		     const struct calls_fields *fields, struct batch_header *header)
{
	const struct stored_batch *stored = event->trace->stored;
	const struct thread *thread = traced->thread;

	if (!stored || stored->words > MAX_WORDS || stored->words < WIRE_HEAD_WORDS ||
	    fields->words.count != WIRE_HEAD_WORDS || !fields->time)
		return false;
	memcpy(header, fields->words.at, sizeof(*header));
	return header->flags & BATCH_SKIPPABLE && header->begin.ns <= event->clock &&
	       trace_time(event->trace, header->begin.ns) >= 0 &&
	       thread->stack == &thread->own_stack && thread->held.length == 0 &&
	       !traced->put_off.trace && header->sequence >= traced->packed.next_batch &&
	       header->sequence < UINT64_MAX &&
	       (!traced->waiting.any || header->sequence > traced->waiting.sequence);
}

bool rounds_put_off(struct threadline *self, struct traced_thread *traced,
		    const struct event *event, const struct calls_fields *fields)
{
	const struct sink *sink = self->model->sink;
	struct batch_header header;

	if (self->plain || !sink->ops->shares || sink->needs == NEEDS_NUMBER_OF_CALLS ||
	    !may_wait(traced, event, fields, &header)) {
		rounds_catch_up(self);
		return false;
	}
	if (!self->rounds)
		self->rounds = rounds_create();

	struct job *job = &self->rounds->jobs[self->rounds->count++];
	struct foresight *foresight = &job->foresight;

	job->traced = traced;
	job->clock = event->clock;
	job->fields = *fields;
	job->fields.words = (struct words){ 0 };
	job->stored = *event->trace->stored;
	job->header = header;
	foresight->thread = traced->thread;
	foresight->trace = event->trace;
	foresight->latest = packed_latest(&header, event->clock, fields);
	foresight->floor_ns =
		traced->waiting.any ? traced->waiting.until_ns : MAX(traced->thread->now_ns, 0);
	traced->waiting = (struct waiting_batches){
		.any = true,
		.sequence = header.sequence,
		.until_ns = MAX(foresight->floor_ns, trace_time(event->trace, foresight->latest))
	};
	if (self->rounds->count == JOBS_PER_ROUND)
		rounds_catch_up(self);
	return true;
}
