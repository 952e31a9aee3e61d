/* SPDX-License-Identifier: MIT */
/* Reads the graph's nodes a level at a time: downwards for callees, upwards for callers. */
#include "cli/analysis/graph/tree.h"
#include "cli/model/selection.h"
#include "cli/util/sum.h"

#include <string.h>

/* A node whose figures a branch has. Among callees there is one, and it is its own `place`. */
struct member {
	const struct graph_node *node;
	const struct graph_node *place; /* the ancestor that the walk upwards has come to */
};

/* The branches of one level, while they are gathered. */
struct level {
	const struct call_graph *graph;
	GArray *branches;
	GHashTable *indexes; /* by function, counted from 1 */
};

static void branch_clear(void *data)
{
	g_array_unref(((struct graph_branch *) data)->members);
}

static struct level level_begin(const struct call_graph *graph)
{
	GArray *branches = g_array_new(FALSE, FALSE, sizeof(struct graph_branch));

	g_array_set_clear_func(branches, branch_clear);
	return (struct level){ graph, branches, g_hash_table_new(NULL, NULL) };
}

static struct graph_branch *branch_of(struct level *level, const struct function *function)
{
	guint index = GPOINTER_TO_UINT(g_hash_table_lookup(level->indexes, function));

	if (index == 0) {
		struct graph_branch branch = {
			.function = function,
			.muted = g_hash_table_contains(level->graph->muted, function),
			.members = g_array_new(FALSE, FALSE, sizeof(struct member)),
		};

		index = g_array_append_val(level->branches, branch)->len;
		g_hash_table_insert(level->indexes, (void *) function, GUINT_TO_POINTER(index));
	}
	return &g_array_index(level->branches, struct graph_branch, index - 1);
}

static struct graph_branch *add_member(struct level *level, struct member member)
{
	struct graph_branch *branch = branch_of(level, member.place->function);

	g_array_append_val(branch->members, member);
	graph_figures_add(&branch->figures, &member.node->figures);
	return branch;
}

static int compare_branches(const void *left, const void *right)
{
	const struct graph_branch *a = left, *b = right;

	if (a->figures.total_ns != b->figures.total_ns)
		return a->figures.total_ns > b->figures.total_ns ? -1 : 1;
	if (a->figures.calls != b->figures.calls)
		return a->figures.calls > b->figures.calls ? -1 : 1;
	return g_strcmp0(a->function ? a->function->name : NULL,
			 b->function ? b->function->name : NULL);
}

static GArray *level_end(struct level *level)
{
	g_hash_table_unref(level->indexes);
	g_array_sort(level->branches, compare_branches);
	return level->branches;
}

void graph_figures_add(struct graph_figures *sum, const struct graph_figures *part)
{
	sum->calls += part->calls;
	sum->samples += part->samples;
	sum->self_samples += part->self_samples;
	sum_add(&sum->total_ns, part->total_ns);
	sum_add(&sum->self_ns, part->self_ns);
}

static GArray *callees_of(const struct call_graph *graph, const struct graph_node *parent)
{
	struct level level = level_begin(graph);

	for (const struct graph_node *node = parent->first_child; node; node = node->next_sibling) {
		struct graph_branch *branch = add_member(&level, (struct member){ node, node });

		branch->recursive = node->body != node;
		/* Its callees are its siblings, and must not count twice. */
		if (node->body == parent) {
			branch->figures.total_ns = node->figures.self_ns;
			branch->figures.samples = node->figures.self_samples;
		}
	}
	return level_end(&level);
}

/* A recursive node's path has its function twice, and the walk upwards ends at the second. */
static GArray *callers_of(const struct call_graph *graph, const struct graph_branch *branch)
{
	struct level level = level_begin(graph);

	for (guint i = 0; !branch->recursive && i < branch->members->len; i++) {
		struct member member = g_array_index(branch->members, struct member, i);

		member.place = member.place->parent;
		if (member.place != graph->tree->root)
			add_member(&level, member)->recursive = member.place == member.node->body;
	}
	return level_end(&level);
}

static void add_matching(struct level *level, GHashTable *functions, char **patterns)
{
	GHashTableIter iterator;
	void *function;

	g_hash_table_iter_init(&iterator, functions);
	while (g_hash_table_iter_next(&iterator, &function, NULL))
		if (function_matches_any(patterns, function))
			branch_of(level, function)->muted_calls = GPOINTER_TO_SIZE(
				g_hash_table_lookup(level->graph->muted, function));
}

GArray *graph_roots(const struct call_graph *graph, char **patterns)
{
	if (!graph->options.callers)
		return callees_of(graph, graph->tree->root);

	struct level level = level_begin(graph);

	add_matching(&level, graph->tree->first_nodes, patterns);
	add_matching(&level, graph->muted, patterns);
	for (guint i = 0; i < graph->tree->nodes->len; i++) {
		const struct graph_node *node = graph->tree->nodes->pdata[i];

		if (g_hash_table_contains(level.indexes, node->function))
			add_member(&level, (struct member){ node, node });
	}
	return level_end(&level);
}

GArray *graph_children(const struct call_graph *graph, const struct graph_branch *branch)
{
	if (graph->options.callers)
		return callers_of(graph, branch);
	return callees_of(graph, g_array_index(branch->members, struct member, 0).node);
}
