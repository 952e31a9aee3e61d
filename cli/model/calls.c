/* SPDX-License-Identifier: MIT */
/* Call stacks, rebuilt from entries and exits. */
#include "cli/model/internal.h"

/* Moves the thread to a time, or keeps it where it is if that lies behind. */
static inline int64_t advance(struct model *model, struct thread *thread, int64_t time_ns)
{
	if (G_UNLIKELY(time_ns >= thread->due_ns))
		points_release(model, thread, time_ns);
	if (G_UNLIKELY(time_ns < thread->now_ns))
		return thread->now_ns;
	thread->now_ns = time_ns;
	model_note_time(model, time_ns);
	return time_ns;
}

static inline void enter(struct model *model, struct thread *thread,
			 const struct function *function, int64_t time_ns, int64_t child_ns,
			 bool inherited, const GString *args)
{
	struct call_stack *stack = thread->stack;

	time_ns = advance(model, thread, time_ns);
	if (G_UNLIKELY(stack->depth == stack->capacity)) {
		if (stack->depth == MODEL_MAX_DEPTH) {
			model->dropped_calls++;
			return;
		}
		stack->capacity = MAX(8, stack->capacity * 2);
		stack->frames = g_renew(struct frame, stack->frames, stack->capacity);
	}

	struct frame *frame = &stack->frames[stack->depth++];

	*frame = (struct frame){ .function = function,
				 .start_ns = time_ns,
				 .child_ns = child_ns,
				 .values = args ? g_bytes_new(args->str, args->len) : NULL,
				 .inherited = inherited };
	if (model->sink->ops->enter)
		model->sink->ops->enter(model->sink, thread, frame);
}

void model_enter(struct model *model, struct thread *thread, const struct function *function,
		 int64_t time_ns, bool inherited)
{
	enter(model, thread, function, time_ns, 0, inherited, NULL);
}

void model_enter_with(struct model *model, struct thread *thread, const struct function *function,
		      int64_t time_ns, const GString *args)
{
	enter(model, thread, function, time_ns, 0, false, args);
}

void model_add_values(struct thread *thread, const GString *more)
{
	struct frame *frame = &thread->stack->frames[thread->stack->depth - 1];
	GByteArray *all =
		frame->values ? g_bytes_unref_to_array(frame->values) : g_byte_array_new();

	g_byte_array_append(all, (const guint8 *) more->str, more->len);
	frame->values = g_byte_array_free_to_bytes(all);
}

void calls_resume(struct model *model, struct thread *thread, const struct function *function,
		  int64_t time_ns, int64_t child_ns)
{
	enter(model, thread, function, time_ns, child_ns, false, NULL);
}

void model_leave(struct model *model, struct thread *thread, int64_t time_ns, enum call_end how)
{
	struct call_stack *stack = thread->stack;

	if (G_UNLIKELY(stack->depth == 0))
		return;

	struct frame *frame = &stack->frames[stack->depth - 1];

	/* A coroutine's frame may have begun on another thread, with another clock error. */
	time_ns = advance(model, thread, MAX(time_ns, frame->start_ns + frame->child_ns));
	if (model->sink->ops->leave)
		model->sink->ops->leave(model->sink, thread, frame, time_ns, how);
	if (G_UNLIKELY(frame->values))
		g_bytes_unref(frame->values);
	if (--stack->depth > 0)
		frame[-1].child_ns += time_ns - frame->start_ns;
}

void model_unwind(struct model *model, struct thread *thread, uint32_t depth, int64_t time_ns,
		  enum call_end how)
{
	while (thread->stack->depth > depth)
		model_leave(model, thread, time_ns, how);
}

bool model_leave_function(struct model *model, struct thread *thread,
			  const struct function *function, int64_t time_ns, enum call_end how)
{
	for (uint32_t depth = thread->stack->depth; depth > 0; depth--) {
		if (thread->stack->frames[depth - 1].function != function)
			continue;
		model_unwind(model, thread, depth, time_ns, CALL_UNWOUND);
		model_leave(model, thread, time_ns, how);
		return true;
	}
	return false;
}

void model_gap(struct model *model, struct thread *thread, int64_t to_ns)
{
	int64_t from_ns = MAX(thread->now_ns, thread->first_ns);

	model_unwind(model, thread, 0, thread->now_ns, CALL_GAP);
	if (thread->stack != &thread->own_stack) {
		model_switch_stack(model, thread, &thread->own_stack, thread->now_ns);
		model_unwind(model, thread, 0, thread->now_ns, CALL_GAP);
	}
	if (model->sink->ops->gap)
		model->sink->ops->gap(model->sink, thread, from_ns, MAX(from_ns, to_ns));
	advance(model, thread, to_ns);
}

struct call_stack *model_stack_create(struct model *model, struct process *process)
{
	struct call_stack *stack = g_new0(struct call_stack, 1);

	stack->id = model->stacks->len;
	stack->number = ++process->space->coroutines;
	g_ptr_array_add(model->stacks, stack);
	g_ptr_array_add(process->space->stacks, stack);
	return stack;
}

void model_switch_stack(struct model *model, struct thread *thread, struct call_stack *stack,
			int64_t time_ns)
{
	struct call_stack *from = thread->stack;

	if (stack == from)
		return;
	/* After a loss, the thread that ran it last may not have been seen to let go. */
	if (stack->thread && stack->thread->stack == stack)
		model_switch_stack(model, stack->thread, &stack->thread->own_stack,
				   stack->thread->now_ns);
	time_ns = advance(model, thread, time_ns);
	thread->stack = stack;
	stack->thread = thread;
	if (model->sink->ops->stack_switched)
		model->sink->ops->stack_switched(model->sink, thread, from, time_ns);
}

void calls_close_all(struct model *model, const GPtrArray *stacks, int64_t time_ns)
{
	/* First the stacks that are running, so that a sink sees each thread where it stopped. */
	for (int suspended = 0; suspended <= 1; suspended++) {
		for (guint i = 0; i < stacks->len; i++) {
			struct call_stack *stack = stacks->pdata[i];
			struct thread *thread = stack->thread;

			if (stack->depth == 0 || (!suspended && thread->stack != stack))
				continue;
			model_switch_stack(model, thread, stack, time_ns);
			model_unwind(model, thread, 0, time_ns, CALL_OPEN);
		}
	}
}
