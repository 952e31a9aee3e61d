/* SPDX-License-Identifier: MIT */
/* One worker's sums for a graph. It grows a tree of its own, which is added to the sink's later. */
#include "cli/analysis/graph/share.h"

#include "cli/analysis/graph/tree.h"

/* About 25 MB. A worker whose tree is full leaves new paths to the sink, until the round ends. */
#define MAX_NODES 131072

struct share {
	struct call_graph *graph;
	struct graph_tree *tree;
};

static void *create(struct sink *sink)
{
	struct call_graph *graph = sink_owner(sink, struct call_graph, sink);
	struct share share = { graph, tree_create(graph->options.callers, MAX_NODES) };

	return g_memdup2(&share, sizeof(share));
}

/* Adds the nodes below FROM to those below TO. */
static void add_children(struct graph_tree *tree, struct graph_node *to,
			 const struct graph_node *from)
{
	for (const struct graph_node *own = from->first_child; own; own = own->next_sibling) {
		struct graph_node *node = tree_child(tree, to, own->function);
		struct graph_figures figures = own->figures;

		/* Both are among the "other calls", whose total has the outer one's already. */
		if (node == to)
			figures.total_ns = 0;
		graph_figures_add(&node->figures, &figures);
		add_children(tree, node, own);
	}
}

static void hand_in(struct share *share)
{
	add_children(share->graph->tree, share->graph->tree->root, share->tree->root);
	tree_destroy(share->tree);
}

static void rest(void *data)
{
	struct share *share = data;

	if (share->tree->nodes->len < MAX_NODES)
		return;
	hand_in(share);
	share->tree = tree_create(share->graph->options.callers, MAX_NODES);
}

static void finish(void *share)
{
	hand_in(share);
	g_free(share);
}

static bool take_thread(void *data, const struct thread *thread G_GNUC_UNUSED)
{
	const struct call_graph *graph = ((const struct share *) data)->graph;

	return !graph->options.on_cpu && !graph->tree->overflowed;
}

static void *begin(void *share, const struct function *function)
{
	return tree_begin(((struct share *) share)->tree, function);
}

static void walk(void *share, struct call_run *run)
{
	tree_walk(((struct share *) share)->tree, run);
}

static void drop(void *account)
{
	tree_drop(account);
}

const struct share_ops graph_share_ops = {
	.create = create,
	.rest = rest,
	.finish = finish,
	.take_thread = take_thread,
	.begin = begin,
	.run = walk,
	.drop = drop,
};
