/* SPDX-License-Identifier: MIT */
/* Packed calls: which batches to believe, and their records as calls on the model. */
#include "cli/read/threadline/state.h"

#include "cli/read/threadline/values.h"
#include "lib/format/batch.h"

#include <inttypes.h>

struct batch {
	struct threadline *self;
	struct traced_thread *traced;
	const struct trace *trace;
	const struct calls_fields *fields;
	uint64_t latest; /* no record is later than this, unless it is damaged */
	struct batch_reader reader;
	struct foresight *foresight; /* or NULL */
};

void packed_expect(struct threadline *self, struct traced_thread *thread, uint64_t next_batch,
		   int64_t time_ns)
{
	struct packed_stream *stream = &thread->packed;

	if (stream->known && next_batch != stream->next_batch)
		stack_gap(self, thread, time_ns);
	stream->known = true;
	stream->next_batch = next_batch;
}

void packed_expect_calls(struct threadline *self, struct traced_thread *thread, uint64_t calls,
			 const struct event *event)
{
	bool may_lack = thread->owner->flags & PROCESS_SPOOLED ||
			traced_trace(self, event->trace)->lost_until_ns != TIME_UNKNOWN;

	if (may_lack && thread->packed.calls_known && calls > thread->packed.calls)
		stack_gap(self, thread, thread->thread->now_ns);
}

void packed_count(struct threadline *self, struct traced_thread *thread, uint64_t calls,
		  uint64_t time)
{
	struct packed_stream *stream = &thread->packed;

	if (!time)
		return;
	if (thread->in_uncounted_gap && stream->calls_known && calls >= stream->calls) {
		self->model->lost_calls += calls - stream->calls;
		self->uncounted_gaps--;
	}
	thread->in_uncounted_gap = false;
	stream->calls_known = true;
	stream->calls = calls;
}

/* Reads the frames that follow a BATCH_STACK. */
static bool read_stack(struct batch *batch, struct known_stack *stack)
{
	struct batch_reader *reader = &batch->reader;
	GArray *addresses = batch->self->scratch;

	if (reader->depth > MODEL_MAX_DEPTH)
		return false;
	g_array_set_size(addresses, 0);
	while (reader->frames_left) {
		if (batch_next(reader) != BATCH_FRAME)
			return false;
		g_array_append_val(addresses, reader->address);
	}
	*stack = (struct known_stack){ reader->stack, reader->depth, reader->outer, reader->inner,
				       (const uint64_t *) addresses->data };
	return true;
}

/* Lets the sink take the next records in bulk. Any whose time must be corrected is left to play().
 */
static void offer_run(struct batch *batch)
{
	struct call_run run;
	int64_t latest_ns = trace_time(batch->trace, batch->latest);

	run.records = &batch->reader;
	run.functions = &batch->self->functions;
	run.begin_ns = trace_time(batch->trace, batch->reader.header.begin.ns);
	run.limit_ns = batch->latest == UINT64_MAX ? INT64_MAX : latest_ns;
	batch->traced->packed.calls += model_run(batch->self->model, batch->traced->thread, &run);
}

static void play_with_values(struct batch *batch, enum batch_item_kind kind, int64_t time_ns)
{
	struct model *model = batch->self->model;
	struct thread *thread = batch->traced->thread;

	if (kind == BATCH_ENTER) {
		values_enter(model, thread,
			     function_at(batch->self, thread->process, batch->reader.address),
			     time_ns, batch->reader.values);
		return;
	}
	values_add_result(model, thread, batch->reader.values);
	model_leave(model, thread, time_ns, CALL_RETURNED);
}

static bool play(struct batch *batch)
{
	struct threadline *self = batch->self;
	struct batch_reader *reader = &batch->reader;
	struct thread *thread = batch->traced->thread;
	const struct sink_ops *ops = self->model->sink->ops;
	bool takes_runs = !self->plain && (ops->run || (!ops->enter && !ops->leave));
	struct known_stack stack;

	for (;;) {
		enum batch_item_kind kind = batch_next(reader);
		int64_t time_ns = trace_time(batch->trace, MIN(batch_time(reader), batch->latest));

		batch->traced->packed.calls += kind == BATCH_ENTER;
		if (G_UNLIKELY(kind <= BATCH_EXIT && batch_values(reader).at))
			play_with_values(batch, kind, time_ns);
		else if (kind == BATCH_EXIT)
			model_leave(self->model, thread, time_ns, CALL_RETURNED);
		else if (kind == BATCH_ENTER)
			model_enter(self->model, thread,
				    function_at(self, thread->process, reader->address), time_ns,
				    false);
		else if (kind == BATCH_UNWIND)
			model_unwind(self->model, thread, MIN(reader->depth, MODEL_MAX_DEPTH),
				     time_ns, CALL_UNWOUND);
		else if (kind == BATCH_STACK && read_stack(batch, &stack))
			stack_assert(self, batch->traced, &stack, time_ns);
		else if (kind != BATCH_RESET)
			return kind == BATCH_END;
		if (batch->foresight && foresight_take(batch->foresight, self->model, reader,
						       &batch->traced->packed.calls))
			continue;
		if (takes_runs && (kind == BATCH_EXIT || kind == BATCH_ENTER))
			offer_run(batch);
	}
}

static void copy_stack(GArray *frames, const struct known_stack *stack)
{
	g_array_set_size(frames, 0);
	g_array_append_vals(frames, stack->addresses, stack->outer);
	g_array_set_size(frames, stack->depth - stack->inner);
	if (stack->inner)
		g_array_append_vals(frames, stack->addresses + stack->outer, stack->inner);
}

