/* SPDX-License-Identifier: MIT */
/* Decodes a packed batch record by record, keeping the place of each. */
#include "cli/inspect/batch-fields.h"

#include "cli/ctf/schema.h"
#include "lib/format/batch.h"

#define SCOPE "batch"
#define WORDS_FIELD CTF_FIELD_NAME(struct calls_fields, words)
#define HEADER_FIELD(member)                                                                 \
	located_add(fields, SCOPE, #member, bit + 8 * offsetof(struct batch_header, member), \
		    8 * sizeof(header->member), g_variant_new_uint64(header->member), false)

static bool is_word(const struct located *field)
{
	return g_str_has_prefix(field->name, WORDS_FIELD) &&
	       field->name[strlen(WORDS_FIELD)] == '[' && field->bits == 64 &&
	       g_variant_is_of_type(field->value, G_VARIANT_TYPE_UINT64);
}

bool batch_fields_cover(const GArray *fields, const struct located *field)
{
	const struct located *last = &g_array_index(fields, struct located, fields->len - 1);

	return is_word(field) && strcmp(last->scope, SCOPE) == 0 &&
	       strcmp(last->name, "damage") != 0;
}

static void append_header(GArray *fields, const struct batch_header *header, uint64_t bit)
{
	HEADER_FIELD(version);
	HEADER_FIELD(length);
	HEADER_FIELD(previous_length);
	HEADER_FIELD(flags);
	HEADER_FIELD(sequence);
	HEADER_FIELD(begin.ticks);
	HEADER_FIELD(begin.ns);
	HEADER_FIELD(end.ticks);
	HEADER_FIELD(end.ns);
}

static void add_number(GVariantBuilder *builder, const char *key, uint64_t value)
{
	g_variant_builder_add(builder, "{sv}", key, g_variant_new_uint64(value));
}

static GVariant *describe_item(const struct batch_reader *reader, enum batch_item_kind kind)
{
	GVariantBuilder builder;

	g_variant_builder_init(&builder, G_VARIANT_TYPE_VARDICT);
	if (kind != BATCH_FRAME) {
		add_number(&builder, "ticks", reader->ticks);
		add_number(&builder, "clock", batch_time(reader));
	}
	if (kind == BATCH_ENTER || kind == BATCH_FRAME)
		add_number(&builder, "address", reader->address);
	if (kind <= BATCH_EXIT && batch_values(reader).at)
		add_number(&builder, "value_bytes", reader->values.size);
	if (kind == BATCH_STACK)
		add_number(&builder, "stack", reader->stack);
	if (kind == BATCH_STACK || kind == BATCH_UNWIND)
		add_number(&builder, "depth", reader->depth);
	if (kind == BATCH_STACK) {
		add_number(&builder, "outer", reader->outer);
		add_number(&builder, "inner", reader->inner);
	}
	return g_variant_builder_end(&builder);
}

/* BIT is the place of the first record. */
static void append_records(GArray *fields, struct batch_reader *reader, uint64_t bit)
{
	static const char *const names[] = {
		[BATCH_ENTER] = "enter", [BATCH_EXIT] = "exit",   [BATCH_UNWIND] = "unwind",
		[BATCH_STACK] = "stack", [BATCH_FRAME] = "frame", [BATCH_RESET] = "reset",
	};
	enum batch_item_kind kind;
	size_t from = 0;

	for (; (kind = batch_next(reader)) < BATCH_END; from = batch_offset(reader))
		located_add(fields, SCOPE, names[kind], bit + 8 * from,
			    8 * (batch_offset(reader) - from), describe_item(reader, kind), false);
	if (kind == BATCH_DAMAGED)
		located_add(fields, SCOPE, "damage", bit + 8 * from, 0,
			    g_variant_new_string("this is no valid record"), false);
}

void batch_fields_append(GArray *fields, const char *name)
{
	g_autoptr(GArray) words = g_array_new(FALSE, FALSE, sizeof(uint64_t));
	struct batch_reader reader;
	uint64_t bit = 0;

	for (guint i = 0; strcmp(name, event_schema(EVENT_calls).name) == 0 && i < fields->len;
	     i++) {
		const struct located *field = &g_array_index(fields, struct located, i);

		if (!is_word(field))
			continue;

		uint64_t word = g_variant_get_uint64(field->value);

		bit = words->len ? bit : field->bit;
		g_array_append_val(words, word);
	}
	if (words->len == 0)
		return;

	const char *fault =
		batch_reader_init(&reader, (uint64_t *) (void *) words->data, words->len);

	if (fault) {
		located_add(fields, SCOPE, "damage", bit, 0, g_variant_new_string(fault), false);
		return;
	}
	append_header(fields, &reader.header, bit);
	append_records(fields, &reader, bit + 8 * sizeof(reader.header));
}
