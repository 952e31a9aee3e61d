/* SPDX-License-Identifier: MIT */
/* Fills and sends batches. */
#include "lib/preload/packed.h"

#include "lib/preload/clock.h"
#include "lib/preload/emit.h"
#include "lib/preload/registry.h"
#include "lib/preload/stack.h"

/* A switch names this many frames; the reader nearly always knows the stack already. */
#define SWITCH_FRAMES 12
/* Of a stack too deep to name whole, the outermost frames say what the thread is about. */
#define OUTER_SHARE 4
/* The most that one step of calls.c appends after it has found room. */
#define STEP_RESERVE (2 + (5 + SWITCH_FRAMES) * BATCH_OPERAND_MAX + 16)
/*
 * Exits may use this many bytes past the limit. So a batch nearly always goes out at an entry,
 * before the clock is read, where the time it takes is not charged to the function.
 */
#define EXIT_RESERVE 128
/* The open frames take at most about a third of a batch, and usually a tenth. */
#define BYTES_PER_NAMED_FRAME 24
#define LONGEST_ENTRY (2 + 2 * BATCH_OPERAND_MAX)

static size_t record_capacity(void)
{
	return config.batch_size - sizeof(struct batch_header);
}

static uint32_t length_at(const struct thread *thread, const uint8_t *cursor)
{
	return (uint32_t) (cursor - spool_records(thread->slot));
}

/* The counters of two CPUs may differ by a few ticks, and time must not run backwards. */
static uint64_t advance(struct thread *thread, uint64_t ticks)
{
	uint64_t elapsed = ticks > thread->last_ticks ? ticks - thread->last_ticks : 0;

	thread->last_ticks += elapsed;
	return elapsed;
}

static int64_t step_to(struct thread *thread, uintptr_t address)
{
	int64_t step = (int64_t) (address - thread->last_address);

	thread->last_address = address;
	return step;
}

static void put_entry(struct thread *thread, struct frame *frame, uintptr_t function,
		      uint64_t ticks)
{
	packed_remember(thread, frame, ticks);

	uint64_t elapsed = advance(thread, ticks);

	STORE_RELEASE(thread->cursor,
		      batch_put_entry(thread->cursor, elapsed, step_to(thread, function)));
}

void packed_enter(struct thread *thread, uintptr_t function, uint64_t ticks)
{
	put_entry(thread, thread->top + 1, function, ticks);
	STORE_RELEASE(thread->top, thread->top + 1);
}

void packed_exit(struct thread *thread, uint64_t ticks)
{
	struct frame *frame = thread->top;

	STORE_RELEASE(thread->top, frame - 1);
	if (config.min_duration_ns && packed_is_short(thread, frame, ticks)) {
		packed_take_back(thread, frame);
		return;
	}
	thread->kept = thread->top;
	STORE_RELEASE(thread->cursor, batch_put_exit(thread->cursor, advance(thread, ticks)));
}

static void put_unwind(struct thread *thread, uint64_t ticks)
{
	uint8_t *at = batch_put_operand(batch_operands(thread->cursor), advance(thread, ticks));

	at = batch_put_operand(at, visible_depth(thread));
	STORE_RELEASE(thread->cursor, batch_seal(thread->cursor, at, BATCH_OP_UNWIND));
}

void packed_unwind(struct thread *thread, uint32_t from_depth, uint32_t depth, uint64_t ticks)
{
	struct frame *frame = thread->stack->frames + from_depth;

	STORE_RELEASE(thread->top, thread->stack->frames + depth);
	for (;
	     frame > thread->top && config.min_duration_ns && packed_is_short(thread, frame, ticks);
	     frame--)
		packed_take_back(thread, frame);
	if (frame == thread->top)
		return;
	thread->kept = thread->top;
	put_unwind(thread, ticks);
}

static void put_stack(struct thread *thread, uint32_t depth, uint32_t most, uint64_t ticks)
{
	const struct frame *frames = thread->stack->frames + 1;
	uint32_t outer = depth <= most ? depth : most / OUTER_SHARE;
	uint32_t inner = depth <= most ? 0 : most - outer;
	const uint64_t operands[] = { advance(thread, ticks), thread->stack->id, depth, outer,
				      inner };
	uint8_t *at = batch_operands(thread->cursor);

	for (size_t i = 0; i < ARRAY_SIZE(operands); i++)
		at = batch_put_operand(at, operands[i]);
	for (uint32_t i = 0; i < outer; i++)
		at = batch_put_step(at, step_to(thread, frame_function(&frames[i])));
	for (uint32_t i = depth - inner; i < depth; i++)
		at = batch_put_step(at, step_to(thread, frame_function(&frames[i])));
	STORE_RELEASE(thread->cursor, batch_seal(thread->cursor, at, BATCH_OP_STACK));
}

void packed_switched(struct thread *thread, uint64_t ticks)
{
	put_stack(thread, visible_depth(thread), SWITCH_FRAMES, ticks);
}