/*
 * If another session was already recording, the first batch of this one holds calls from before the
 * trace began. They are not reported, but they tell which frames are open at time 0.
 */
static bool skip_to_start_of_trace(struct batch *batch)
{
	g_autoptr(GArray) frames = g_array_new(FALSE, TRUE, sizeof(uint64_t));
	struct batch_reader *reader = &batch->reader;
	struct known_stack stack = { 0 };

	for (;;) {
		struct batch_reader before = *reader;
		enum batch_item_kind kind = batch_next(reader);

		if (kind == BATCH_END || trace_time(batch->trace, batch_time(reader)) >= 0) {
			*reader = before;
			break;
		}
		batch->traced->packed.calls += kind == BATCH_ENTER;
		if (kind == BATCH_ENTER)
			g_array_append_val(frames, reader->address);
		else if (kind == BATCH_EXIT)
			g_array_set_size(frames, frames->len - (frames->len > 0));
		else if (kind == BATCH_UNWIND)
			g_array_set_size(frames, MIN(frames->len, reader->depth));
		else if (kind == BATCH_STACK && read_stack(batch, &stack))
			copy_stack(frames, &stack);
		else if (kind != BATCH_RESET)
			return false;
	}
	stack = (struct known_stack){ stack.id, frames->len, frames->len, 0,
				      (const uint64_t *) frames->data };
	stack_assert(batch->self, batch->traced, &stack, 0);
	return true;
}

static bool skip_repeats(struct batch_reader *reader, uint32_t length)
{
	while (batch_offset(reader) < length) {
		enum batch_item_kind kind = batch_next(reader);

		if (kind == BATCH_END || kind == BATCH_DAMAGED)
			return kind == BATCH_END;
	}
	return true;
}

static bool read_batch(struct batch *batch)
{
	const struct batch_header *header = &batch->reader.header;
	struct packed_stream *stream = &batch->traced->packed;
	int64_t begin_ns = trace_time(batch->trace, header->begin.ns);
	uint32_t repeated = stream->last_length;

	/*
	 * The library may send a batch that is not full, and later send it again with more records.
	 * Only the added records are new.
	 */
	if (stream->known && header->sequence < stream->next_batch) {
		if (!stream->has_batch || header->sequence + 1 != stream->next_batch ||
		    header->length <= repeated)
			return true;
		stream->last_length = header->length;
		return skip_repeats(&batch->reader, repeated) && play(batch);
	}
	packed_expect(batch->self, batch->traced, header->sequence, begin_ns);
	/* The previous batch grew after the copy that was read, and its final copy is lost. */
	if (stream->has_batch && header->previous_length > stream->last_length)
		stack_gap(batch->self, batch->traced, begin_ns);
	packed_count(batch->self, batch->traced, batch->fields->earlier_calls, batch->fields->time);
	stream->has_batch = true;
	stream->next_batch = header->sequence + 1;
	stream->last_length = header->length;
	return (begin_ns >= 0 || skip_to_start_of_trace(batch)) && play(batch);
}

uint64_t packed_latest(const struct batch_header *header, uint64_t clock,
		       const struct calls_fields *fields)
{
	if (!fields->time)
		return UINT64_MAX;
	/* The collector reads the last anchor of a batch that it takes while the thread goes on. */
	return header->flags & BATCH_SKIPPABLE ? MIN(header->end.ns, clock + CLOCK_ERROR_NS)
					       : clock + CLOCK_ERROR_NS;
}

/* The address of WORDS is NULL if they could not be fetched. */
static void read_words(struct batch *batch, uint64_t clock, struct words words)
{
	const char *problem = words.count && !words.at
				      ? "its file changed while it was read"
				      : batch_reader_init(&batch->reader, words.at, words.count);
	struct thread *thread = batch->traced->thread;

	batch->latest = packed_latest(&batch->reader.header, clock, batch->fields);
	if (!problem && !read_batch(batch))
		problem = "a record in it is damaged";
	if (problem) {
		reader_warning("%s: calls of thread %" PRId64 " are left out of a batch: %s",
			       batch->trace->path, thread->tid, problem);
		stack_gap(batch->self, batch->traced, thread->now_ns);
	}
}

void packed_read(struct threadline *self, struct traced_thread *thread, const struct trace *trace,
		 uint64_t clock, const struct calls_fields *fields,
		 const struct stored_batch *stored)
{
	struct batch batch = { .self = self, .traced = thread, .trace = trace, .fields = fields };

	read_words(&batch, clock,
		   stored ? (struct words){ store_fetch(trace->store, stored), stored->words }
			  : fields->words);
}

void packed_read_foreseen(struct threadline *self, struct traced_thread *thread, uint64_t clock,
			  const struct calls_fields *fields, struct foresight *foresight)
{
	struct batch batch = { self, thread, foresight->trace, fields, .foresight = foresight };

	read_words(
		&batch, clock,
		(struct words){ (const uint64_t *) foresight->words->data, foresight->words->len });
}

bool on_calls(struct threadline *self, const struct event *event, const struct calls_fields *fields)
{
	self->model->batches++;
	if (comes_before_dump(self, event, fields->pid))
		return true;

	struct traced_thread *traced = named_thread(self, event, fields->pid, fields->tid);

	if (traced->thread->ended)
		return true;
	traced->thread->batched = true;
	if (traced->seeks_function)
		runs_look_in_batch(self, traced, event->trace, fields);
	if (!rounds_put_off(self, traced, event, fields) &&
	    !skipping_put_off(self, traced, event, fields))
		packed_read(self, traced, event->trace, event->clock, fields, event->trace->stored);
	return true;
}
