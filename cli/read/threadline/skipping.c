/* SPDX-License-Identifier: MIT */
/*
 * Batches that need not be fetched. One whose calls the sink can do without is put off. If the
 * thread's next batch follows on from it, that one gives the number of calls and the stack that
 * they left, and the first is never read. Before any event other than a batch, it is read after
 * all.
 */
#include "cli/read/threadline/state.h"

/* What the first words of a stored batch tell. */
struct head {
	struct batch_header header;
	bool restates; /* it names each frame of the thread's own stack, and has calls after that */
};

static bool read_head(const struct event *event, const struct calls_fields *fields,
		      struct head *head)
{
	const struct stored_batch *stored = event->trace->stored;
	struct batch_reader reader;

	if (!stored || !fields->time || fields->words.count != WIRE_HEAD_WORDS ||
	    stored->words < WIRE_HEAD_WORDS)
		return false;

	uint64_t words[WIRE_HEAD_WORDS];
	struct batch_header cut;

	memcpy(&head->header, fields->words.at, sizeof(head->header));
	cut = head->header;
	cut.length = sizeof(words) - sizeof(cut);
	memcpy(words, fields->words.at, sizeof(words));
	memcpy(words, &cut, sizeof(cut));
	if (head->header.length % 2 ||
	    head->header.length > stored->words * sizeof(uint64_t) - sizeof(cut) ||
	    head->header.end.ns > event->clock + CLOCK_ERROR_NS ||
	    batch_reader_init(&reader, words, WIRE_HEAD_WORDS) ||
	    batch_next(&reader) != BATCH_STACK || reader.stack != 0)
		return false;
	head->restates = reader.outer == reader.depth && reader.depth < BATCH_SIZE_MAX &&
			 head->header.length > cut.length + (reader.depth + 1) * BATCH_OPERAND_MAX;
	return true;
}

static struct time_span span_of(const struct thread *thread, const struct trace *trace,
				uint64_t from_clock, uint64_t to_clock)
{
	return (struct time_span){ trace_time(trace, from_clock),
				   MAX(trace_time(trace, to_clock + CLOCK_ERROR_NS),
				       thread->now_ns) };
}

static bool may_skip(struct threadline *self, struct thread *thread, struct time_span span)
{
	struct sink *sink = self->model->sink;

	if (span.from_ns < 0 || thread->stack != &thread->own_stack || thread->held.length > 0)
		return false;
	return sink->ops->may_skip ? sink->ops->may_skip(sink, thread, span)
				   : sink->needs == NEEDS_NUMBER_OF_CALLS;
}

/* False if the batch after the one that was put off cannot stand in for it. */
static bool skip(struct threadline *self, struct traced_thread *traced, const struct head *next,
		 uint64_t earlier_calls)
{
	const struct put_off_batch *batch = &traced->put_off;
	const struct batch_header *header = &batch->header;
	struct packed_stream *stream = &traced->packed;
	struct sink *sink = self->model->sink;
	uint64_t calls = earlier_calls - stream->calls;
	struct time_span span = span_of(traced->thread, batch->trace, header->begin.ns,
					MAX(header->end.ns, next->header.begin.ns));

	if (!next->restates || next->header.sequence != header->sequence + 1 ||
	    next->header.previous_length != header->length || calls > header->length ||
	    !may_skip(self, traced->thread, span))
		return false;
	stream->next_batch = header->sequence + 1;
	stream->last_length = header->length;
	stream->calls = earlier_calls;
	if (sink->names_skipped)
		census_add(self->census, traced->thread->process, &batch->stored, calls);
	if (sink->ops->skipped && calls > 0)
		sink->ops->skipped(sink, traced->thread, span, calls);
	return true;
}

static bool follows_without_loss(const struct traced_thread *traced,
				 const struct batch_header *header, uint64_t earlier_calls)
{
	const struct packed_stream *stream = &traced->packed;

	return stream->known && stream->has_batch && stream->calls_known &&
	       !traced->in_uncounted_gap && header->sequence == stream->next_batch &&
	       header->previous_length <= stream->last_length && earlier_calls == stream->calls;
}

static void read_after_all(struct threadline *self, struct traced_thread *traced)
{
	struct put_off_batch *batch = &traced->put_off;

	if (batch->trace)
		packed_read(self, traced, g_steal_pointer(&batch->trace), batch->clock,
			    &batch->fields, &batch->stored);
}

bool skipping_put_off(struct threadline *self, struct traced_thread *traced,
		      const struct event *event, const struct calls_fields *fields)
{
	struct put_off_batch *batch = &traced->put_off;
	struct head head;
	bool known = !self->plain && self->model->sink->needs != NEEDS_EVERY_FUNCTION &&
		     read_head(event, fields, &head);

	if (known && batch->trace == event->trace &&
	    skip(self, traced, &head, fields->earlier_calls))
		batch->trace = NULL;
	read_after_all(self, traced);
	if (!known || !(head.header.flags & BATCH_SKIPPABLE) ||
	    !follows_without_loss(traced, &head.header, fields->earlier_calls) ||
	    !may_skip(self, traced->thread,
		      span_of(traced->thread, event->trace, head.header.begin.ns,
			      head.header.end.ns)))
		return false;
	if (!batch->listed)
		g_ptr_array_add(self->putting_off, traced);
	*batch = (struct put_off_batch){ .trace = event->trace,
					 .clock = event->clock,
					 .fields = *fields,
					 .stored = *event->trace->stored,
					 .header = head.header,
					 .listed = true };
	batch->fields.words = (struct words){ 0 };
	return true;
}

void skipping_catch_up(struct threadline *self)
{
	for (guint i = 0; i < self->putting_off->len; i++) {
		struct traced_thread *traced = self->putting_off->pdata[i];

		read_after_all(self, traced);
		traced->put_off.listed = false;
	}
	g_ptr_array_set_size(self->putting_off, 0);
	census_settle(self->census);
}
