/* SPDX-License-Identifier: MIT */
/* Pushes and pops for the general path, through the filters that depend on the stack. */
#include "lib/preload/calls/frames.h"

#include "lib/preload/base/clock.h"
#include "lib/preload/calls/light.h"
#include "lib/preload/calls/trigger.h"
#include "lib/preload/calls/values.h"
#include "lib/preload/patch/capture.h"
#include "lib/preload/session/filter.h"
#include "lib/preload/session/muted.h"
#include "lib/preload/state/process.h"

#define NO_VALUES ((struct captured_list){ 0 })

static void show(struct thread *thread, enum op_kind kind, uintptr_t function, uintptr_t call_site,
		 bool shown, struct captured_list values)
{
	if (!(thread->gate.encodings & ENCODING_DIRECT))
		return;
	if (unlikely(values.at))
		direct_emit_values(&thread->direct, kind, function, values);
	if (!shown)
		direct_emit(&thread->direct, kind, function, call_site);
	STORE(thread->direct.events, thread->direct.events + 1);
}

/* The clock was not read for an op that seemed to need no record. */
static uint64_t or_now(uint64_t ticks)
{
	return ticks ? ticks : clock_ticks();
}

static bool is_chosen(uintptr_t function)
{
	return filter_verdict(function) & VERDICT_ANY(VERDICT_ONLY);
}

/* Whether --only gives a frame to a call of FUNCTION, on top of DEPTH others. */
static bool only_admits(struct stack *stack, uint32_t depth, uintptr_t function)
{
	uint32_t generation = LOAD_ACQUIRE(config.generation);

	if (unlikely(stack->generation != generation)) {
		stack->generation = generation;
		for (stack->outside = 0; stack->outside < depth; stack->outside++)
			if (is_chosen(frame_function(&stack->frames[stack->outside + 1])))
				break;
	}
	if (depth > stack->outside)
		return true;
	stack->outside = depth;
	return is_chosen(function);
}

/* The hook of a function with a signature, whose call has been counted already. */
static bool follows_patched_entry(const struct op *op)
{
	return op->way_in == WAY_HOOK && filter_verdict(op->function) & VERDICT_ARGS;
}

void frames_enter(struct thread *thread, const struct op *op)
{
	ASSERT(LOAD(thread->gate.busy));

	struct frame *frame = thread->shadow.top + 1;
	uint32_t depth = shadow_depth(&thread->shadow);
	bool visible = depth < thread->shadow.max_depth;
	struct captured_list args = NO_VALUES;

	if (unlikely(op->values))
		args = (struct captured_list){ op->values->arguments, (uint32_t) op->values->size };
	if (frame_absorbs_entry(thread->shadow.top, op))
		return;
	if (config.has_only && !only_admits(thread->shadow.stack, depth, op->function))
		return;
	if (unlikely(frame > thread->shadow.top_limit)) {
		thread->shadow.stack->excess++;
		shadow_expect(&thread->shadow, thread->shadow.extent);
		process_count_dropped(visible && thread->gate.encodings &&
				      !follows_patched_entry(op));
		return;
	}
	process_count_dropped(visible && thread->gate.encodings == ENCODING_COUNTED);
	if (visible)
		show(thread, OP_ENTER, op->function, op->call_site, op->shown, args);
	frame->function = op->function;
	frame->sp = op->sp;
	frame->call_site = op->values ? (uintptr_t) op->values->signature | FRAME_HAS_SIGNATURE
				      : op->call_site;
	frame->hook_return = op->hook_return;
	light_begin_frame(frame, op->ticks);
	if (visible && thread->gate.encodings & ENCODING_PACKED)
		packed_enter(&thread->packer, op->function, or_now(op->ticks), args);
	else
		STORE_RELEASE(thread->shadow.top, frame);
}

static ALWAYS_INLINE void leave(struct thread *thread, const struct op *op,
				struct captured_list result)
{
	struct frame *frame = thread->shadow.top;
	uint32_t depth = shadow_depth(&thread->shadow);

