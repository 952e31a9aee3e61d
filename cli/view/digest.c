/* SPDX-License-Identifier: MIT */
/* Sorts the model's events into the tally, the rows of spans and the samples of links. */
#include "cli/view/digest.h"

#include "cli/analysis/definitions.h"

/*
 * Budgets, as divisors of the one for calls: what costs more bytes, or says less, gets less room.
 */
static const unsigned int span_divisors[SPAN_KINDS] = {
	[SPANS_CALLS] = 1,  [SPANS_STATES] = 2, [SPANS_WAITS] = 10,
	[SPANS_MARKS] = 10, [SPANS_GAPS] = 10,  [SPANS_SAMPLES] = 2,
};
#define LINK_DIVISOR 10
/* However few calls are asked for, the totals should say something of paths and times. */
#define NODE_BUDGET 500000
#define SLICE_BUDGET 400000

static struct digest *digest_of(struct sink *sink)
{
	return sink_owner(sink, struct digest, sink);
}

static void on_thread_seen(struct sink *sink, struct thread *thread)
{
	struct digest *digest = digest_of(sink);

	g_array_set_size(digest->threads, MAX(digest->threads->len, thread->id + 1));
	digest_thread(digest, thread)->sched.state = CPU_UNKNOWN;
}

static struct digest_stack *stack_of(struct digest *digest, const struct call_stack *call_stack)
{
	uint32_t id = call_stack->id;

	if (id >= digest->stacks->len)
		g_ptr_array_set_size(digest->stacks, id + 1);
	if (!digest->stacks->pdata[id]) {
		struct digest_stack *stack = g_new(struct digest_stack, 1);

		tally_stack_init(&stack->tally, id);
		stack->rows = g_ptr_array_new();
		digest->stacks->pdata[id] = stack;
	}
	return digest->stacks->pdata[id];
}

static void on_enter(struct sink *sink, struct thread *thread, const struct frame *frame)
{
	struct digest *digest = digest_of(sink);
	struct digest_stack *stack = stack_of(digest, thread->stack);
	uint32_t depth = stack->tally.depth;

	tally_advance(&stack->tally, frame->start_ns);
	if (depth == stack->rows->len && depth < TALLY_MAX_DEPTH)
		g_ptr_array_add(stack->rows,
				spans_row(&digest->spans[SPANS_CALLS], thread->stack->id, depth));
	tally_enter(&digest->tally, &stack->tally, frame->function);
}

static void rank_call(struct digest *digest, const struct function *function,
		      const struct span *call)
{
	if (function->id >= digest->slowest->len)
		g_ptr_array_set_size(digest->slowest, function->id + 1);
	if (!digest->slowest->pdata[function->id])
		digest->slowest->pdata[function->id] = g_new0(struct slowest_calls, 1);

	struct slowest_calls *slowest = digest->slowest->pdata[function->id];
	unsigned int at = slowest->count;

	if (at < DIGEST_SLOWEST)
		slowest->count++;
	else if (span_length(call) > span_length(&slowest->calls[--at]))
		g_bytes_unref(slowest->calls[at].details);
	else
		return;
	for (; at > 0 && span_length(&slowest->calls[at - 1]) < span_length(call); at--)
		slowest->calls[at] = slowest->calls[at - 1];
	slowest->calls[at] = *call;
	if (call->details)
		g_bytes_ref(call->details);
}

static void slowest_calls_destroy(void *data)
{
	struct slowest_calls *slowest = data;

	for (unsigned int i = 0; slowest && i < slowest->count; i++)
		g_bytes_unref(slowest->calls[i].details);
	g_free(slowest);
}

static void on_call_merged(void *context, const struct span *span)
{
	struct digest *digest = context;
	struct node *node = digest->tally.nodes->pdata[span->key];

	tally_add_to_slice(&digest->tally, node, span->start_ns, span_length(span),
			   span->flags & SPAN_INHERITED);
	if (span->flags == CALL_RETURNED || span->flags == CALL_UNWOUND)
		rank_call(digest, node->function, span);
}

static void add_span(struct digest *digest, enum span_kind kind, const struct thread *thread,
		     int32_t slot, struct span span)
{
	struct span_store *store = &digest->spans[kind];

	span.end_ns = MAX(span.start_ns, span.end_ns);
	spans_add(store, spans_row(store, thread->id - 1, slot), &span);
}

