/* SPDX-License-Identifier: MIT */
/* From the ids, addresses and times in an export's fields to the model's. */
#pragma once

#include "cli/ctf/export-events.h"
#include "cli/read/decoder/decoder.h"

/* What one trace's own numbers stand for. */
struct numbers {
	int64_t base_ns;
	GPtrArray *functions;
	GHashTable *processes, *threads;
	GHashTable *stacks; /* by the model's process id and the coroutine's number */
};

struct exported {
	struct model *model;
	GPtrArray *holds;  /* by thread id: those of its next wait, or NULL */
	GPtrArray *traces; /* of struct numbers, by id */
	int64_t end_ns;
};

struct numbers *exported_numbers(struct exported *self, const struct event *event);
/* NULL for 0, and for a thread that was left out. */
struct thread *exported_thread(struct exported *self, const struct event *event, uint32_t id);
/* The thread that the event is about, or NULL. */
struct thread *exported_own_thread(struct exported *self, const struct event *event);
/* When the event happened, which may be just before its timestamp: see EXPORT_CONTEXT. */
int64_t exported_now(const struct event *event);
/* TIME_UNKNOWN for a value out of range. */
int64_t exported_time(struct exported *self, const struct event *event, int64_t time_ns);
/* Interned; NULL for "". */
const char *exported_text(struct exported *self, const char *text);
const struct function *exported_function(struct exported *self, const struct event *event,
					 uint64_t address);
const struct call_path *exported_path(struct exported *self, const struct event *event,
				      struct words addresses);
struct call_stack *exported_coroutine(struct exported *self, const struct event *event,
				      struct process *process, uint32_t number);

/* These two fit struct decoder. */
void *exported_create(struct model *model);
void exported_destroy(void *state);
