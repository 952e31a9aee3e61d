/* SPDX-License-Identifier: MIT */
/* A tree of call paths, with the figures of each. The sink has one, and so has each worker. */
#pragma once

#include "cli/analysis/graph/graph.h"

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
	struct graph_tree *tree;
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

struct graph_tree {
	struct graph_node *root;
	struct graph_node *current; /* takes the next call that begins */
	GPtrArray *nodes;           /* a parent comes before its children */
	guint max_nodes;
	bool for_callers, overflowed;
	GHashTable *definitions;
	GHashTable *first_nodes; /* by function */
};

struct graph_tree *tree_create(bool for_callers, guint max_nodes);
void tree_destroy(struct graph_tree *tree);

/* Finds or makes the node. Past a limit, that is the parent's node for "other calls". */
struct graph_node *tree_child(struct graph_tree *tree, struct graph_node *parent,
			      const struct function *function);

/* Opens a call below `current`, without counting it. NULL if that would pass a limit. */
struct graph_node *tree_begin(struct graph_tree *tree, const struct function *function);
/* Sums up a run below `current`. The calls that it leaves open stay begun. */
void tree_walk(struct graph_tree *tree, struct call_run *run);
/* Forgets the innermost call that was begun. */
void tree_drop(struct graph_node *node);