static void on_gap(struct sink *sink, struct thread *thread, int64_t from_ns, int64_t to_ns)
{
	add_span(digest_of(sink), SPANS_GAPS, thread, 0,
		 (struct span){ .start_ns = from_ns, .end_ns = to_ns });
}

/* Each state and CPU has a row of its own, so that a merged run is still true of both. */
static void end_state(struct digest *digest, const struct thread *thread, int64_t time_ns)
{
	const struct digest_thread *known = digest_thread(digest, thread);
	enum cpu_state state = known->sched.state;

	if (state == CPU_UNKNOWN || time_ns <= known->sched_ns)
		return;

	/* The slots of the other states lie below that of an unknown CPU. */
	int32_t slot =
		state == CPU_RUNNING ? MAX(known->sched.cpu, ID_UNKNOWN) : ID_UNKNOWN - (int) state;

	add_span(digest, SPANS_STATES, thread, slot,
		 (struct span){ .start_ns = known->sched_ns, .end_ns = time_ns, .key = state });
}

static void change_state(struct digest *digest, const struct thread *thread,
			 struct sched_event sched, int64_t time_ns)
{
	struct digest_thread *known = digest_thread(digest, thread);

	if (sched.state == known->sched.state && sched.cpu == known->sched.cpu)
		return;
	end_state(digest, thread, time_ns);
	known->sched = sched;
	known->sched_ns = time_ns;
	tally_set_running(&stack_of(digest, thread->stack)->tally, sched.state == CPU_RUNNING,
			  time_ns);
}

static void on_stack_switched(struct sink *sink, struct thread *thread, struct call_stack *from,
			      int64_t time_ns)
{
	struct digest *digest = digest_of(sink);
	bool running = digest_thread(digest, thread)->sched.state == CPU_RUNNING;

	tally_set_running(&stack_of(digest, from)->tally, false, time_ns);
	tally_set_running(&stack_of(digest, thread->stack)->tally, running, time_ns);
}

static void on_leave(struct sink *sink, struct thread *thread, const struct frame *frame,
		     int64_t end_ns, enum call_end how)
{
	struct digest *digest = digest_of(sink);
	struct digest_stack *stack = stack_of(digest, thread->stack);

	tally_advance(&stack->tally, end_ns);

	const struct span span = {
		.start_ns = frame->start_ns,
		.end_ns = end_ns,
		.value_ns = end_ns - frame->start_ns - frame->child_ns,
		.details = frame->values ? g_bytes_ref(frame->values) : NULL,
		.key = tally_leave(&stack->tally, frame, end_ns, how)->id,
		.flags = how | (frame->inherited ? SPAN_INHERITED : 0),
		/* However short, these show where a program crashed or hung. */
		.pinned = how == CALL_OPEN,
	};
	uint32_t depth = stack->tally.depth;

	if (digest->waits.started)
		wait_log_leave(&digest->waits, thread, frame, end_ns, how);
	if (depth < TALLY_MAX_DEPTH) {
		spans_add(&digest->spans[SPANS_CALLS], stack->rows->pdata[depth], &span);
	} else {
		digest->deep_calls += !frame->inherited;
		on_call_merged(digest, &span);
		g_bytes_unref(span.details);
	}
}

static uint32_t label_id(struct digest *digest, const char *label)
{
	void *id;

	if (g_hash_table_lookup_extended(digest->label_ids, label, NULL, &id))
		return GPOINTER_TO_UINT(id);
	g_hash_table_insert(digest->label_ids, (char *) label,
			    GUINT_TO_POINTER(digest->labels->len));
	g_ptr_array_add(digest->labels, (char *) label);
	return digest->labels->len - 1;
}

static void add_link(struct digest *digest, struct thread *thread, const struct point *point)
{
	struct link_sample *sample = &digest->links[point->link.kind];
	const struct link link = { thread, point->time_ns, point->link };

	if (sample->seen++ % sample->stride != 0)
		return;
	g_array_append_val(sample->links, link);
	if (sample->links->len <= digest->link_budget)
		return;

	struct link *links = (struct link *) sample->links->data;
	guint kept = 0;

	for (guint i = 0; i < sample->links->len; i += 2)
		links[kept++] = links[i];
	g_array_set_size(sample->links, kept);
	sample->stride *= 2;
}

