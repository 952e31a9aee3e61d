/* SPDX-License-Identifier: MIT */
/*
 * The call tree of all threads, merged by path, and that tree turned over to show callers.
 *
 * No function is twice on a path. A call of one that is on it already gets a *recursive* leaf, and
 * its callees go to the node further up. So a recursion of any depth is one
 * level. Where it passes through other functions, the children of its first function overlap, and
 * can add up to more than its total.
 */
#pragma once

#include "cli/analysis/cpu-clocks.h"
#include "cli/model/model.h"

/* Beyond these, a call that would need a new node goes to its caller's node for "other calls". */
#define GRAPH_MAX_NODES 1000000
#define GRAPH_MAX_DEPTH 2000

struct graph_options {
	bool callers;
	bool on_cpu; /* times leave out whatever was not seen to be on a CPU */
};

/* In a tree of samples there are no calls, and the times are estimates of CPU time. */
struct graph_figures {
	uint64_t calls, samples, self_samples;
	int64_t total_ns, self_ns;
};

void graph_figures_add(struct graph_figures *sum, const struct graph_figures *part);

struct call_graph {
	struct sink sink;
	struct graph_options options;
	enum measure measure;
	struct call_graph *sampled; /* the tree of the same trace's samples; NULL in that one */

	/* The rest is its own. */
	struct graph_tree *tree;
	GPtrArray *tracks;
	struct graph_track *track; /* the one whose frames the nodes' `open` counts */
	GHashTable *muted;         /* by function: a number of calls */
	struct cpu_clocks clocks;
};

struct call_graph *graph_create(struct graph_options options);
/*
 * After the pass: GRAPH, or its tree of samples if only that has an answer. Calls have none about
 * the CPU unless there is scheduling too.
 */
const struct call_graph *graph_best(const struct call_graph *graph, const struct model *model);
/* Whether it has reached one of its limits. */
bool graph_overflowed(const struct call_graph *graph);
void graph_destroy(struct call_graph *graph);
typedef struct call_graph CallGraph;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(CallGraph, graph_destroy)

/*
 * A line of the tree. Among callers, the figures are those of the calls of the root's function that
 * came this way, and a call inside another of the same function adds nothing to the total.
 */
struct graph_branch {
	const struct function *function; /* NULL for "other calls" */
	struct graph_figures figures;
	bool recursive;
	bool muted;           /* --light has counted further calls of it, on unknown paths */
	uint64_t muted_calls; /* how many, in a root of the callers; they are not in `figures` */

	GArray *members; /* its own */
};

/*
 * After the pass (branches.c). Both give struct graph_branch, by falling total. The tree of
 * callers can be far larger than the trace's paths, so each level is made when it is asked for.
 * PATTERNS, unless NULL, chooses the functions whose callers are wanted.
 */
GArray *graph_roots(const struct call_graph *graph, char **patterns);
GArray *graph_children(const struct call_graph *graph, const struct graph_branch *branch);