	if (unlikely(thread->shadow.stack->excess)) {
		thread->shadow.stack->excess--;
		return;
	}
	if (unlikely(frame->function != op->function)) {
		if (frame_function(frame) == op->function)
			frames_unwind(thread, depth - 1, op->ticks);
		return;
	}
	if (depth > thread->shadow.max_depth) {
		STORE_RELEASE(thread->shadow.top, frame - 1);
		return;
	}
	show(thread, OP_EXIT, op->function, op->call_site, op->shown, result);
	if (thread->gate.encodings & ENCODING_PACKED)
		packed_exit(&thread->packer, or_now(op->ticks), result);
	else
		STORE_RELEASE(thread->shadow.top, frame - 1);
	if (config.trigger_ns && filter_verdict(op->function) & VERDICT_ANY(VERDICT_TRIGGER))
		trigger_check(thread, op->function, frame->start, op->ticks);
	if (config.light) {
		muted_weigh(frame->function, light_share(frame, op->ticks), op->ticks);
		light_end_frame(frame, op->ticks);
	}
}

void frames_exit(struct thread *thread, const struct op *op)
{
	const struct frame *frame = thread->shadow.top;

	/* A frame with a signature ends at the return, when there is a result. */
	if (likely(!frame_signature(frame)) || frame->function != op->function ||
	    thread->shadow.stack->excess)
		leave(thread, op, NO_VALUES);
}

static struct captured_list result_of(const struct thread *thread, const struct op *op,
				      uint8_t *buffer)
{
	const struct frame *frame = thread->shadow.top;
	bool has_returned = op->kind == OP_RETURN && op->values;

	/* The signature goes with its module, which a function can unload by a tail call. */
	if (likely(!frame_signature(frame)) || !thread->gate.encodings ||
	    !(filter_verdict(frame->function) & VERDICT_ARGS))
		return NO_VALUES;
	return capture_result(frame_signature(frame), has_returned ? &op->values->returned : NULL,
			      op->late, buffer);
}

void frames_return(struct thread *thread, const struct op *op)
{
	struct frame *frame = thread->shadow.top;
	uint64_t buffer[CAPTURED_RESULT_MAX / sizeof(uint64_t)];

	if (frame->sp != op->sp && !thread->shadow.stack->excess)
		return;
	/* If an exception seemed to be leaving it, something inside has caught that. */
	STORE(frame->function, frame_function(frame));
	leave(thread,
	      &(struct op){
		      .function = frame->function, .call_site = op->call_site, .ticks = op->ticks },
	      result_of(thread, op, (uint8_t *) buffer));
}

void frames_unwind(struct thread *thread, uint32_t depth, uint64_t ticks)
{
	struct frame *frames = thread->shadow.stack->frames;
	uint32_t visible = visible_depth(&thread->shadow);

	thread->shadow.stack->excess = 0;
	if (depth >= shadow_depth(&thread->shadow))
		return;
	STORE_RELEASE(thread->shadow.top, frames + (depth > visible ? depth : visible));
	if (depth >= visible)
		return;
	/* A session that catches up in between must find the stack as far as it was closed. */
	while (thread->gate.encodings & ENCODING_DIRECT && shadow_depth(&thread->shadow) > depth) {
		show(thread, OP_EXIT, frame_function(thread->shadow.top), 0, false, NO_VALUES);
		STORE_RELEASE(thread->shadow.top, thread->shadow.top - 1);
	}
	if (thread->gate.encodings & ENCODING_PACKED)
		packed_unwind(&thread->packer, visible, depth, or_now(ticks));
	else
		STORE_RELEASE(thread->shadow.top, frames + depth);
}

void frames_tag_unwinding(struct thread *thread, bool unwinding)
{
	for (struct frame *frame = thread->shadow.top;
	     frame > thread->shadow.stack->frames && frame->sp == thread->shadow.top->sp; frame--)
		STORE(frame->function, frame_function(frame) | (unwinding ? FRAME_UNWINDING : 0));
}
