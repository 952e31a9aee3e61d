/* SPDX-License-Identifier: MIT */
/* Everything is copied first, and believed only if the slot still says the same afterwards. */
#include "cli/collector/slot.h"

#define RECORDS_MAX (SPOOL_BATCH_SIZE_MAX - sizeof(struct batch_header))
/* Most batches that the collector takes are short, and reading an unused page would allocate it. */
#define FIRST_COPY_SIZE 2048
/* As in the library. A deeper stack record is damage. */
#define DEPTH_MAX (1 << 20)

static const uint8_t *records_of(const struct spool_slot *slot)
{
	return (const uint8_t *) (slot + 1);
}

/* The reader's side of a sequence lock. The fence keeps the data's loads before the count's. */
static bool is_unchanged(const uint32_t *changes, uint32_t before)
{
	__atomic_thread_fence(__ATOMIC_ACQUIRE);
	return before % 2 == 0 && SHARED_LOAD(*changes) == before;
}

bool slot_view(const struct spool_slot *slot, struct slot_view *view)
{
	view->changes = SHARED_LOAD(slot->changes);
	view->tid = SHARED_LOAD(slot->tid);
	view->start_time = SHARED_LOAD(slot->start_time);
	view->end_time = SHARED_LOAD(slot->end_time);
	view->open = SHARED_LOAD(slot->open);
	view->sent = SHARED_LOAD(slot->sent);
	view->deferred_calls = SHARED_LOAD(slot->deferred_calls);
	view->earlier_calls = SHARED_LOAD(slot->earlier_calls);
	memcpy(&view->batch, &slot->batch, sizeof(view->batch));
	return is_unchanged(&slot->changes, view->changes) && view->tid > 0;
}

bool slot_has_records_after(const struct spool_slot *slot, uint32_t offset)
{
	return offset < RECORDS_MAX &&
	       SHARED_LOAD(*(const uint16_t *) (records_of(slot) + (offset & ~1u)));
}

struct words batch_copy_words(struct batch_copy *copy, uint32_t length)
{
	copy->header.length = (uint16_t) length;
	return (struct words){ copy->words, (sizeof(copy->header) + length + 7) / 8 };
}

static bool start_reading(struct batch_copy *copy, uint32_t length, struct batch_reader *reader)
{
	struct words words = batch_copy_words(copy, length);

	return !batch_reader_init(reader, words.at, words.count);
}

/* Finds the end of the whole records among the first SIZE bytes. False if it may lie beyond them.
 */
static bool measure(struct batch_copy *copy, uint32_t size)
{
	struct batch_reader reader;
	enum batch_item_kind kind;

	copy->length = copy->settled = 0;
	copy->calls = 0;
	if (!start_reading(copy, size, &reader))
		return true;
	while ((kind = batch_next(&reader)) < BATCH_END) {
		if (reader.frames_left)
			continue;
		copy->length = (uint32_t) batch_offset(&reader);
		copy->calls += kind == BATCH_ENTER;
		if (kind != BATCH_ENTER)
			copy->settled = copy->length;
	}
	return kind == BATCH_END && copy->length < size;
}

bool slot_copy_batch(const struct spool_slot *slot, const struct slot_view *view,
		     struct batch_anchor now, struct batch_copy *copy)
{
	uint8_t *records = (uint8_t *) copy->words + sizeof(copy->header);

	copy->header = view->batch;
	copy->header.end = now;
	/* They speak only of the records that the thread itself has sent. */
	copy->header.flags = 0;
	memcpy(records, records_of(slot), FIRST_COPY_SIZE);
	if (!measure(copy, FIRST_COPY_SIZE)) {
		memcpy(records, records_of(slot), RECORDS_MAX);
		measure(copy, RECORDS_MAX);
	}
	/* memcpy() reads in any order, so it may have put a new record before bytes that are older.
	 */
	return copy->length > 0 && memcmp(records, records_of(slot), copy->length) == 0 &&
	       is_unchanged(&slot->changes, view->changes);
}

/* Each stack record replaces all frames, and playing a deep one takes long. */
static void skip_to_last_stack(struct batch_reader *reader)
{
	struct batch_reader ahead = *reader, before = ahead;

	for (enum batch_item_kind kind; (kind = batch_next(&ahead)) < BATCH_END; before = ahead)
		if (kind == BATCH_STACK)
			*reader = before;
}

uint32_t batch_copy_stack(struct batch_copy *copy, GArray *frames)
{
	struct batch_reader reader;
	enum batch_item_kind kind;

	g_array_set_size(frames, 0);
	if (!start_reading(copy, copy->length, &reader))
		return 0;
	skip_to_last_stack(&reader);
	while ((kind = batch_next(&reader)) < BATCH_END && reader.depth <= DEPTH_MAX) {
		if (kind == BATCH_FRAME && frames->len == reader.outer)
			g_array_set_size(frames, reader.depth - reader.inner);
		if (kind == BATCH_ENTER || kind == BATCH_FRAME)
			g_array_append_val(frames, reader.address);
		else if (kind == BATCH_EXIT)
			g_array_set_size(frames, frames->len - (frames->len > 0));
		else if (kind == BATCH_UNWIND)
			g_array_set_size(frames, MIN(frames->len, reader.depth));
		else if (kind == BATCH_STACK)
			g_array_set_size(frames, 0);
	}
	return (uint32_t) reader.stack;
}

bool slot_copy_wait(const struct spool_slot *slot, struct wait_copy *copy)
{
	union event_fields fields;
	enum event_id id;

	copy->changes = SHARED_LOAD(slot->wait.changes);

	uint32_t size = SHARED_LOAD(slot->wait.size);

	if (size == 0 || size > sizeof(copy->message))
		return false;
	memcpy(copy->message, slot->wait.message, size);
	if (!is_unchanged(&slot->wait.changes, copy->changes) ||
	    !message_parse(copy->message, size, &id, &fields) || id != EVENT_wait_pending)
		return false;
	copy->fields = fields.wait_pending;
	return true;
}
