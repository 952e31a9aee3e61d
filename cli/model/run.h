/* SPDX-License-Identifier: MIT */
/*
 * A run: consecutive entries and exits of a batch, which a sink sums up in one loop of its own
 * instead of being told of each. The calls that begin and end within it never reach the model.
 */
#pragma once

#include "cli/model/model.h"
#include "lib/format/batch.h"

/* A run ends at this depth, and the next goes on from there. */
#define RUN_MAX_DEPTH 128
#define FUNCTION_CACHE_SIZE 16384

/* In front of model_function_at(). It starts as all zeroes. */
struct function_cache {
	struct cached_function {
		uint64_t address, space;
		const struct function *function;
	} entries[FUNCTION_CACHE_SIZE];
};

static inline uint64_t function_cache_space(const struct process *process)
{
	return (uint64_t) (process->id + 1) << 32 | process->map_version;
}

static inline struct cached_function *function_cache_entry(struct function_cache *cache,
							   uint64_t address)
{
	return &cache->entries[(address >> 4) % FUNCTION_CACHE_SIZE];
}

static inline const struct function *function_cache_find(struct function_cache *cache,
							 struct model *model,
							 struct process *process, uint64_t address)
{
	struct cached_function *entry = function_cache_entry(cache, address);
	uint64_t space = function_cache_space(process);

	if (G_UNLIKELY(entry->address != address || entry->space != space))
		*entry = (struct cached_function){ address, space,
						   model_function_at(model, process, address) };
	return entry->function;
}

struct run_frame {
	const struct function *function;
	int64_t start_ns, child_ns;
	void *account; /* the sink's */
};

struct call_run {
	/* Set by the reader. A walk moves `records` on. */
	struct batch_reader *records;
	struct function_cache *functions;
	int64_t begin_ns; /* the time of the batch's first anchor */
	int64_t limit_ns; /* the run ends before any later record; the model and a filter lower it
			   */
	bool read_only;   /* for a worker: the run ends before a function that the model lacks */

	/* Set by model_run(), and moved on by a walk. */
	struct model *model;
	struct thread *thread;
	int64_t now_ns;
	uint64_t calls; /* that have ended */
	/* Frame 0 stands for the caller. Those from 1 to `depth` are still open. */
	uint32_t depth;
	struct run_frame frames[RUN_MAX_DEPTH + 1];
};

/*
 * Offers the records to the sink, which may take none, and enters the frames that it left open.
 * Returns the number of entries taken.
 */
uint64_t model_run(struct model *model, struct thread *thread, struct call_run *run);
/* The second half of that, for a run that a worker has walked. OPEN has DEPTH frames. */
void model_end_run(struct model *model, struct thread *thread, int64_t now_ns, int64_t child_ns,
		   const struct run_frame *open, uint32_t depth);
/* Through the run's cache. NULL only if it is `read_only`. */
const struct function *run_function_at(const struct call_run *run, uint64_t address);
/* The walk for those who need only `calls`. */
void run_count(struct call_run *run);

static inline void run_ignore_end(void *account G_GNUC_UNUSED, int64_t ns G_GNUC_UNUSED,
				  int64_t self_ns G_GNUC_UNUSED)
{
}

/* For run_walk(): the next record and the reader after it, unless it is no entry or exit. */
enum batch_item_kind run_peek_long(const struct call_run *run, struct batch_cursor *cursor);

/*
 * For a sink's `run`, with inline functions, so that the loop makes no call. BEGIN gives the
 * account for a call of a function, or NULL to end the run before that call. END gets a call that
 * ended.
 */
G_ALWAYS_INLINE static inline void run_walk(struct call_run *run, void *data,
					    void *(*begin)(void *data, const struct function *),
					    void (*end)(void *account, int64_t ns, int64_t self_ns))
{
	struct batch_reader *records = run->records;
	struct batch_cursor at = { records->next, records->ticks, records->address };
	const uint64_t space = function_cache_space(run->thread->process);
	struct run_frame *top = run->frames;
	int64_t now_ns = run->now_ns;
	uint64_t calls = 0;

	while (G_LIKELY(records->end - at.next >= BATCH_STEP_READS)) {
		struct batch_cursor after = at;
		enum batch_item_kind kind = batch_step(&after);

		if (G_UNLIKELY(kind == BATCH_END)) {
			struct batch_cursor copy = at;

			kind = run_peek_long(run, &copy);
			if (kind == BATCH_END)
				break;
			after = copy;
		}

		int64_t time_ns = (int64_t) ((uint64_t) run->begin_ns +
					     batch_ticks_to_ns(records, after.ticks));

		if (G_UNLIKELY(time_ns < now_ns || time_ns > run->limit_ns))
			break;
		if (kind == BATCH_EXIT) {
			if (G_UNLIKELY(top == run->frames))
				break;

			int64_t ns = time_ns - top->start_ns;

			end(top->account, ns, ns - top->child_ns);
			(--top)->child_ns += ns;
			calls++;
		} else {
			const struct cached_function *known =
				function_cache_entry(run->functions, after.address);
			const struct function *function = known->function;

			if (G_UNLIKELY(top == run->frames + RUN_MAX_DEPTH))
				break;
			if (G_UNLIKELY(known->address != after.address || known->space != space) &&
			    !(function = run_function_at(run, after.address)))
				break;

			void *account = begin(data, function);

			if (G_UNLIKELY(!account))
				break;
			*++top = (struct run_frame){ function, time_ns, 0, account };
		}
		at = after;
		now_ns = time_ns;
	}
	records->next = at.next;
	records->ticks = at.ticks;
	records->address = at.address;
	run->now_ns = now_ns;
	run->calls = calls;
	run->depth = top - run->frames;
}