static void on_point(struct sink *sink, struct thread *thread, const struct point *point)
{
	struct digest *digest = digest_of(sink);

	switch (point->kind) {
	case POINT_SCHED:
		change_state(digest, thread, point->sched, point->time_ns);
		break;
	case POINT_LINK:
		add_link(digest, thread, point);
		break;
	case POINT_WAIT:
		wait_log_add(&digest->waits, thread, point);
		break;
	case POINT_MARK:
		add_span(digest, SPANS_MARKS, thread, 0,
			 (struct span){ .start_ns = point->time_ns,
					.end_ns = point->time_ns,
					.key = label_id(digest, point->mark.name) });
		break;
	case POINT_SAMPLE:
		break;
	}
}

static void on_sample(struct sink *sink, struct thread *thread, const struct point *point)
{
	sample_log_add(&digest_of(sink)->samples, thread, point);
}

static const struct sink_ops digest_ops = {
	.thread_seen = on_thread_seen,
	.enter = on_enter,
	.leave = on_leave,
	.stack_switched = on_stack_switched,
	.gap = on_gap,
	.point = on_point,
	.sample = on_sample,
};

static void stack_destroy(void *data)
{
	struct digest_stack *stack = data;

	if (!stack)
		return;
	tally_stack_deinit(&stack->tally);
	g_ptr_array_unref(stack->rows);
	g_free(stack);
}

struct digest *digest_create(size_t max_calls, struct time_span range, struct model *const *model)
{
	struct digest *digest = g_new0(struct digest, 1);

	digest->sink.ops = &digest_ops;
	digest->sink.wants_values = true;
	digest->definitions = definitions_create();
	tally_init(&digest->tally, digest->definitions, NODE_BUDGET, SLICE_BUDGET);
	for (int kind = 0; kind < SPAN_KINDS; kind++)
		spans_init(&digest->spans[kind], max_calls / span_divisors[kind]);
	digest->spans[SPANS_CALLS].on_merge = on_call_merged;
	digest->spans[SPANS_CALLS].context = digest;
	wait_log_init(&digest->waits, &digest->spans[SPANS_WAITS], range);
	sample_log_init(&digest->samples, &digest->spans[SPANS_SAMPLES], digest->definitions,
			range.from_ns);
	for (size_t kind = 0; kind < G_N_ELEMENTS(digest->links); kind++) {
		digest->links[kind].links = g_array_new(FALSE, FALSE, sizeof(struct link));
		digest->links[kind].stride = 1;
	}
	digest->link_budget = max_calls / LINK_DIVISOR;
	digest->stacks = g_ptr_array_new_with_free_func(stack_destroy);
	digest->threads = g_array_new(FALSE, TRUE, sizeof(struct digest_thread));
	digest->slowest = g_ptr_array_new_with_free_func(slowest_calls_destroy);
	digest->model = model;
	digest->labels = g_ptr_array_new();
	digest->label_ids = g_hash_table_new(NULL, NULL);
	return digest;
}

void digest_finish(struct digest *digest, const struct model *model)
{
	for (guint i = 0; i < model->threads->len; i++) {
		const struct thread *thread = model->threads->pdata[i];
		int64_t end_ns = thread->ended ? MIN(thread->end_ns, model->end_ns) : model->end_ns;

		end_state(digest, thread, end_ns);
	}
	wait_log_finish(&digest->waits, model);
	sample_log_finish(&digest->samples);
}

void digest_destroy(struct digest *digest)
{
	if (!digest)
		return;
	tally_deinit(&digest->tally);
	for (int kind = 0; kind < SPAN_KINDS; kind++)
		spans_deinit(&digest->spans[kind]);
	for (size_t kind = 0; kind < G_N_ELEMENTS(digest->links); kind++)
		g_array_unref(digest->links[kind].links);
	g_ptr_array_unref(digest->stacks);
	g_array_unref(digest->threads);
	wait_log_deinit(&digest->waits);
	sample_log_deinit(&digest->samples);
	g_ptr_array_unref(digest->slowest);
	g_hash_table_unref(digest->label_ids);
	g_ptr_array_unref(digest->labels);
	g_hash_table_unref(digest->definitions);
	g_free(digest);
}
