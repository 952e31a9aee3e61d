/* SPDX-License-Identifier: MIT */
/*
 * Names and numbers for threads in viewers that tell them apart by pid and tid alone. A number
 * that is unknown, out of range or taken is replaced by one that Linux never hands out.
 */
#pragma once

#include "cli/model/model.h"

struct label {
	int32_t pid, tid;
	const char *name; /* printable, and never empty */
};

enum label_scope {
	LABELS_UNIQUE,     /* no two threads or processes of the trace share a number */
	LABELS_AS_A_KERNEL /* each host reuses numbers of its own; an unknown pid is 0 */
};

struct labels {
	struct label *threads; /* by id */
	GStringChunk *names;
	bool all_ascii;
	size_t longest_name;
	guint count;
	int32_t next_spare;
};

void labels_init(struct labels *labels, const struct model *model, enum label_scope scope);
void labels_deinit(struct labels *labels);
/* For a row that is no thread. */
int32_t labels_spare_number(struct labels *labels);
