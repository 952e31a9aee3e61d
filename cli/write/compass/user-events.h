/* SPDX-License-Identifier: MIT */
/* How the events of cli/ctf/export-events.h are laid out in the exported user-space trace. */
#pragma once

#include "cli/write/compass/export.h"

#define USER_CONTEXT_FIELDS 5

/* vtid, vpid and procname; then EXPORT_CONTEXT, which ends with the shift. */
enum {
	USER_CONTEXT_SHIFT = USER_CONTEXT_FIELDS - 1
};

/* For speed, the end of an entry or exit is written in one piece: the shift, then its fields. */
struct user_call_tail {
	uint32_t shift_ns;
	EXPORT_FIELDS_func_entry(CTF_DECLARE_MEMBER)
} __attribute__((packed));

/* The bytes of one entry and its exit. */
size_t user_call_size(const struct ctf_export *export, const struct label *thread);

/* A host's user-space trace, in which enum export_event_id gives the ids of the classes. */
struct ctf_writer *user_trace_create(const struct ctf_export *export, const struct host *host,
				     GError **error);

/* sampled-rows.c: adds the rows of the samples to those traces, which WRITERS has by host. */
bool user_draw_samples(struct ctf_export *export, struct ctf_writer *const *writers,
		       GError **error);
