/* SPDX-License-Identifier: MIT */
/* The events that are derived for the exported kernel trace. */
#pragma once

#include "cli/write/compass/export.h"

/* Tid 0 is the idle task to Trace Compass. Here it stands for all that was not observed. */
#define NOBODY_NAME "(idle or not traced)"

/* The values that Trace Compass knows. It shows a stopped task as waiting for an unknown reason. */
enum {
	STATE_RUNNABLE = 0,
	STATE_SLEEPING = 1,
	STATE_STOPPED = 4,
};

enum kernel_event {
	KERNEL_DUMP,
	KERNEL_FREE,
	KERNEL_FORK,
	KERNEL_WAKEUP_NEW,
	KERNEL_WAKING,
	KERNEL_SWITCH,
	KERNEL_EVENT_COUNT
};

/* Declares those that the trace may need. Added to the result, an event gives its class's id. */
uint32_t kernel_events_declare(const struct ctf_export *export, const struct kernel_trace *trace);
