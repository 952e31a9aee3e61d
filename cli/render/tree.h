/* SPDX-License-Identifier: MIT */
/* The thread tree, as text and JSON. */
#pragma once

#include "cli/analysis/activity.h"
#include "cli/render/terminal.h"

/* The text folds this many like threads, or more, into one row. */
#define TREE_POOL_SIZE 10

struct tree_view {
	const struct model *model;
	const struct activity *activity;
	const GArray *rows; /* of struct thread_row */
	bool every_thread;  /* fold no pool */
};

void tree_print_text(const struct tree_view *view, const struct terminal *terminal);
void tree_print_json(const struct tree_view *view, FILE *out);
