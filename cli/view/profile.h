/* SPDX-License-Identifier: MIT */
/*
 * Exact totals of every call, by stack and call path, in bounded memory. The calls that the page
 * does not hold one by one are also counted by slice of time, for the totals of a time range.
 */
#pragma once

#include "cli/model/sink.h"

/* Calls deeper than this are counted, but not drawn. */
#define PROFILE_MAX_DEPTH 512

struct slice {
	int64_t index; /* a time, shifted right by slice_shift */
	uint64_t calls;
	int64_t total_ns;
};

/*
 * A call path of one stack. When the tree has no room for a path, its calls go to a "loose" node
 * that stands for all such paths of the function: they reach the table but not the flame graph.
 */
struct node {
	struct node *parent; /* one of the stack's two roots, for outermost and for loose nodes */
	const struct function *function; /* NULL in a root */
	struct node *last_child;         /* the one entered last: spares most lookups */
	uint32_t id, stack;
	uint32_t open; /* frames that are in it now */
	bool loose;
	bool recursive; /* inside another call of its function, so not part of that one's total */

	uint64_t calls;
	int64_t total_ns, self_ns;
	int64_t max_ns, max_start_ns, max_self_ns; /* its longest call; max_ns is -1 if none */
	GArray *slices;                            /* in order of time, or NULL */
};

/* The part of the profile that belongs to one call stack. It must stay at one address. */
struct profile_stack {
	struct node root, loose_root;
	struct node **frames;
	uint32_t depth, capacity;
};

struct profile {
	GPtrArray *nodes; /* by id; a parent comes before its children */
	unsigned int slice_shift;

	GHashTable *node_set;
	size_t node_budget, slice_budget;
	size_t slices_held; /* the first slice of each node is not counted */
};

void profile_init(struct profile *profile, size_t node_budget, size_t slice_budget);
void profile_deinit(struct profile *profile);
void profile_stack_init(struct profile_stack *stack, uint32_t id);
void profile_stack_deinit(struct profile_stack *stack);

void profile_enter(struct profile *profile, struct profile_stack *stack,
		   const struct function *function);
/* Returns the node of the frame that was left. */
struct node *profile_leave(struct profile_stack *stack, const struct frame *frame, int64_t end_ns,
			   enum call_end how);
void profile_add_to_slice(struct profile *profile, struct node *node, int64_t start_ns,
			  int64_t duration_ns, bool inherited);
