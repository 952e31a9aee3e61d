/* SPDX-License-Identifier: MIT */
/* The events of the exported user-space trace. cli/read/exported/ reads them back. */
#pragma once

#include "cli/write/ctf-writer.h"

enum user_event {
	USER_ENTRY,
	USER_EXIT,
	USER_BIN_INFO,
	USER_START,
	USER_FILTER,
	USER_FUNCTION,
	USER_PROCESS,
	USER_THREAD,
	USER_CREATOR,
	USER_THREAD_END,
	USER_SWITCH_STACK,
	USER_SCHED,
	USER_LINK,
	USER_WAIT,
	USER_EVENT_COUNT
};

#define USER_CONTEXT_FIELDS 5
#define USER_MAX_FIELDS 10

/* The last two let a reader undo what is done for Trace Compass. */
extern const struct ctf_field user_context[USER_CONTEXT_FIELDS + 1];

/* Before any other class, so that enum user_event gives the ids. */
void user_events_declare(struct ctf_writer *writer);
