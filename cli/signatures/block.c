/* SPDX-License-Identifier: MIT */
/* What a signature refers to is written before it. */
#include "cli/signatures/block.h"

#include <string.h>

#define X87_SIZE 10

struct enumeration {
	uint32_t offset, count;
};

static void align(GByteArray *bytes)
{
	static const uint8_t zeros[sizeof(uint64_t)];

	g_byte_array_append(bytes, zeros, -bytes->len % sizeof(zeros));
}

void signature_block_init(struct signature_block *block)
{
	block->bytes = g_byte_array_new();
	block->enumerations = g_hash_table_new_full(NULL, NULL, NULL, g_free);
}

void signature_block_deinit(struct signature_block *block)
{
	g_byte_array_unref(block->bytes);
	g_hash_table_unref(block->enumerations);
}

static uint8_t length_of(const char *name)
{
	return name ? strnlen(name, CAPTURED_NAME_MAX) : 0;
}

/* With a zero, which keeps the offset 0 from any signature. */
static int32_t add_name(GByteArray *bytes, const char *name)
{
	int32_t offset = (int32_t) bytes->len;

	g_byte_array_append(bytes, (const guint8 *) name, length_of(name));
	g_byte_array_append(bytes, (const guint8 *) "", 1);
	return offset;
}

static int compare_enumerators(const void *left, const void *right)
{
	const struct enumerator *a = left, *b = right;

	return (a->value > b->value) - (a->value < b->value);
}

/* Of names with one value, the first stands: the sort is stable. */
static struct enumeration write_enumeration(GByteArray *bytes, const GArray *numbers)
{
	g_autoptr(GArray) sorted = g_array_new(FALSE, FALSE, sizeof(struct enumerator));

	for (guint i = 0; i < numbers->len; i++) {
		const struct named_number *number = &g_array_index(numbers, struct named_number, i);
		struct enumerator enumerator = { number->value, add_name(bytes, number->name),
						 length_of(number->name) };

		/* A name that was cut could be another's. */
		if (!number->name[enumerator.name_length])
			g_array_append_val(sorted, enumerator);
	}
	g_array_sort(sorted, compare_enumerators);
	align(bytes);

	struct enumeration written = { bytes->len, 0 };
	const struct enumerator *all = (const struct enumerator *) sorted->data;

	for (guint i = 0; i < sorted->len; i++) {
		struct enumerator enumerator = all[i];

		if (i > 0 && all[i - 1].value == enumerator.value)
			continue;
		enumerator.name -= (int32_t) bytes->len;
		g_byte_array_append(bytes, (const guint8 *) &enumerator, sizeof(enumerator));
		written.count++;
	}
	return written;
}

static struct enumeration add_enumeration(struct signature_block *block, GArray *numbers)
{
	struct enumeration *known = g_hash_table_lookup(block->enumerations, numbers);

	if (!known) {
		known = g_new(struct enumeration, 1);
		*known = write_enumeration(block->bytes, numbers);
		g_hash_table_insert(block->enumerations, numbers, known);
	}
	return *known;
}

/* Its references still count from the start of the block. */
static struct parameter describe(struct signature_block *block, const struct placed *placed)
{
	const struct shape *shape = &placed->shape;
	struct parameter parameter = { .type = shape->shown_as ? CAPTURED_UNKNOWN : CAPTURED_END,
				       .name_length = length_of(placed->name),
				       .name = add_name(block->bytes, placed->name) };

	if (!placed->place || shape->doubtful || shape->shown_as <= CAPTURED_UNKNOWN)
		return parameter;
	parameter.type = shape->shown_as;
	parameter.size = shape->classes[0] == CLASS_X87 ? X87_SIZE : shape->size;
	parameter.place = placed->place;
	parameter.index = placed->index;
	if (shape->enumerators) {
		struct enumeration enumeration = add_enumeration(block, shape->enumerators);

		parameter.enumerators = (int32_t) enumeration.offset;
		parameter.enumerator_count = enumeration.count;
	}
	return parameter;
}

static void write_parameter(GByteArray *bytes, struct parameter parameter)
{
	parameter.name -= (int32_t) bytes->len;
	parameter.enumerators -= (int32_t) bytes->len;
	g_byte_array_append(bytes, (const guint8 *) &parameter, sizeof(parameter));
}

static size_t room_for(const struct parameter *parameter)
{
	return CAPTURED_OVERHEAD + parameter->name_length + parameter->size;
}

uint32_t signature_block_add(struct signature_block *block, const struct prototype *prototype)
{
	g_autoptr(GArray) parameters = g_array_new(FALSE, FALSE, sizeof(struct parameter));
	struct parameter result = describe(block, &prototype->result);
	struct signature head = { .spare = CAPTURED_MAX };

	for (bool full = false; head.count < prototype->parameters->len && !full; head.count++) {
		struct parameter parameter = describe(block, prototype_at(prototype, head.count));

		full = room_for(&parameter) + captured_unknown(false).size > head.spare;
		if (full)
			parameter = describe(
				block, &(struct placed){ .name = (char *) CAPTURED_REST,
							 .shape.shown_as = CAPTURED_UNKNOWN });
		head.spare -= room_for(&parameter);
		g_array_append_val(parameters, parameter);
	}
	align(block->bytes);

	uint32_t offset = block->bytes->len;

	g_byte_array_append(block->bytes, (const guint8 *) &head,
			    offsetof(struct signature, result));
	write_parameter(block->bytes, result);
	for (guint i = 0; i < parameters->len; i++)
		write_parameter(block->bytes, g_array_index(parameters, struct parameter, i));
	align(block->bytes);
	return offset;
}
