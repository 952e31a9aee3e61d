/* SPDX-License-Identifier: MIT */
/* Between graph.c, which sums calls into nodes, and graph-branches.c, which reads them. */
#pragma once

#include "cli/analysis/graph.h"

struct graph_slot {
	const struct function *function; /* NULL for a free slot */
	struct graph_node *node;
};

struct graph_node {
	struct graph_slot *slots; /* its children: open addressing, by function id */
	uint32_t mask, used;
	/* Takes its callees: itself, or if it is recursive an ancestor. */
	struct graph_node *body;
	struct graph_node *parent;
	struct call_graph *graph;
	/*
	 * Only a call that raises this from 0 adds to the total. It is the node's own count, but
	 * for callers that of its function's first node.
	 */
	uint32_t *open;
	uint32_t own_open;
	uint32_t depth;
	struct graph_figures figures;
	const struct function *function; /* NULL in the root, and for "other calls" */
	struct graph_node *first_child, *next_sibling;
};
