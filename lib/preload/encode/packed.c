/* SPDX-License-Identifier: MIT */
/* Fills and sends batches. */
#include "lib/preload/encode/packed.h"

#include "lib/preload/base/clock.h"
#include "lib/preload/base/debug.h"
#include "lib/preload/base/pool.h"
#include "lib/preload/output/output.h"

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

static uint32_t length_at(const struct packer *packer, const uint8_t *cursor)
{
	return (uint32_t) (cursor - spool_records(packer->slot));
}

bool packed_init(struct packer *packer)
{
	packer->slot = output_acquire_slot();
	packer->open = false;
	packer->next_batch = packer->calls = packer->tallied = 0;
	packer->tallies = packer->slot && config.light ? spool_tallies(packer->slot) : NULL;
	return packer->slot;
}

static void set_owner(struct spool_slot *slot, int32_t tid, uint64_t start_time)
{
	spool_begin_change(&slot->changes);
	slot->tid = tid;
	slot->start_time = start_time;
	slot->open = false;
	slot->end_time = slot->taken = 0;
	slot->deferred_calls = slot->wait.size = 0;
	spool_end_change(&slot->changes);
}

void packed_name_slot(struct packer *packer)
{
	set_owner(packer->slot, packer->facts->tid, packer->facts->start_time);
}

void packed_deinit(struct packer *packer)
{
	if (packer->slot)
		set_owner(packer->slot, 0, 0);
	output_release_slot(packer->slot);
	packer->slot = NULL;
	packer->tallies = NULL;
	packer->open = false;
}

/* The counters of two CPUs may differ by a few ticks, and time must not run backwards. */
static uint64_t advance(struct packer *packer, uint64_t ticks)
{
	uint64_t elapsed = ticks > packer->last_ticks ? ticks - packer->last_ticks : 0;

	packer->last_ticks += elapsed;
	return elapsed;
}

static int64_t step_to(struct packer *packer, uintptr_t address)
{
	int64_t step = (int64_t) (address - packer->last_address);

	packer->last_address = address;
	return step;
}

static void put_entry(struct packer *packer, struct frame *frame, uintptr_t function,
		      uint64_t ticks, struct captured_list args)
{
	if (packer->min_ticks)
		packed_remember(packer, frame, ticks);

	uint64_t elapsed = advance(packer, ticks);
	int64_t step = step_to(packer, function);

	STORE_RELEASE(packer->cursor,
		      args.at ? batch_put_entry_with(packer->cursor, elapsed, step, args)
			      : batch_put_entry(packer->cursor, elapsed, step));
	signal_fence();
	STORE(packer->calls, packer->calls + 1);
}

void packed_enter(struct packer *packer, uintptr_t function, uint64_t ticks,
		  struct captured_list args)
{
	put_entry(packer, packer->shadow->top + 1, function, ticks, args);
	STORE_RELEASE(packer->shadow->top, packer->shadow->top + 1);
}

void packed_exit(struct packer *packer, uint64_t ticks, struct captured_list result)
{
	struct frame *frame = packer->shadow->top;

	STORE_RELEASE(packer->shadow->top, frame - 1);
	if (packer->min_ticks && packed_is_short(packer, packer->shadow, frame, ticks)) {
		packed_take_back(packer, frame);
		return;
	}
	packer->shadow->kept = packer->shadow->top;
	ticks = advance(packer, ticks);
	STORE_RELEASE(packer->cursor, result.at ? batch_put_exit_with(packer->cursor, ticks, result)
						: batch_put_exit(packer->cursor, ticks));
}

static void put_unwind(struct packer *packer, uint64_t ticks)
{
	uint8_t *at = batch_put_operand(batch_operands(packer->cursor), advance(packer, ticks));

	at = batch_put_operand(at, visible_depth(packer->shadow));
	STORE_RELEASE(packer->cursor, batch_seal(packer->cursor, at, BATCH_OP_UNWIND));
}

void packed_unwind(struct packer *packer, uint32_t from_depth, uint32_t depth, uint64_t ticks)
{
	struct frame *frame = packer->shadow->stack->frames + from_depth;

	STORE_RELEASE(packer->shadow->top, packer->shadow->stack->frames + depth);
	for (; frame > packer->shadow->top && packer->min_ticks &&
	       packed_is_short(packer, packer->shadow, frame, ticks);
	     frame--)
		packed_take_back(packer, frame);
	if (frame == packer->shadow->top)
		return;
	packer->shadow->kept = packer->shadow->top;
	put_unwind(packer, ticks);
}

