/* SPDX-License-Identifier: MIT */
/* The lists of sample-events.h as a schema. */
#include "cli/ctf/sample-events.h"

static struct ctf_class class_of(unsigned int event)
{
	switch (event) {
#define E(id)                                                                             \
	case SAMPLE_EVENT_##id: {                                                         \
		typedef struct sample_##id##_fields fields;                               \
		return (struct ctf_class){ "threadline_sample:" #id,                      \
					   { SAMPLE_FIELDS_##id(CTF_DESCRIBE_MEMBER) } }; \
	}
		SAMPLE_EVENTS(E)
	default:
		return (struct ctf_class){ 0 };
	}
}

const struct ctf_schema sample_schema = { .count = SAMPLE_EVENT_COUNT, .class = class_of };
