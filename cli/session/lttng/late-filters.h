/* SPDX-License-Identifier: MIT */
/* Gives filters to running processes, as lib/format/late-filters.h says. */
#pragma once

#include "cli/session/lttng/workspace.h"

struct late_filters {
	char *path; /* in the workspace; NULL if there are no filters, and then nothing is done */
	int lock, watch;
	GHashTable *links; /* paths, by pid */
};

/* ITEMS are NAME=VALUE, or NULL. Close it whatever the result. */
bool late_filters_open(struct late_filters *filters, const struct workspace *workspace,
		       char *const *items, GError **error);
/* Before the process joins the session. These take its pid as it sees that. */
bool late_filters_offer(struct late_filters *filters, pid_t pid, GError **error);
void late_filters_withdraw(struct late_filters *filters, pid_t pid);
/* Once the session has started: whether a process has taken them. */
bool late_filters_await(const struct late_filters *filters);
void late_filters_close(struct late_filters *filters);
