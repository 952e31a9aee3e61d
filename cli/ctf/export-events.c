/* SPDX-License-Identifier: MIT */
/* The lists of export-events.h as a schema. */
#include "cli/ctf/export-events.h"

static struct ctf_class class_of(unsigned int event)
{
	switch (event) {
#define E(id, provider)                                                                   \
	case EXPORT_EVENT_##id: {                                                         \
		typedef struct export_##id##_fields fields;                               \
		return (struct ctf_class){ provider ":" #id,                              \
					   { EXPORT_FIELDS_##id(CTF_DESCRIBE_MEMBER) } }; \
	}
		EXPORT_EVENTS(E)
	default:
		return (struct ctf_class){ 0 };
	}
}

static struct ctf_class context(void)
{
	typedef struct export_context fields;

	return (struct ctf_class){ NULL, { EXPORT_CONTEXT(CTF_DESCRIBE_MEMBER) } };
}

const struct ctf_schema export_schema = { .count = EXPORT_EVENT_COUNT,
					  .class = class_of,
					  .context = context };
