/* SPDX-License-Identifier: MIT */
/* Declares the events of the exported user-space trace. */
#include "cli/write/compass/user-events.h"

/* For a name that is not ASCII, every event has so much room. */
static size_t name_room(const struct ctf_export *export)
{
	return export->labels.longest_name +
	       (export->model->sampled ? strlen(SAMPLED_ROW_SUFFIX) : 0);
}

size_t user_call_size(const struct ctf_export *export, const struct label *thread)
{
	size_t name = export->labels.all_ascii ? strlen(thread->name) : name_room(export);
	/* The vtid, the vpid and the thread's id. */
	size_t numbers = 3 * sizeof(int32_t);

	return 2 * (sizeof(struct ctf_event_header) + numbers + name + 1 +
		    sizeof(struct user_call_tail));
}

struct ctf_writer *user_trace_create(const struct ctf_export *export, const struct host *host,
				     GError **error)
{
	const struct ctf_field context[USER_CONTEXT_FIELDS + 1] = {
		CTF_FIELD("vtid", S32), CTF_FIELD("vpid", S32),
		text_field("procname", export->labels.all_ascii, name_room(export)),
#define F(type, name) CTF_FIELD(#name, type),
		EXPORT_CONTEXT(F)
#undef F
	};
	struct ctf_writer *writer = export_create_trace(export, host, "ust", context, error);

	if (!writer)
		return NULL;
	ctf_writer_omit_cpu(writer);
	for (unsigned int id = 0; id < EXPORT_EVENT_COUNT; id++) {
		struct ctf_class class = export_schema.class(id);
		struct ctf_field fields[CTF_MAX_FIELDS + 1];

		ctf_class_fields(&class, fields);
		/* The one string in bin_info is the path by which Trace Compass finds the names. */
		for (struct ctf_field *field = fields; id == EXPORT_EVENT_bin_info && field->name;
		     field++)
			if (field->type == CTF_STRING)
				*field = text_field(field->name, g_str_is_ascii(export->names_path),
						    strlen(export->names_path));
		ctf_writer_declare(writer, class.name, fields);
	}
	return writer;
}
