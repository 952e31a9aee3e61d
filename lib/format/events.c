/* SPDX-License-Identifier: MIT */
/* The lists of events.h as tables, for code that treats all events alike. */
#include "lib/format/events.h"

#include <string.h>

/* Inside the function of each class, `fields` is the name of that class's structure. */
#define F(kind, name) { #name, FIELD_##kind, offsetof(fields, name) },
#define C(class)                                                                          \
	static const struct field_schema *fields_of_##class(void)                         \
	{                                                                                 \
		typedef struct class##_fields fields;                                     \
		static const struct field_schema table[] = { ALL_FIELDS(class, F){ 0 } }; \
                                                                                          \
		return table;                                                             \
	}
THREADLINE_CLASSES(C)

struct event_schema event_schema(enum event_id id)
{
	static const struct {
		const char *name;
		const struct field_schema *(*fields)(void);
	} events[] = {
#define E(name, class) { EVENT_PROVIDER ":" #name, fields_of_##class },
		THREADLINE_EVENTS(E)
	};

	return (struct event_schema){ events[id].name, events[id].fields() };
}

void *event_field(enum event_id id, void *fields, const char *name)
{
	for (const struct field_schema *field = event_schema(id).fields; field->name; field++)
		if (strcmp(field->name, name) == 0)
			return (char *) fields + field->offset;
	return NULL;
}
