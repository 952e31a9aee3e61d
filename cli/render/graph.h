/* SPDX-License-Identifier: MIT */
/* A tree of callees or of callers, as text and JSON. */
#pragma once

#include "cli/analysis/graph/graph.h"
#include "cli/render/terminal.h"

struct graph_view {
	const struct model *model;
	const struct call_graph *graph;
	const GArray *roots;
	/* Smaller branches are folded. It is a share of all roots, or among callers of their own.
	 */
	double min_share;
	guint max_depth; /* or 0 */
};

void graph_print_text(const struct graph_view *view, const struct terminal *terminal);
void graph_print_json(const struct graph_view *view, FILE *out);
