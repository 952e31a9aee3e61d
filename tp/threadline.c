/* SPDX-License-Identifier: MIT */
/* The probes of the threadline provider. */
#define LTTNG_UST_TRACEPOINT_CREATE_PROBES
#define LTTNG_UST_TRACEPOINT_DEFINE
#include "tp/threadline.h"

#include "tp/emit.h"

bool tp_enabled(enum event_id id)
{
	static const struct lttng_ust_tracepoint *const tracepoints[] = {
#define E(name, class) &lttng_ust_tracepoint_threadline___##name,
		THREADLINE_EVENTS(E)
#undef E
	};

	return CMM_LOAD_SHARED(tracepoints[id]->state);
}

void tp_emit(enum event_id id, const void *fields)
{
	switch (id) {
#define E(name, class)                                          \
	case EVENT_##name:                                      \
		lttng_ust_tracepoint(threadline, name, fields); \
		break;
		THREADLINE_EVENTS(E)
#undef E
	default:
		break;
	}
}
