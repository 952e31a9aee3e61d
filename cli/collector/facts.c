/* SPDX-License-Identifier: MIT */
/* Keeps events as messages, and writes them as CTF. */
#include "cli/collector/facts.h"

#include "cli/ctf/threadline-events.h"
#include "cli/write/side-trace.h"

struct message_header *fact_create(enum event_id id, const void *fields)
{
	uint8_t *fact = g_malloc(message_size(id, fields));

	message_write((struct ring){ fact, SIZE_MAX }, 0, id, fields);
	return (struct message_header *) fact;
}

enum event_id fact_read(const struct message_header *fact, union event_fields *fields)
{
	enum event_id id;

	if (!message_parse(fact, fact->size, &id, fields))
		g_assert_not_reached();
	return id;
}

static int compare_times(const void *left, const void *right)
{
	const struct message_header *a = *(void *const *) left, *b = *(void *const *) right;

	return (a->time > b->time) - (a->time < b->time);
}

bool facts_write(GPtrArray *facts, const char *recording, GError **error)
{
	g_autofree char *directory = g_build_filename(recording, "facts", NULL);
	g_autofree struct ctf_class *classes = g_new(struct ctf_class, EVENT_COUNT);
	g_autoptr(CtfWriter) writer = side_trace_create(directory, error);

	if (!writer)
		return false;
	for (unsigned int id = 0; id < EVENT_COUNT; id++) {
		struct ctf_field fields[CTF_MAX_FIELDS + 1];

		classes[id] = threadline_schema.class(id);
		ctf_class_fields(&classes[id], fields);
		ctf_writer_declare(writer, classes[id].name, fields);
	}

	struct ctf_stream *stream = ctf_writer_stream(writer, "facts_0", 0);

	/* It is stable, which keeps the parts of a deep stack in order. */
	g_ptr_array_sort(facts, compare_times);
	for (guint i = 0; i < facts->len; i++) {
		union ctf_value values[CTF_MAX_FIELDS];
		union event_fields fields;
		enum event_id id = fact_read(facts->pdata[i], &fields);

		ctf_class_values(&classes[id], &fields, values);
		ctf_write(stream, id, fields.time, values);
	}
	return ctf_writer_flush(writer, error);
}
