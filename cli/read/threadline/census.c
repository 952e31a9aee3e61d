/* SPDX-License-Identifier: MIT */
/* Workers share out a list of batches. The model is touched only when all of them have ended. */
#include "cli/read/threadline/census.h"

#include "cli/model/run.h"

/* A few milliseconds of work, against some tens of microseconds to start a thread. */
#define JOBS_PER_ROUND 512
#define MIN_JOBS_PER_WORKER 32
/* Beyond this, the parsing process cannot keep up. */
#define MAX_WORKERS 8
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
	struct census *census;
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
	int job_count, next_job; /* workers take the next atomically */
	int cores;
	struct worker *workers[MAX_WORKERS]; /* made on first use */
};

struct census *census_create(struct model *model)
{
	struct census *census = g_new0(struct census, 1);

	census->model = model;
	census->cores = MIN((int) g_get_num_processors(), MAX_WORKERS);
	return census;
}

void census_destroy(struct census *census)
{
	for (int i = 0; i < MAX_WORKERS && census->workers[i]; i++) {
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

static void *work(void *data)
{
	struct worker *worker = data;
	struct census *census = worker->census;

	for (int i; (i = g_atomic_int_add(&census->next_job, 1)) < census->job_count;)
		worker->met_damage |= !scan(worker, &census->jobs[i]);
	return NULL;
}

static struct worker *worker_at(struct census *census, int index)
{
	if (!census->workers[index]) {
		struct worker *worker = census->workers[index] = g_new0(struct worker, 1);

		worker->census = census;
		worker->store = store_create();
		worker->findings = g_array_new(FALSE, FALSE, sizeof(struct finding));
	}
	return census->workers[index];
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
	int count = CLAMP(census->job_count / MIN_JOBS_PER_WORKER, 1, census->cores);
	GThread *threads[MAX_WORKERS] = { 0 };

	if (census->job_count == 0)
		return;
	/* If a thread cannot be started, the others do its share. */
	for (int i = 1; i < count; i++)
		threads[i] = g_thread_try_new("census", work, worker_at(census, i), NULL);
	work(worker_at(census, 0));
	for (int i = 1; i < count; i++)
		if (threads[i])
			g_thread_join(threads[i]);
	for (int i = 0; i < count; i++)
		take_findings(census->model, census->workers[i]);
	census->job_count = census->next_job = 0;
}

void census_add(struct census *census, struct process *process, const struct stored_batch *batch,
		uint64_t calls)
{
	census->jobs[census->job_count++] = (struct job){ process, *batch, calls };
	if (census->job_count == JOBS_PER_ROUND)
		census_settle(census);
}
