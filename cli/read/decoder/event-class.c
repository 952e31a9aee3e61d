/* SPDX-License-Identifier: MIT */
/* Finds the decoders that want the events of a class, and hands each event to them in turn. */
#include "cli/read/decoder/event-class.h"

#include "cli/read/decoder/filler.h"
#include "cli/read/decoder/slots.h"

struct binding {
	void *state;
	struct filler *context; /* or NULL */

	/* For a class in the decoder's schema. */
	bool (*take)(void *state, const struct event *event, unsigned int id, const void *fields);
	unsigned int id;
	struct filler *fields;

	/* For any other. */
	bool (*handle)(void *state, const struct event *event);
	int positions[HANDLER_MAX_FIELDS];
};

static void binding_clear(void *data)
{
	struct binding *binding = data;

	g_clear_pointer(&binding->context, filler_destroy);
	g_clear_pointer(&binding->fields, filler_destroy);
}

void event_class_init(struct event_class *class)
{
	class->vtid = event_class_find(class, "vtid", class->context_count);
	class->vpid = event_class_find(class, "vpid", class->context_count);
	class->procname = event_class_find(class, "procname", class->context_count);
	class->bindings = g_array_new(FALSE, FALSE, sizeof(struct binding));
	g_array_set_clear_func(class->bindings, binding_clear);
}

void event_class_deinit(struct event_class *class)
{
	g_array_unref(class->bindings);
	g_free(class->fields);
}

static bool bind_schema(struct binding *binding, const struct event_class *class,
			const struct decoder *decoder)
{
	for (unsigned int id = 0; decoder->schema && id < decoder->schema->count; id++) {
		struct ctf_class wanted = decoder->schema->class(id);

		if (strcmp(wanted.name, class->name) != 0)
			continue;
		binding->take = decoder->take;
		binding->id = id;
		binding->fields = filler_create(class, &wanted);
		return true;
	}
	return false;
}

static bool bind_handler(struct binding *binding, const struct event_class *class,
			 const struct decoder *decoder)
{
	const struct event_handler *handler = decoder->handlers;

	while (handler && handler->name && !g_pattern_match_simple(handler->name, class->name))
		handler++;
	if (!handler || !handler->name)
		return false;
	binding->handle = handler->handle;
	for (int i = 0; i < HANDLER_MAX_FIELDS; i++)
		binding->positions[i] =
			handler->fields[i]
				? event_class_find(class, handler->fields[i], class->field_count)
				: FIELD_ABSENT;
	return true;
}

void event_class_bind(struct event_class *class, const struct decoder *decoder, void *state)
{
	struct binding binding = { .state = state };

	if (decoder->accepts && !decoder->accepts(class->trace))
		return;
	if (!bind_schema(&binding, class, decoder) && !bind_handler(&binding, class, decoder))
		return;
	if (decoder->schema && decoder->schema->context) {
		struct ctf_class context = decoder->schema->context();

		binding.context = filler_create(class, &context);
	}
	g_array_append_val(class->bindings, binding);
}

static inline bool offer(const struct binding *binding, struct event *event)
{
	event->context = binding->context ? filler_fill(binding->context, event) : NULL;
	if (binding->take)
		return binding->take(binding->state, event, binding->id,
				     filler_fill(binding->fields, event));
	event->positions = binding->positions;
	return binding->handle(binding->state, event);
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
	for (guint i = 0; i < class->bindings->len; i++)
		if (offer(&g_array_index(class->bindings, struct binding, i), &event))
			break;
}
