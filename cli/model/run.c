/* SPDX-License-Identifier: MIT */
/* Offers a run of calls to the sink, and brings the thread's stack to where the run ended. */
#include "cli/model/run.h"

#include "cli/model/internal.h"

enum batch_item_kind run_peek_long(const struct call_run *run, struct batch_cursor *cursor)
{
	struct batch_reader reader = { .next = cursor->next,
				       .end = run->records->end,
				       .ticks = cursor->ticks,
				       .address = cursor->address };
	enum batch_item_kind kind = batch_next_long(&reader);

	*cursor = (struct batch_cursor){ reader.next, reader.ticks, reader.address };
	if (reader.values.at && run->model->sink->wants_values)
		return BATCH_END;
	return kind == BATCH_ENTER || kind == BATCH_EXIT ? kind : BATCH_END;
}

const struct function *run_function_at(const struct call_run *run, uint64_t address)
{
	struct process *process = run->thread->process;
	const struct cached_function *entry = function_cache_entry(run->functions, address);

	if (entry->address == address && entry->space == function_cache_space(process))
		return entry->function;
	if (run->read_only &&
	    !g_hash_table_contains(process->space->functions, GSIZE_TO_POINTER(address)))
		return NULL;
	return function_cache_find(run->functions, run->model, process, address);
}

static inline void *begin_any(void *data G_GNUC_UNUSED, const struct function *function)
{
	return (void *) function;
}

void run_count(struct call_run *run)
{
	run_walk(run, NULL, begin_any, run_ignore_end);
}

void model_end_run(struct model *model, struct thread *thread, int64_t now_ns, int64_t child_ns,
		   const struct run_frame *open, uint32_t depth)
{
	struct call_stack *stack = thread->stack;

	if (stack->depth > 0)
		stack->frames[stack->depth - 1].child_ns += child_ns;
	for (uint32_t i = 0; i < depth; i++)
		calls_resume(model, thread, open[i].function, open[i].start_ns, open[i].child_ns);
	thread->now_ns = MAX(thread->now_ns, now_ns);
	model_note_time(model, now_ns);
}

uint64_t model_run(struct model *model, struct thread *thread, struct call_run *run)
{
	const struct sink_ops *ops = model->sink->ops;

	if (thread->stack->depth > MODEL_MAX_DEPTH - RUN_MAX_DEPTH || thread->now_ns < 0 ||
	    thread->due_ns <= thread->now_ns)
		return 0;
	run->model = model;
	run->thread = thread;
	run->read_only = false;
	run->now_ns = thread->now_ns;
	/* A point that is held back must come between the calls around it. */
	run->limit_ns = MIN(run->limit_ns, thread->due_ns - 1);
	run->calls = run->depth = 0;
	run->frames[0].child_ns = 0;
	if (ops->run)
		ops->run(model->sink, thread, run);
	else if (!ops->enter && !ops->leave)
		run_count(run);
	if (run->calls == 0 && run->depth == 0)
		return 0;
	model_end_run(model, thread, run->now_ns, run->frames[0].child_ns, run->frames + 1,
		      run->depth);
	return run->calls + run->depth;
}
