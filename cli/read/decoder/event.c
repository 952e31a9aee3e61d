/* SPDX-License-Identifier: MIT */
/* Reads the fields of an event, for handlers that list them by name. */
#include "cli/read/decoder/slots.h"

bool event_has(const struct event *event, unsigned int field)
{
	return event->positions[field] != FIELD_ABSENT;
}

uint64_t event_uint(const struct event *event, unsigned int field)
{
	return integer_at(event, event->positions[field], 0);
}

int64_t event_int(const struct event *event, unsigned int field)
{
	return integer_at(event, event->positions[field], 0);
}

const char *event_string(const struct event *event, unsigned int field)
{
	return string_at(event, event->positions[field], "");
}

const uint64_t *event_words(const struct event *event, unsigned int field, size_t *count)
{
	return words_at(event, event->positions[field], count);
}

char *event_hex(const struct event *event, unsigned int field)
{
	size_t count;
	const uint64_t *bytes = event_words(event, field, &count);

	if (count == 0)
		return NULL;

	GString *text = g_string_new(NULL);

	for (size_t i = 0; i < count; i++)
		g_string_append_printf(text, "%02x", (uint8_t) bytes[i]);
	return g_string_free(text, FALSE);
}

static GVariant *words_value(const struct event *event, int position, bool is_signed)
{
	size_t count;
	const uint64_t *words = words_at(event, position, &count);
	GVariantBuilder builder;

	g_variant_builder_init(&builder, G_VARIANT_TYPE("av"));
	for (size_t i = 0; i < count; i++)
		g_variant_builder_add(&builder, "v",
				      is_signed ? g_variant_new_int64(words[i])
						: g_variant_new_uint64(words[i]));
	return g_variant_builder_end(&builder);
}

/* The value in a box, that is, of type "v". */
static GVariant *boxed_value(const struct event *event, int position)
{
	enum wire_type type = event->class->fields[position].type;
	uint64_t slot = event->slots[position];
	size_t length;
	double real;

	switch (type) {
	case WIRE_UNSIGNED:
		return g_variant_new_variant(g_variant_new_uint64(slot));
	case WIRE_SIGNED:
		return g_variant_new_variant(g_variant_new_int64(slot));
	case WIRE_REAL:
		memcpy(&real, &slot, sizeof(real));
		return g_variant_new_variant(g_variant_new_double(real));
	case WIRE_WORDS:
	case WIRE_SIGNED_WORDS:
		return g_variant_new_variant(
			words_value(event, position, type == WIRE_SIGNED_WORDS));
	case WIRE_NESTED: {
		const void *span = span_at(event, position, 0, &length);
		void *copy = g_memdup2(span, length);

		return g_variant_new_from_data(G_VARIANT_TYPE_VARIANT, copy, length, FALSE, g_free,
					       copy);
	}
	default:
		return g_variant_new_variant(g_variant_new_take_string(
			g_utf8_make_valid(string_at(event, position, ""), -1)));
	}
}

/* LTTng puts "_NAME_length" before each sequence, whose value says as much. */
static bool is_length_of_next(const struct event_class *class, uint32_t position)
{
	const char *name = class->fields[position].name;
	const char *next =
		position + 1 < class->field_count ? class->fields[position + 1].name : NULL;

	return next && name[0] == '_' && g_str_has_prefix(name + 1, next) &&
	       strcmp(name + 1 + strlen(next), "_length") == 0;
}

GVariant *event_payload(const struct event *event)
{
	const struct event_class *class = event->class;
	GVariantBuilder builder;

	g_variant_builder_init(&builder, G_VARIANT_TYPE_VARDICT);
	for (uint32_t position = class->context_count; position < class->field_count; position++)
		if (!is_length_of_next(class, position))
			g_variant_builder_add_value(
				&builder,
				g_variant_new_dict_entry(
					g_variant_new_string(class->fields[position].name),
					boxed_value(event, position)));
	return g_variant_ref_sink(g_variant_builder_end(&builder));
}

struct thread *event_thread(const struct event *event)
{
	const struct trace *trace = event->trace;

	if (event->vtid == ID_UNKNOWN)
		return trace_running(trace, event->cpu);
	return model_thread(trace->model, trace->host, event->vpid, event->vtid, event->time_ns);
}

bool event_ignore(void *state G_GNUC_UNUSED, const struct event *event G_GNUC_UNUSED)
{
	return true;
}
