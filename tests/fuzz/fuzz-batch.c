/* SPDX-License-Identifier: MIT */
/* The batch codec: any words decode within bounds, and any calls come back as they were put. */
#include "lib/format/batch.h"
#include "tests/fuzz/fuzz.h"

struct call {
	uint64_t ticks;
	int64_t step;
	uint8_t ticks_shift, step_shift; /* so that values of every width are likely */
	uint8_t is_exit;
} __attribute__((packed));

/* An opcode with two operands, and what a writer may touch past its end. */
#define RECORD_MAX (2 + 2 * BATCH_OPERAND_MAX + 8)
#define CALLS_MAX 1024

static void decode_anything(const uint8_t *data, size_t size)
{
	size_t count = size / sizeof(uint64_t);
	g_autofree uint64_t *words = g_memdup2(data, count * sizeof(uint64_t));
	struct batch_reader reader;

	if (batch_reader_init(&reader, words, count))
		return;
	for (;;) {
		size_t before = batch_offset(&reader);
		enum batch_item_kind kind = batch_next(&reader);

		if (kind == BATCH_END || kind == BATCH_DAMAGED)
			return;
		require(batch_offset(&reader) > before);
		require(batch_offset(&reader) <= reader.header.length);
		(void) batch_time(&reader);

		struct captured_list values = batch_values(&reader);

		for (struct captured value; captured_take(&values, &value);)
			require((const uint8_t *) value.data + value.size <= reader.next);
	}
}

static uint64_t ticks_of(const struct call *call)
{
	return call->ticks >> (call->ticks_shift % 64);
}

static int64_t step_of(const struct call *call)
{
	return call->step >> (call->step_shift % 64);
}

static void round_trip(const struct call *calls, size_t count)
{
	size_t words = (sizeof(struct batch_header) + (count + 1) * RECORD_MAX) / sizeof(uint64_t);
	g_autofree struct batch_header *header = g_malloc0(words * sizeof(uint64_t));
	uint8_t *records = (uint8_t *) (header + 1), *at = batch_operands(records);
	uint64_t ticks = 0, address = 0;
	struct batch_reader reader;

	/* An empty stack: ticks, stack, depth, outer and inner. */
	for (int i = 0; i < 5; i++)
		at = batch_put_operand(at, 0);
	at = batch_seal(records, at, BATCH_OP_STACK);
	for (const struct call *call = calls; call < calls + count; call++)
		at = call->is_exit & 1 ? batch_put_exit(at, ticks_of(call))
				       : batch_put_entry(at, ticks_of(call), step_of(call));
	header->version = BATCH_VERSION;
	header->length = at - records;

	require(!batch_reader_init(&reader, (const uint64_t *) header, words));
	require(batch_next(&reader) == BATCH_STACK);
	for (const struct call *call = calls; call < calls + count; call++) {
		ticks += ticks_of(call);
		address += call->is_exit & 1 ? 0 : step_of(call);
		require(batch_next(&reader) == (call->is_exit & 1 ? BATCH_EXIT : BATCH_ENTER));
		require(reader.ticks == ticks && reader.address == address);
	}
	require(batch_next(&reader) == BATCH_END);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	decode_anything(data, size);
	round_trip((const struct call *) data, MIN(size / sizeof(struct call), CALLS_MAX));
	return 0;
}
