/* SPDX-License-Identifier: MIT */
/* The packed batch: bytes worked out from its specification, round trips, and damage. */
#include "lib/format/batch.h"

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

struct batch {
	struct batch_header header;
	uint8_t records[256];
};

/* Two ticks a nanosecond. */
static struct batch_reader open_batch(struct batch *batch, const uint8_t *end)
{
	struct batch_reader reader;

	batch->header = (struct batch_header){ .version = 1,
					       .length = (uint16_t) (end - batch->records),
					       .begin = { 5000, 700 },
					       .end = { 7000, 1700 } };
	assert_null(batch_reader_init(&reader, (const uint64_t *) batch, sizeof(*batch) / 8));
	return reader;
}

static void records_have_the_specified_bytes(void **state)
{
	static const uint8_t expected[] = {
		0x0e, 0x28, 0x00, 0x00,             /* entry: 3 ticks, step 5 */
		0x0f, 0x00,                         /* exit: 7 ticks */
		0x04, 0x10, 0xf8, 0xff, 0xff, 0xff, /* entry: 512 ticks, step -1 */
		0x10, 0x00, 0x00, 0x80, 0x01, 0x00, /* long exit: 32768 ticks */
		0x00, 0x00,
	};
	uint8_t bytes[64], *at = bytes;

	(void) state;
	memset(bytes, 0xaa, sizeof(bytes));
	at = batch_put_exit(batch_put_entry(at, 3, 5), 7);
	at = batch_put_exit(batch_put_entry(at, 512, -1), 32768);
	assert_int_equal(at - bytes, sizeof(expected) - 2);
	assert_memory_equal(bytes, expected, sizeof(expected));
}

static void check_round_trip(uint64_t ticks, int64_t step, bool wide)
{
	struct batch batch;
	uint8_t *at = wide ? batch_put_wide_entry(batch.records, ticks, step)
			   : batch_put_entry(batch.records, ticks, step);
	struct batch_reader reader = open_batch(&batch, batch_put_exit(at, ticks));

	assert_int_equal(batch_next(&reader), BATCH_ENTER);
	assert_int_equal(reader.address, (uint64_t) step);
	assert_int_equal(batch_time(&reader), 700 + ticks / 2);
	assert_int_equal(batch_next(&reader), BATCH_EXIT);
	assert_int_equal(batch_time(&reader), 700 + ticks);
	assert_int_equal(batch_next(&reader), BATCH_END);
}

static void every_form_survives_its_limits(void **state)
{
	(void) state;
	for (int tick_bits = 0; tick_bits < 62; tick_bits++) {
		for (int step_bits = 0; step_bits < 63; step_bits++) {
			for (int corner = 0; corner < 8; corner++) {
				uint64_t ticks = (UINT64_C(1) << tick_bits) - (corner & 1);
				int64_t step = (corner & 2 ? -1 : 1) * (INT64_C(1) << step_bits) -
					       corner / 4;

				check_round_trip(ticks, step, false);
				if (batch_entry_is_wide(ticks, step))
					check_round_trip(ticks, step, true);
			}
		}
	}
}

static uint8_t *put_stack(uint8_t *record, uint64_t depth)
{
	const uint64_t operands[] = { 4, 9, depth, 1, 1 };
	uint8_t *at = batch_operands(record);

	for (size_t i = 0; i < 5; i++)
		at = batch_put_operand(at, operands[i]);
	return batch_seal(record, batch_put_step(batch_put_step(at, 0x7f0000001000), -16),
			  BATCH_OP_STACK);
}

static void a_stack_gives_its_frames(void **state)
{
	struct batch batch;
	struct batch_reader reader = open_batch(&batch, put_stack(batch.records, 100000));

	(void) state;
	assert_int_equal(batch_next(&reader), BATCH_STACK);
	assert_int_equal(reader.stack, 9);
	assert_int_equal(reader.depth, 100000);
	assert_int_equal(batch_next(&reader), BATCH_FRAME);
	assert_int_equal(reader.address, 0x7f0000001000);
	assert_int_equal(batch_next(&reader), BATCH_FRAME);
	assert_int_equal(reader.address, 0x7f0000000ff0);
	assert_int_equal(batch_next(&reader), BATCH_END);
}

static void values_belong_to_their_own_record(void **state)
{
	static const uint8_t expected[] = {
		0x30, 0x00, 0x03, 0x00, 0x0a, 0x00,
		0x05, 0x00,                         /* entry: 3 ticks, step 5, 5 bytes */
		0x02, 0x01, 'n',  0x01, 0xff, 0x00, /* n = -1, and padding */
		0x03, 0x00,                         /* exit: 1 tick */
		0x38, 0x00, 0x07, 0x00, 0x03, 0x00, /* exit: 7 ticks, 3 bytes */
		0x01, 0x00, 0x00, 0x00,             /* unknown, and padding */
	};
	struct captured value = { CAPTURED_SIGNED, 1, 1, "n", "\xff" };
	uint8_t bytes[8];
	struct captured_list list = { bytes, captured_put(bytes, &value) - bytes };
	struct batch batch;
	uint8_t *end = batch_put_exit(batch_put_entry_with(batch.records, 3, 5, list), 1);
	struct batch_reader reader =
		open_batch(&batch, batch_put_exit_with(end, 7, captured_unknown(true)));

	(void) state;
	assert_int_equal(batch.header.length, sizeof(expected));
	assert_memory_equal(batch.records, expected, sizeof(expected));
	assert_int_equal(batch_next(&reader), BATCH_ENTER);
	list = batch_values(&reader);
	assert_true(captured_take(&list, &value));
	assert_memory_equal(value.data, "\xff", 1);
	assert_false(captured_take(&list, &value));
	assert_int_equal(batch_next(&reader), BATCH_EXIT);
	assert_null(batch_values(&reader).at);
	assert_int_equal(batch_next(&reader), BATCH_EXIT);
	assert_int_equal(batch_values(&reader).size, 3);
	assert_int_equal(reader.ticks, 11);
	for (uint32_t size = 0; size < 5; size++)
		assert_false(captured_take(&(struct captured_list){ bytes, size }, &value));
	reader = open_batch(&batch, batch.records + 12);
	assert_int_equal(batch_next(&reader), BATCH_DAMAGED);
}

static void damage_is_reported(void **state)
{
	struct batch batch;
	uint8_t *end = put_stack(batch.records, 2);
	struct batch_reader reader;
	enum batch_item_kind kind;

	(void) state;
	for (end -= 2; end > batch.records; end -= 2) {
		reader = open_batch(&batch, end);
		while ((kind = batch_next(&reader)) < BATCH_END)
			;
		assert_int_equal(kind, BATCH_DAMAGED);
	}
	reader = open_batch(&batch, put_stack(batch.records, 1));
	assert_int_equal(batch_next(&reader), BATCH_DAMAGED);

	assert_non_null(batch_reader_init(&reader, (const uint64_t *) &batch, 5));
	assert_non_null(batch_reader_init(&reader, (const uint64_t *) &batch, 7));
	batch.header.version = BATCH_VERSION + 1;
	assert_non_null(batch_reader_init(&reader, (const uint64_t *) &batch, sizeof(batch) / 8));
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(records_have_the_specified_bytes),
		cmocka_unit_test(every_form_survives_its_limits),
		cmocka_unit_test(a_stack_gives_its_frames),
		cmocka_unit_test(values_belong_to_their_own_record),
		cmocka_unit_test(damage_is_reported),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
