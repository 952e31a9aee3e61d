/* SPDX-License-Identifier: MIT */
/* The lists of sched-events.h as a schema. */
#include "cli/ctf/sched-events.h"

static struct ctf_class class_of(unsigned int event)
{
	switch (event) {
#define E(id)                                                                            \
	case SCHED_EVENT_##id: {                                                         \
		typedef struct sched_##id##_fields fields;                               \
		return (struct ctf_class){ "threadline_sched:" #id,                      \
					   { SCHED_FIELDS_##id(CTF_DESCRIBE_MEMBER) } }; \
	}
		SCHED_EVENTS(E)
	default:
		return (struct ctf_class){ 0 };
	}
}

const struct ctf_schema sched_schema = { .count = SCHED_EVENT_COUNT, .class = class_of };