static void put_stack(struct packer *packer, uint32_t depth, uint32_t most, uint64_t ticks)
{
	const struct frame *frames = packer->shadow->stack->frames + 1;
	uint32_t outer = depth <= most ? depth : most / OUTER_SHARE;
	uint32_t inner = depth <= most ? 0 : most - outer;
	const uint64_t operands[] = { advance(packer, ticks), packer->shadow->stack->id, depth,
				      outer, inner };
	uint8_t *at = batch_operands(packer->cursor);

	for (size_t i = 0; i < ARRAY_SIZE(operands); i++)
		at = batch_put_operand(at, operands[i]);
	for (uint32_t i = 0; i < outer; i++)
		at = batch_put_step(at, step_to(packer, frame_function(&frames[i])));
	for (uint32_t i = depth - inner; i < depth; i++)
		at = batch_put_step(at, step_to(packer, frame_function(&frames[i])));
	STORE_RELEASE(packer->cursor, batch_seal(packer->cursor, at, BATCH_OP_STACK));
}

void packed_switched(struct packer *packer, uint64_t ticks)
{
	STORE(packer->flags, 0);
	put_stack(packer, visible_depth(packer->shadow), SWITCH_FRAMES, ticks);
}

void packed_resync(struct packer *packer)
{
	uint64_t since_begin = packer->last_ticks - packer->header.begin.ticks;
	uint8_t *at = batch_put_operand(batch_operands(packer->cursor), since_begin);

	packer->shadow->kept = packer->shadow->stack->frames + visible_depth(packer->shadow);
	packer->last_address = 0;
	/* The hook that was left may not have counted its entry. */
	STORE(packer->flags, 0);
	STORE_RELEASE(packer->cursor, batch_seal(packer->cursor, at, BATCH_OP_RESET));
	put_unwind(packer, packer->last_ticks);
}

/* The owner may be appending beyond END meanwhile; the header's length leaves that out. */
static void send_until(struct packer *packer, const uint8_t *end)
{
	struct spool_slot *slot = packer->slot;
	uint32_t length = packer->open ? length_at(packer, end) : 0;

	if (length <= packer->sent)
		return;
	ASSERT(length <= record_capacity());
	packer->sent = length;
	/* The collector has done it, while the thread was idle. */
	if (LOAD(slot->taken) == spool_taken(slot->changes, length))
		return;
	packer->header.length = (uint16_t) length;
	packer->header.flags = LOAD(packer->flags);
	packer->header.end = clock_anchor();
	slot->batch = packer->header;
	if (EMIT(calls, .pid = packer->facts->pid, .tid = packer->facts->tid,
		 .words = { (const uint64_t *) &slot->batch,
			    (sizeof(slot->batch) + length + 7) / 8 },
		 .earlier_calls = packer->earlier_calls))
		STORE_RELEASE(slot->sent, length);
}

bool packed_is_overdue(const struct packer *packer, uint64_t ns)
{
	return packer->open && packer->header.begin.ns <= ns &&
	       length_at(packer, LOAD(packer->cursor)) > packer->sent;
}

uint64_t packed_muted_calls(const struct packer *packer)
{
	uint32_t used = packer->tallies ? output_tallies_used() : 0;
	uint64_t sum = 0;

	for (uint32_t i = 0; i < used; i++)
		sum += LOAD(packer->tallies[i].calls);
	return sum;
}

void packed_send_tallies(struct packer *packer, bool anyway)
{
	uint64_t sum = packed_muted_calls(packer);
	uint32_t used = output_tallies_used();

	if (sum == 0 || (sum == packer->tallied && !anyway))
		return;
	packer->tallied = sum;
	for (uint32_t first = 0; first < used; first += TALLIES_PER_EVENT)
		EMIT(tallies, .pid = packer->facts->pid, .tid = packer->facts->tid, .first = first,
		     .pairs = { &packer->tallies[first].function,
				2 * (uint32_t) min_size(used - first, TALLIES_PER_EVENT) });
}

void packed_flush(struct packer *packer)
{
	gate_close(packer->gate);
	send_until(packer, LOAD_ACQUIRE(packer->cursor));
	packed_send_tallies(packer, false);
}

/*
 * The outermost of the open calls that may yet turn out short, whose entries are the last
 * records; or the place above the innermost visible frame.
 */
static struct frame *first_unsettled(const struct packer *packer, uint64_t ticks)
{
	const uint8_t *sent = spool_records(packer->slot) + packer->sent;
	struct frame *frame = packer->shadow->stack->frames + visible_depth(packer->shadow);

	while (packer->min_ticks && packer->open &&
	       packed_is_short(packer, packer->shadow, frame, ticks) &&
	       frame->undo_cursor >= sent && frame->undo_cursor < LOAD(packer->cursor))
		frame--;
	return frame + 1;
}

