/* SPDX-License-Identifier: MIT */
/* Workers share out a list of batches. The model is touched only when all of them have ended. */
#include "cli/read/threadline/census.h"

#include "cli/model/run.h"
#include "cli/util/crew.h"

/* A few milliseconds of work, against some tens of microseconds to start a thread. */
#define JOBS_PER_ROUND 512
#define SEEN_SIZE 16384

struct job {
	struct process *process;
	struct stored_batch batch;
	uint64_t calls;
};

struct finding {
	struct process *process;
	uint64_t address;
};

struct worker {
	struct store *store;
	GArray *findings;
	bool met_damage;
	struct seen {
		uint64_t address, space;
	} seen[SEEN_SIZE];
};

struct census {
	struct model *model;
	struct job jobs[JOBS_PER_ROUND];
	int job_count;
	struct worker *workers[CREW_MAX]; /* made on first use */
};

struct census *census_create(struct model *model)
{
	struct census *census = g_new0(struct census, 1);

	census->model = model;
	return census;
}

void census_destroy(struct census *census)
{
	for (int i = 0; i < CREW_MAX && census->workers[i]; i++) {
		store_destroy(census->workers[i]->store);
		g_array_unref(census->workers[i]->findings);
		g_free(census->workers[i]);
	}
	g_free(census);
}

static inline void note(struct worker *worker, const struct job *job, uint64_t space,
			uint64_t address)
{
	struct seen *seen = &worker->seen[(address >> 4) % SEEN_SIZE];

	if (G_LIKELY(seen->address == address && seen->space == space))
		return;
	*seen = (struct seen){ address, space };
	g_array_append_vals(worker->findings, &(struct finding){ job->process, address }, 1);
}

/* Up to the next record that has operands, or nearly to the end. Returns the number of entries. */
static uint64_t scan_short_records(struct worker *worker, const struct job *job, uint64_t space,
				   struct batch_reader *reader)
{
	struct batch_cursor at = { reader->next, 0, reader->address };
	const uint8_t *last = reader->end - BATCH_STEP_READS;
	uint64_t calls = 0;

	while (at.next <= last) {
		enum batch_item_kind kind = batch_step(&at);

		if (kind == BATCH_END)
			break;
		if (kind == BATCH_ENTER) {
			note(worker, job, space, at.address);
			calls++;
		}
	}
	reader->next = at.next;
	reader->address = at.address;
	return calls;
}

/* False if the batch is not what it should be. */
static bool scan(struct worker *worker, const struct job *job)
{
	const uint64_t *words = store_fetch(worker->store, &job->batch);
	uint64_t space = function_cache_space(job->process), calls = 0;
	struct batch_reader reader;

	if (!words || batch_reader_init(&reader, words, job->batch.words))
		return false;
	for (;;) {
		enum batch_item_kind kind = batch_next_long(&reader);

		if (kind == BATCH_END || kind == BATCH_DAMAGED)
			return kind == BATCH_END && calls == job->calls;
		if (kind == BATCH_ENTER || kind == BATCH_FRAME)
			note(worker, job, space, reader.address);
		calls += kind == BATCH_ENTER;
		if (!reader.frames_left)
			calls += scan_short_records(worker, job, space, &reader);
	}
}

static void work(void *data, int worker, int job)
{
	struct census *census = data;

	if (!scan(census->workers[worker], &census->jobs[job]))
		census->workers[worker]->met_damage = true;
}

static struct worker *worker_create(void)
{
	struct worker *worker = g_new0(struct worker, 1);

	worker->store = store_create();
	worker->findings = g_array_new(FALSE, FALSE, sizeof(struct finding));
	return worker;
}

static void take_findings(struct model *model, struct worker *worker)
{
	for (guint i = 0; i < worker->findings->len; i++) {
		const struct finding *finding = &g_array_index(worker->findings, struct finding, i);

		model_function_at(model, finding->process, finding->address);
	}
	g_array_set_size(worker->findings, 0);
	model->skipped_damage |= worker->met_damage;
}

void census_settle(struct census *census)
{
	int count = crew_size(census->job_count);

	if (census->job_count == 0)
		return;
	for (int i = 0; i < count; i++)
		if (!census->workers[i])
			census->workers[i] = worker_create();
	crew_run(count, census->job_count, work, census);
	for (int i = 0; i < count; i++)
		take_findings(census->model, census->workers[i]);
	census->job_count = 0;
}

void census_add(struct census *census, struct process *process, const struct stored_batch *batch,
		uint64_t calls)
{
	census->jobs[census->job_count++] = (struct job){ process, *batch, calls };
	if (census->job_count == JOBS_PER_ROUND)
		census_settle(census);
}
