/* SPDX-License-Identifier: MIT */
/* Matches handlers and their fields to an event class, and reads the fields of its events. */
#include "cli/read/decoder/event-class.h"

static int find_field(const struct event_class *class, const char *name, uint32_t limit)
{
	/* Backwards, so that the payload comes before the context. */
	for (uint32_t position = limit; position-- > 0;)
		if (strcmp(class->fields[position].name, name) == 0)
			return position;
	return FIELD_ABSENT;
}

void event_class_find_context(struct event_class *class)
{
	class->vtid = find_field(class, "vtid", class->context_count);
	class->vpid = find_field(class, "vpid", class->context_count);
	class->procname = find_field(class, "procname", class->context_count);
}

void event_class_bind(struct event_class *class, const struct decoder *decoder, void *state)
{
	const struct event_handler *handler = decoder->handlers;

	if (decoder->accepts && !decoder->accepts(class->trace))
		return;
	while (handler->name && !g_pattern_match_simple(handler->name, class->name))
		handler++;
	if (!handler->name)
		return;

	struct binding binding = { .handle = handler->handle, .state = state };

	for (int i = 0; i < HANDLER_MAX_FIELDS; i++)
		binding.positions[i] = handler->fields[i] ? find_field(class, handler->fields[i],
								       class->field_count)
							  : FIELD_ABSENT;
	g_array_append_val(class->bindings, binding);
}

static inline bool has_type(const struct event *event, int position, enum wire_type type)
{
	return position != FIELD_ABSENT && event->class->fields[position].type == type;
}

static inline int64_t integer_at(const struct event *event, int position, int64_t otherwise)
{
	if (has_type(event, position, WIRE_UNSIGNED) || has_type(event, position, WIRE_SIGNED))
		return event->slots[position];
	return otherwise;
}

/* NULL unless the span and EXTRA bytes after it lie within the event. */
static const void *span_at(const struct event *event, int position, size_t extra, size_t *length)
{
	size_t offset = WIRE_SPAN_OFFSET(event->slots[position]);

	*length = WIRE_SPAN_LENGTH(event->slots[position]);
	if (offset % sizeof(uint64_t) == 0 && offset + *length + extra <= event->size)
		return (const char *) event->slots + offset;
	*length = 0;
	return NULL;
}

static const char *string_at(const struct event *event, int position, const char *otherwise)
{
	if (!has_type(event, position, WIRE_STRING))
		return otherwise;

	size_t length;
	const char *text = span_at(event, position, 1, &length);

	return text && text[length] == '\0' ? text : otherwise;
}

static const uint64_t *words_at(const struct event *event, int position, size_t *count)
{
	const uint64_t *words = NULL;

	*count = 0;
	if (has_type(event, position, WIRE_WORDS) || has_type(event, position, WIRE_SIGNED_WORDS))
		words = span_at(event, position, 0, count);
	*count /= sizeof(*words);
	return words;
}

void event_class_dispatch(const struct event_class *class, const struct wire_event *record)
{
	struct event event = { .trace = class->trace,
			       .name = class->name,
			       .time_ns = MAX(trace_time(class->trace, record->clock), 0),
			       .clock = record->clock,
			       .cpu = record->cpu < TRACE_MAX_CPUS ? record->cpu : ID_UNKNOWN,
			       .class = class,
			       .slots = record->slots,
			       .size = record->header.size - sizeof(*record) };

	event.vtid = integer_at(&event, class->vtid, ID_UNKNOWN);
	event.vpid = integer_at(&event, class->vpid, class->trace->vpid);
	event.procname = string_at(&event, class->procname, NULL);
	for (guint i = 0; i < class->bindings->len; i++) {
		const struct binding *binding = &g_array_index(class->bindings, struct binding, i);

		event.positions = binding->positions;
		if (binding->handle(binding->state, &event))
			break;
	}
}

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
