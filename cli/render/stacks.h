/* SPDX-License-Identifier: MIT */
/* Threads with their stacks, as text and JSON. */
#pragma once

#include "cli/analysis/stacks.h"
#include "cli/render/terminal.h"

struct stacks_view {
	struct model *model;
	const struct stacks *stacks;
	const GArray *rows; /* of struct thread_row */
	/* Limits for the text; the JSON always has everything. */
	bool every_thread;   /* do not group those with the same stack */
	uint32_t max_lines;  /* for one stack, or 0: the middle of a deeper one is left out */
	uint32_t max_groups; /* or 0 */
};

void stacks_print_text(const struct stacks_view *view, const struct terminal *terminal);
void stacks_print_json(const struct stacks_view *view, FILE *out);