static void send_before(struct packer *packer, const struct frame *unsettled)
{
	bool any = packer->min_ticks &&
		   unsettled <= packer->shadow->stack->frames + visible_depth(packer->shadow);

	send_until(packer, any ? unsettled->undo_cursor : LOAD_ACQUIRE(packer->cursor));
}

void packed_flush_settled(struct packer *packer)
{
	/* While the thread is in a hook, its frames and records may disagree: send nothing for now.
	 */
	if (!packer->min_ticks || !LOAD_ACQUIRE(packer->gate->busy))
		send_before(packer, first_unsettled(packer, clock_ticks()));
	packed_send_tallies(packer, false);
}

static void open_batch(struct packer *packer, uint32_t depth, uint64_t ticks)
{
	struct spool_slot *slot = packer->slot;
	struct batch_anchor now = clock_anchor();

	packer->header = (struct batch_header){
		.version = config.has_args ? BATCH_VERSION : BATCH_VERSION_WITHOUT_VALUES,
		.previous_length = packer->open ? (uint16_t) packer->sent : 0,
		.sequence = packer->next_batch++,
		.begin = clock_anchor_at(ticks, now),
	};
	STORE(packer->flags, packer->shadow->stack->id == 0 ? BATCH_SKIPPABLE : 0);
	packer->open = true;
	packer->sent = 0;
	packer->earlier_calls = packer->calls;
	packer->exit_limit = spool_records(slot) + record_capacity() - STEP_RESERVE -
			     (config.has_args ? CAPTURED_MAX : 0);
	packer->cursor_limit = packer->exit_limit - EXIT_RESERVE;
	packer->last_ticks = packer->header.begin.ticks;
	packer->last_address = 0;
	packer->min_ticks =
		config.min_duration_ns ? clock_ns_to_ticks(config.min_duration_ns, now) : 0;
	/* The flusher closes the gate of a thread whose batch it has sent; the collector cannot. */
	packer->stale_ticks =
		output_is_spooled()
			? (ticks > now.ticks ? ticks : now.ticks) + 1 +
				  clock_ns_to_ticks(SPOOL_BATCH_LIFE_MS * NS_PER_MS, now)
			: UINT64_MAX;
	packer->shadow->kept = packer->shadow->stack->frames + depth;

	spool_begin_change(&slot->changes);
	slot->open = true;
	slot->sent = 0;
	slot->earlier_calls = packer->earlier_calls;
	slot->batch = packer->header;
	STORE(packer->cursor, spool_records(slot));
	put_stack(packer, depth, (uint32_t) (record_capacity() / BYTES_PER_NAMED_FRAME),
		  packer->last_ticks);
	spool_end_change(&slot->changes);
}

static void rotate(struct packer *packer, uint64_t ticks)
{
	struct frame *innermost = packer->shadow->stack->frames + visible_depth(packer->shadow);
	struct frame *carried = first_unsettled(packer, ticks);
	/* Their arguments are only in their records, which the next batch overwrites. */
	size_t size =
		config.has_args && carried <= innermost ? packer->cursor - carried->undo_cursor : 0;
	uint8_t *copy =
		size && size + LONGEST_ENTRY <= record_capacity() / 4 ? pool_alloc(size) : NULL;
	struct batch_reader records = { .next = copy, .end = copy ? copy + size : NULL };

	if (copy)
		memcpy(copy, carried->undo_cursor, size);
	/* Too many to move to the next batch: they stay, whatever their duration. */
	else if (size || (size_t) (innermost + 1 - carried) > record_capacity() / 4 / LONGEST_ENTRY)
		carried = innermost + 1;
	send_before(packer, carried);
	STORE(packer->calls, packer->calls - (uint64_t) (innermost + 1 - carried));
	open_batch(packer, (uint32_t) (carried - 1 - packer->shadow->stack->frames),
		   carried <= innermost ? carried->start : ticks);
	for (; carried <= innermost; carried++) {
		if (copy)
			batch_next_long(&records);
		put_entry(packer, carried, frame_function(carried), carried->start,
			  batch_values(&records));
	}
	pool_free(copy, size);
}

void packed_make_room(struct packer *packer, uint64_t ticks)
{
	if (!ticks)
		ticks = clock_ticks();
	if (!packer->open || packer->sent || !packed_has_room(packer, false, ticks))
		rotate(packer, ticks);
}

void packed_abandon(struct packer *packer)
{
	if (!packer->open)
		return;
	packer->open = false;
	/* The hole in the sequence tells a restarted session that it missed calls. */
	packer->next_batch++;
}
