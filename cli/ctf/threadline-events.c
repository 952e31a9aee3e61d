/* SPDX-License-Identifier: MIT */
/* Gives each kind of field in the threadline:* events its CTF type. */
#include "cli/ctf/threadline-events.h"

#include <glib.h>

static struct ctf_field field_of(const struct field_schema *field)
{
	switch (field->kind) {
	case FIELD_ID:
	case FIELD_S32:
		return (struct ctf_field) CTF_FIELD(field->name, S32);
	case FIELD_U32:
		return (struct ctf_field) CTF_FIELD(field->name, U32);
	case FIELD_U64:
		return (struct ctf_field) CTF_FIELD(field->name, U64);
	case FIELD_ADDRESS:
		return (struct ctf_field) CTF_FIELD(field->name, ADDRESS);
	case FIELD_STRING:
		return (struct ctf_field) CTF_FIELD(field->name, STRING);
	case FIELD_NAME:
		return (struct ctf_field){ field->name, CTF_TEXT, THREAD_NAME_SIZE };
	case FIELD_WORDS:
		return (struct ctf_field) CTF_FIELD(field->name, WORDS);
	case FIELD_IDS:
		return (struct ctf_field) CTF_FIELD(field->name, IDS);
	}
	g_assert_not_reached();
}

static struct ctf_class class_of(unsigned int id)
{
	struct event_schema event = event_schema(id);
	struct ctf_class class = { .name = event.name };

	for (int i = 0; event.fields[i].name; i++) {
		g_assert(i < CTF_MAX_FIELDS);
		class.members[i] =
			(struct ctf_member){ field_of(&event.fields[i]), event.fields[i].offset };
	}
	return class;
}

const struct ctf_schema threadline_schema = { .count = EVENT_COUNT, .class = class_of };
