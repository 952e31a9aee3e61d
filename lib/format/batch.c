/* SPDX-License-Identifier: MIT */
/* The less frequent records of the packed batch, in both directions. */
#include "lib/format/batch.h"

#include <stdatomic.h>

#define UNIT_MORE 0x8000u

static uint8_t *put_unit(uint8_t *at, uint16_t unit)
{
	memcpy(at, &unit, sizeof(unit));
	return at + sizeof(unit);
}

uint8_t *batch_put_end(uint8_t *at)
{
	put_unit(at, 0);
	return at;
}

uint8_t *batch_put_operand(uint8_t *at, uint64_t value)
{
	for (; value >= UNIT_MORE; value >>= 15)
		at = put_unit(at, (uint16_t) (value | UNIT_MORE));
	return put_unit(at, (uint16_t) value);
}

uint8_t *batch_put_step(uint8_t *at, int64_t step)
{
	return batch_put_operand(at, batch_zigzag(step));
}

uint8_t *batch_seal(uint8_t *record, uint8_t *end, enum batch_opcode opcode)
{
	batch_put_end(end);
	/* The opcode replaces the old end mark last: no reader may find half a record. */
	atomic_thread_fence(memory_order_release);
	put_unit(record, (uint16_t) (opcode << 3));
	return end;
}

uint8_t *batch_put_entry(uint8_t *at, uint64_t ticks, int64_t step)
{
	if (batch_entry_is_short(ticks, step))
		return batch_put_short_entry(at, ticks, step);
	if (ticks < 1 << 16 && batch_step_fits(step, 29)) {
		uint64_t bits =
			((uint64_t) step << 19 | ticks << 3 | 4) & ((UINT64_C(1) << 48) - 1);

		memcpy(at, &bits, sizeof(bits));
		return at + 6;
	}

	uint8_t *end = batch_put_step(batch_put_operand(batch_operands(at), ticks), step);

	return batch_seal(at, end, BATCH_OP_ENTER);
}

uint8_t *batch_put_exit(uint8_t *at, uint64_t ticks)
{
	if (batch_exit_is_short(ticks))
		return batch_put_short_exit(at, ticks);
	return batch_seal(at, batch_put_operand(batch_operands(at), ticks), BATCH_OP_EXIT);
}

static uint8_t *put_values(uint8_t *at, struct captured_list values)
{
	at = batch_put_operand(at, values.size);
	memcpy(at, values.at, values.size);
	at[values.size] = 0;
	return at + values.size + values.size % 2;
}

uint8_t *batch_put_entry_with(uint8_t *at, uint64_t ticks, int64_t step, struct captured_list args)
{
	uint8_t *end = batch_put_step(batch_put_operand(batch_operands(at), ticks), step);

	return batch_seal(at, put_values(end, args), BATCH_OP_ENTER_WITH_VALUES);
}

uint8_t *batch_put_exit_with(uint8_t *at, uint64_t ticks, struct captured_list result)
{
	uint8_t *end = batch_put_operand(batch_operands(at), ticks);

	return batch_seal(at, put_values(end, result), BATCH_OP_EXIT_WITH_VALUES);
}

const char *batch_reader_init(struct batch_reader *reader, const uint64_t *words, size_t count)
{
	const struct batch_header *header = &reader->header;

	*reader = (struct batch_reader){ 0 };
	if (count < sizeof(*header) / sizeof(*words))
		return "it is shorter than its header";
	memcpy(&reader->header, words, sizeof(*header));
	if (header->version == 0 || header->version > BATCH_VERSION)
		return "its format version is not one that this release reads";
	if (header->length % 2 || header->length > count * sizeof(*words) - sizeof(*header))
		return "its length does not match its size";
	if (header->end.ns < header->begin.ns)
		return "it ends before it begins";
	/* A counter that went back, as after a suspend, leaves all records at the first anchor. */
	if (header->end.ticks > header->begin.ticks)
		reader->scale = (uint64_t) (((unsigned __int128) (header->end.ns - header->begin.ns)
					     << 32) /
					    (header->end.ticks - header->begin.ticks));
	reader->records = (const uint8_t *) words + sizeof(*header);
	reader->next = reader->records;
	reader->end = reader->records + header->length;
	return NULL;
}

