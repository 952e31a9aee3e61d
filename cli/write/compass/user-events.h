/* SPDX-License-Identifier: MIT */
/* The events of the exported user-space trace. cli/read/exported/ reads them back. */
#pragma once

#include "cli/write/compass/export.h"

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

/* vtid, vpid and procname; then two that let a reader undo what is done for Trace Compass. */
enum {
	USER_CONTEXT_SHIFT = USER_CONTEXT_FIELDS - 1
};

/* How an entry or exit ends: the last field of the context, and its own two. */
struct user_call_tail {
	uint32_t shift_ns, address;
	uint8_t kind;
} __attribute__((packed));

/* A host's user-space trace, in which enum user_event gives the ids of the classes. */
struct ctf_writer *user_trace_create(const struct ctf_export *export, const struct host *host,
				     GError **error);
