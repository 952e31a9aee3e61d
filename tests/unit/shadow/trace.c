/* SPDX-License-Identifier: MIT */
/*
 * Replays a trace, and matches each entry with the model's next call of the same level. That leaves
 * one thing free: whether a handler's calls come before or after the hook that it interrupted.
 */
#include "tests/unit/shadow/trace.h"

#include "lib/format/batch.h"

struct replay {
	const struct trace *trace;
	const struct model *model;
	guint position, next[LEVELS];
	GPtrArray *stacks; /* by their numbers, each an array of the open calls */
	uint32_t stack;
	uint64_t ticks;
};

#define EXPECT(replay, condition, text)                                        \
	CHECK(condition, "%s record %u, at tick %" G_GUINT64_FORMAT ": " text, \
	      (replay)->trace->packed ? "packed" : "direct", (replay)->position, (replay)->ticks)

void trace_add(struct trace *trace, struct record record)
{
	g_array_append_val(trace->records, record);
}

void trace_add_batch(struct trace *trace, const uint64_t *words, size_t count)
{
	struct batch_reader reader;
	const char *error = batch_reader_init(&reader, words, count);

	CHECK(!error, "a batch is refused: %s", error);
	for (enum batch_item_kind kind; (kind = batch_next(&reader)) != BATCH_END;) {
		uint64_t ticks = reader.header.begin.ticks + reader.ticks;
		uint64_t depth = reader.frames_left < reader.inner
					 ? reader.depth - reader.frames_left
					 : reader.outer + reader.inner - reader.frames_left;

		CHECK(kind != BATCH_DAMAGED, "a batch is damaged");
		if (kind == BATCH_ENTER)
			trace_add(trace, (struct record){ RECORD_ENTER, 0, reader.address, ticks });
		else if (kind == BATCH_EXIT)
			trace_add(trace, (struct record){ RECORD_EXIT, 0, 0, ticks });
		else if (kind == BATCH_UNWIND)
			trace_add(trace, (struct record){ RECORD_UNWIND, 0, reader.depth, ticks });
		else if (kind == BATCH_STACK)
			trace_add(trace, (struct record){ RECORD_STACK, reader.depth, reader.stack,
							  ticks });
		else if (kind == BATCH_FRAME)
			trace_add(trace,
				  (struct record){ RECORD_FRAME, depth, reader.address, ticks });
	}
	CHECK(batch_offset(&reader) == reader.header.length, "a batch ends early");
}

static GPtrArray *open_calls(struct replay *replay, uint32_t stack)
{
	while (replay->stacks->len <= stack)
		g_ptr_array_add(replay->stacks, g_ptr_array_new());
	return replay->stacks->pdata[stack];
}

/* A handler's calls that waited while the session's first batch was opened get that time. */
static bool is_timely(const struct replay *replay, struct period period)
{
	uint64_t start = g_array_index(replay->trace->records, struct record, 0).ticks;

	return replay->ticks > period.from && replay->ticks <= MAX(period.to, start);
}

static const struct call *next_call(struct replay *replay, const struct record *record)
{
	unsigned int level = level_of(record->value);

	EXPECT(replay, level < LEVELS, "the program has no such function");
	for (const GPtrArray *calls = replay->model->calls[level];;) {
		EXPECT(replay, replay->next[level] < calls->len, "the program made no more calls");

		const struct call *call = calls->pdata[replay->next[level]++];

		if (!call->optional || (call->function == record->value &&
					(level > 0 || record->ticks <= call->entry.to)))
			return call;
	}
}

static void enter(struct replay *replay, const struct record *record)
{
	const struct call *call = next_call(replay, record);
	GPtrArray *open = open_calls(replay, replay->stack);
	const struct call *top = open->len ? open->pdata[open->len - 1] : NULL;

	EXPECT(replay, call->function == record->value, "the program called another function");
	if (level_of(call->function) > 0 && !call->caller)
		EXPECT(replay, !top || level_of(top->function) < level_of(call->function),
		       "a handler is inside one that was over");
	else
		EXPECT(replay, top == call->caller, "the call has the wrong caller");
	EXPECT(replay, level_of(call->function) > 0 || call->stack == replay->stack,
	       "the call is on the wrong stack");
	EXPECT(replay, !replay->trace->packed || is_timely(replay, call->entry),
	       "the entry has the wrong time");
	g_ptr_array_add(open, (void *) call);
}

static void leave(struct replay *replay, const struct record *record, enum ending ending)
{
	GPtrArray *open = open_calls(replay, replay->stack);

	EXPECT(replay, open->len > 0, "an exit has no entry");

	const struct call *call = g_ptr_array_steal_index(open, open->len - 1);

	EXPECT(replay, call->ending != STILL_OPEN, "the call did not end");
	if (!replay->trace->packed) {
		EXPECT(replay, record->value == call->function, "the exit is another call's");
		return;
	}
	EXPECT(replay, call->ending == ending || call->ending == RETURNED_OR_UNWOUND,
	       "the call ended in another way");
	EXPECT(replay, ending == UNWOUND || is_timely(replay, call->exit),
	       "the exit has the wrong time");
}

static void follow(struct replay *replay, const struct record *record)
{
	replay->ticks = record->ticks;
	if (record->kind == RECORD_STACK)
		replay->stack = (uint32_t) record->value;

	const GPtrArray *open = open_calls(replay, replay->stack);

	switch (record->kind) {
	case RECORD_ENTER:
		enter(replay, record);
		break;
	case RECORD_EXIT:
		leave(replay, record, RETURNED);
		break;
	case RECORD_UNWIND:
		EXPECT(replay, record->value <= open->len, "it unwinds to a greater depth");
		while (open->len > record->value)
			leave(replay, record, UNWOUND);
		break;
	case RECORD_STACK:
		EXPECT(replay, record->depth == open->len, "the stack has another depth");
		break;
	case RECORD_FRAME:
		EXPECT(replay,
		       ((struct call *) open->pdata[record->depth - 1])->function == record->value,
		       "the stack has another frame");
		break;
	}
}

static void check_nothing_is_left(struct replay *replay)
{
	for (unsigned int level = 0; level < LEVELS; level++) {
		const GPtrArray *calls = replay->model->calls[level];

		for (guint i = replay->next[level]; i < calls->len; i++)
			EXPECT(replay, ((struct call *) calls->pdata[i])->optional,
			       "the last calls are missing");
	}
	for (uint32_t stack = 0; stack < replay->stacks->len; stack++) {
		const GPtrArray *open = open_calls(replay, stack);

		for (guint i = 0; i < open->len; i++)
			EXPECT(replay, ((struct call *) open->pdata[i])->ending == STILL_OPEN,
			       "an entry has no exit");
	}
}

void trace_check(const struct trace *trace, const struct model *model)
{
	g_autoptr(GPtrArray) stacks =
		g_ptr_array_new_with_free_func((GDestroyNotify) g_ptr_array_unref);
	struct replay replay = { .trace = trace, .model = model, .stacks = stacks };

	for (guint i = 0; i < model->inherited->len; i++) {
		struct call *call = model->inherited->pdata[i];

		g_ptr_array_add(open_calls(&replay, call->stack), call);
	}
	for (; replay.position < trace->records->len; replay.position++)
		follow(&replay, &g_array_index(trace->records, struct record, replay.position));
	check_nothing_is_left(&replay);
}
