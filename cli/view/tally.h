/* SPDX-License-Identifier: MIT */
/*
 * Exact totals of every call, by stack and call path, in bounded memory. The calls that the page
 * does not hold one by one are also counted by slice of time, for the totals of a time range.
 */
#pragma once

#include "cli/model/sink.h"

/* Calls deeper than this are counted, but not drawn. */
#define TALLY_MAX_DEPTH 512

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
	int64_t cpu_ns, self_cpu_ns; /* the parts of those in which its stack was running */
	int64_t max_ns, max_start_ns, max_self_ns; /* its longest whole call, or max_ns is -1 */
	GArray *slices;                            /* in order of time, or NULL */
};

/* The part of the tally that belongs to one call stack. It must stay at one address. */
struct tally_stack {
	struct node root, loose_root;
	struct node **frames;
	uint32_t depth, capacity;
	bool running;           /* on a CPU, as far as the trace tells */
	int64_t now_ns, cpu_ns; /* how long it had been running by that time */
};

struct tally {
	GPtrArray *nodes; /* by id; a parent comes before its children */
	unsigned int slice_shift;

	GHashTable *node_set;
	GHashTable *definitions; /* not owned; the copies of a function share its nodes */
	size_t node_budget, slice_budget;
	size_t slices_held; /* the first slice of each node is not counted */
};

void tally_init(struct tally *tally, GHashTable *definitions, size_t node_budget,
		size_t slice_budget);
void tally_deinit(struct tally *tally);
void tally_stack_init(struct tally_stack *stack, uint32_t id);
void tally_stack_deinit(struct tally_stack *stack);

void tally_set_running(struct tally_stack *stack, bool running, int64_t time_ns);

/* Comes before each entry and exit, with its time. */
static inline void tally_advance(struct tally_stack *stack, int64_t time_ns)
{
	if (stack->running)
		tally_set_running(stack, true, time_ns);
}

void tally_enter(struct tally *tally, struct tally_stack *stack, const struct function *function);
/* Returns the node of the frame that was left. */
struct node *tally_leave(struct tally_stack *stack, const struct frame *frame, int64_t end_ns,
			 enum call_end how);
void tally_add_to_slice(struct tally *tally, struct node *node, int64_t start_ns,
			int64_t duration_ns, bool inherited);