static bool take(struct batch_reader *reader, size_t size, uint64_t *bits)
{
	if ((size_t) (reader->end - reader->next) < size)
		return false;
	*bits = 0;
	memcpy(bits, reader->next, size);
	reader->next += size;
	return true;
}

static bool take_operand(struct batch_reader *reader, uint64_t *value)
{
	uint64_t unit;

	*value = 0;
	for (unsigned int shift = 0; shift < 64 && take(reader, 2, &unit); shift += 15) {
		*value |= (unit & ~UNIT_MORE) << shift;
		if (!(unit & UNIT_MORE))
			return true;
	}
	return false;
}

static bool take_step(struct batch_reader *reader)
{
	uint64_t coded;

	if (!take_operand(reader, &coded))
		return false;
	reader->address += coded >> 1 ^ -(coded & 1);
	return true;
}

static bool take_stack(struct batch_reader *reader)
{
	if (!take_operand(reader, &reader->stack) || !take_operand(reader, &reader->depth) ||
	    !take_operand(reader, &reader->outer) || !take_operand(reader, &reader->inner) ||
	    reader->outer > reader->depth || reader->inner > reader->depth - reader->outer)
		return false;
	reader->frames_left = reader->outer + reader->inner;
	return true;
}

static bool take_values(struct batch_reader *reader)
{
	uint64_t size;

	/* What is left is a whole number of units. */
	if (!take_operand(reader, &size) || size > (uint64_t) (reader->end - reader->next))
		return false;
	reader->values = (struct captured_list){ reader->next, (uint32_t) size };
	reader->next += size + size % 2;
	return true;
}

static enum batch_item_kind take_operation(struct batch_reader *reader, uint64_t opcode)
{
	uint64_t ticks;

	if (!take_operand(reader, &ticks))
		return BATCH_DAMAGED;
	reader->ticks += ticks;
	switch (opcode) {
	case BATCH_OP_ENTER:
		return take_step(reader) ? BATCH_ENTER : BATCH_DAMAGED;
	case BATCH_OP_EXIT:
		return BATCH_EXIT;
	case BATCH_OP_UNWIND:
		return take_operand(reader, &reader->depth) ? BATCH_UNWIND : BATCH_DAMAGED;
	case BATCH_OP_STACK:
		return take_stack(reader) ? BATCH_STACK : BATCH_DAMAGED;
	case BATCH_OP_RESET:
		reader->ticks = ticks;
		reader->address = 0;
		return BATCH_RESET;
	case BATCH_OP_ENTER_WITH_VALUES:
		return take_step(reader) && take_values(reader) ? BATCH_ENTER : BATCH_DAMAGED;
	case BATCH_OP_EXIT_WITH_VALUES:
		return take_values(reader) ? BATCH_EXIT : BATCH_DAMAGED;
	default:
		return BATCH_DAMAGED;
	}
}

static enum batch_item_kind take_entry(struct batch_reader *reader, size_t size,
				       unsigned int kind_bits, unsigned int tick_bits)
{
	unsigned int unused = 64 - 8 * size;
	uint64_t bits;

	if (!take(reader, size, &bits))
		return BATCH_DAMAGED;
	reader->ticks += bits >> kind_bits & ((1u << tick_bits) - 1);
	reader->address +=
		(uint64_t) ((int64_t) (bits << unused) >> (unused + kind_bits + tick_bits));
	return BATCH_ENTER;
}

enum batch_item_kind batch_next_long(struct batch_reader *reader)
{
	uint16_t unit = 0;

	if (reader->frames_left) {
		reader->frames_left--;
		return take_step(reader) ? BATCH_FRAME : BATCH_DAMAGED;
	}
	if (reader->next < reader->end)
		memcpy(&unit, reader->next, sizeof(unit));
	if (unit == 0)
		return BATCH_END;
	if ((unit & 3) == 2)
		return take_entry(reader, 4, 2, 9);
	if ((unit & 7) == 4)
		return take_entry(reader, 6, 3, 16);
	reader->next += sizeof(unit);
	if (!(unit & 1))
		return take_operation(reader, unit >> 3);
	reader->ticks += unit >> 1;
	return BATCH_EXIT;
}