void packed_repair(struct thread *thread)
{
	uint64_t since_begin = thread->last_ticks - thread->slot->batch.begin.ticks;
	uint8_t *at = batch_put_operand(batch_operands(thread->cursor), since_begin);

	thread->kept = thread->stack->frames + visible_depth(thread);
	thread->last_address = 0;
	STORE_RELEASE(thread->cursor, batch_seal(thread->cursor, at, BATCH_OP_RESET));
	put_unwind(thread, thread->last_ticks);
}

/* The owner may be appending beyond END meanwhile; the header's length leaves that out. */
static void send_until(struct thread *thread, const uint8_t *end)
{
	struct spool_slot *slot = thread->slot;
	uint32_t length = length_at(thread, end);

	if (!slot->batch_open || length <= slot->batch_sent)
		return;
	slot->batch.length = (uint16_t) length;
	slot->batch.end = clock_anchor();
	EMIT(calls, &slot->thread, (const uint64_t *) &slot->batch,
	     (sizeof(slot->batch) + length + 7) / 8);
	slot->sent_time = clock_ns();
	slot->batch_sent = length;
}

bool packed_has_unsent(const struct thread *thread)
{
	return thread->slot->batch_open &&
	       length_at(thread, LOAD(thread->cursor)) > thread->slot->batch_sent;
}

void packed_flush(struct thread *thread)
{
	gate_close(thread);
	send_until(thread, LOAD_ACQUIRE(thread->cursor));
}

static void flush_if_wanted(struct thread *thread, void *data)
{
	int32_t tid = *(const int32_t *) data;

	if (tid != ANY_THREAD && tid != thread_facts(thread)->tid)
		return;
	lock_acquire(&thread->lock);
	if (!thread->gone)
		packed_flush(thread);
	lock_release(&thread->lock);
}

void packed_flush_threads(int32_t tid)
{
	registry_walk(flush_if_wanted, &tid);
}

/*
 * The outermost of the open calls that may yet turn out short, whose entries are the last
 * records; or the place above the innermost visible frame.
 */
static struct frame *first_unsettled(const struct thread *thread, uint64_t ticks)
{
	const uint8_t *sent = spool_records(thread->slot) + thread->slot->batch_sent;
	struct frame *frame = thread->stack->frames + visible_depth(thread);

	while (config.min_duration_ns && thread->slot->batch_open &&
	       packed_is_short(thread, frame, ticks) && frame->undo_cursor >= sent)
		frame--;
	return frame + 1;
}

static void send_before(struct thread *thread, const struct frame *unsettled)
{
	bool any = config.min_duration_ns &&
		   unsettled <= thread->stack->frames + visible_depth(thread);

	send_until(thread, any ? unsettled->undo_cursor : LOAD_ACQUIRE(thread->cursor));
}

void packed_flush_settled(struct thread *thread)
{
	/* Inside a hook, frames and records may disagree; the next round will do. */
	if (!config.min_duration_ns || !LOAD_ACQUIRE(thread->busy))
		send_before(thread, first_unsettled(thread, clock_ticks()));
}

static void open_batch(struct thread *thread, uint32_t depth, uint64_t ticks)
{
	struct spool_slot *slot = thread->slot;

	STORE(slot->batch_open, false);
	signal_fence();
	slot->batch = (struct batch_header){
		.version = THREADLINE_FORMAT_VERSION,
		.previous_length = thread->previous_length,
		.sequence = thread->next_batch++,
		.begin = clock_anchor_at(ticks),
	};
	slot->batch_sent = 0;
	STORE(thread->cursor, spool_records(slot));
	thread->exit_limit = spool_records(slot) + record_capacity() - STEP_RESERVE;
	thread->cursor_limit = thread->exit_limit - EXIT_RESERVE;
	thread->last_ticks = slot->batch.begin.ticks;
	thread->last_address = 0;
	thread->kept = thread->stack->frames + depth;
	if (config.min_duration_ns)
		thread->min_ticks = clock_ns_to_ticks(config.min_duration_ns, clock_anchor());
	put_stack(thread, depth, (uint32_t) (record_capacity() / BYTES_PER_NAMED_FRAME),
		  thread->last_ticks);
	signal_fence();
	STORE(slot->batch_open, true);
}

void packed_rotate(struct thread *thread, uint64_t ticks)
{
	struct frame *innermost = thread->stack->frames + visible_depth(thread);
	struct frame *carried = first_unsettled(thread, ticks);

	/* Too many to move to the next batch: they stay, whatever their duration. */
	if ((size_t) (innermost + 1 - carried) > record_capacity() / 4 / LONGEST_ENTRY)
		carried = innermost + 1;
	send_before(thread, carried);
	thread->previous_length =
		thread->slot->batch_open ? (uint16_t) thread->slot->batch_sent : 0;
	open_batch(thread, (uint32_t) (carried - 1 - thread->stack->frames),
		   carried <= innermost ? carried->start : ticks);
	for (; carried <= innermost; carried++)
		put_entry(thread, carried, frame_function(carried), carried->start);
}

void packed_abandon(struct thread *thread)
{
	STORE(thread->slot->batch_open, false);
	/* The hole in the sequence tells a restarted session that it missed calls. */
	thread->next_batch++;
}
