/* SPDX-License-Identifier: MIT */
/* Grows a tree of paths. Finding a callee costs one probe of its caller's small table. */
#include "cli/analysis/graph/tree.h"

#include "cli/analysis/definitions.h"
#include "cli/model/run.h"
#include "cli/util/sum.h"

/* The table of a node with no children. Nothing is ever stored in it. */
static struct graph_slot no_slots[1];

/* The function's slot, or the free one where it belongs. */
static inline struct graph_slot *probe(const struct graph_node *node,
				       const struct function *function)
{
	for (uint32_t i = function->id, step = 1;; i += step++) {
		struct graph_slot *slot = &node->slots[i & node->mask];

		if (G_LIKELY(slot->function == function) || !slot->function)
			return slot;
	}
}

static void free_slots(struct graph_slot *slots)
{
	if (slots != no_slots)
		g_free(slots);
}

static void add_slot(struct graph_node *parent, const struct function *function,
		     struct graph_node *child)
{
	uint32_t capacity = parent->mask + 1;

	if (++parent->used > capacity / 2) {
		struct graph_slot *old = parent->slots;

		parent->slots = g_new0(struct graph_slot, 2 * (size_t) capacity);
		parent->mask = 2 * capacity - 1;
		for (uint32_t i = 0; i < capacity; i++)
			if (old[i].function)
				*probe(parent, old[i].function) = old[i];
		free_slots(old);
	}
	*probe(parent, function) = (struct graph_slot){ function, child };
}

static struct graph_node *add_node(struct graph_tree *tree, struct graph_node *parent,
				   const struct function *function)
{
	struct graph_node *node = g_new(struct graph_node, 1);

	*node = (struct graph_node){ .slots = no_slots,
				     .body = node,
				     .parent = parent,
				     .tree = tree,
				     .open = &node->own_open,
				     .function = function };
	g_ptr_array_add(tree->nodes, node);
	if (parent) {
		node->depth = parent->depth + 1;
		node->next_sibling = parent->first_child;
		parent->first_child = node;
	}
	return node;
}

static struct graph_node *add_child(struct graph_tree *tree, struct graph_node *parent,
				    const struct function *function)
{
	struct graph_node *node = add_node(tree, parent, function);
	struct graph_node *first = g_hash_table_lookup(tree->first_nodes, function);

	add_slot(parent, function, node);
	if (!first) {
		g_hash_table_insert(tree->first_nodes, (void *) function, node);
		return node;
	}
	if (tree->for_callers)
		node->open = first->open;
	for (struct graph_node *above = parent; above; above = above->parent)
		if (above->function == function)
			node->body = above;
	return node;
}

/* Once a parent has this child it gets no other, so it is the first. Below it, there is only it. */
static struct graph_node *other_calls(struct graph_tree *tree, struct graph_node *parent)
{
	tree->overflowed = true;
	if (parent->parent && !parent->function)
		return parent;
	if (parent->first_child && !parent->first_child->function)
		return parent->first_child;
	return add_node(tree, parent, NULL);
}

static bool has_room(const struct graph_tree *tree, const struct graph_node *parent)
{
	return tree->nodes->len < tree->max_nodes && parent->depth < GRAPH_MAX_DEPTH;
}

struct graph_node *tree_child(struct graph_tree *tree, struct graph_node *parent,
			      const struct function *function)
{
	struct graph_node *node = probe(parent, function)->node;

	if (G_LIKELY(node))
		return node;

	const struct function *definition = definitions_find(tree->definitions, function);

	node = probe(parent, definition)->node;
	if (!node && !has_room(tree, parent))
		return other_calls(tree, parent);
	if (!node)
		node = add_child(tree, parent, definition);
	if (function != definition)
		add_slot(parent, function, node);
	return node;
}

static void node_destroy(void *data)
{
	struct graph_node *node = data;

	free_slots(node->slots);
	g_free(node);
}

struct graph_tree *tree_create(bool for_callers, guint max_nodes)
{
	struct graph_tree *tree = g_new0(struct graph_tree, 1);

	tree->for_callers = for_callers;
	tree->max_nodes = max_nodes;
	tree->nodes = g_ptr_array_new_with_free_func(node_destroy);
	tree->root = tree->current = add_node(tree, NULL, NULL);
	tree->definitions = definitions_create();
	tree->first_nodes = g_hash_table_new(NULL, NULL);
	return tree;
}

void tree_destroy(struct graph_tree *tree)
{
	g_hash_table_unref(tree->first_nodes);
	g_hash_table_unref(tree->definitions);
	g_ptr_array_unref(tree->nodes);
	g_free(tree);
}

static inline void *begin_in_run(void *data, const struct function *function)
{
	struct graph_tree *tree = data;
	struct graph_node *node = probe(tree->current, function)->node;

	if (G_UNLIKELY(!node)) {
		if (!has_room(tree, tree->current))
			return NULL;
		node = tree_child(tree, tree->current, function);
	}
	++*node->open;
	tree->current = node->body;
	return node;
}

static inline void end_in_run(void *account, int64_t ns, int64_t self_ns)
{
	struct graph_node *node = account;

	node->figures.calls++;
	sum_add(&node->figures.self_ns, self_ns);
	sum_add(&node->figures.total_ns, --*node->open == 0 ? ns : 0);
	node->tree->current = node->parent;
}

struct graph_node *tree_begin(struct graph_tree *tree, const struct function *function)
{
	return begin_in_run(tree, function);
}

void tree_drop(struct graph_node *node)
{
	--*node->open;
	node->tree->current = node->parent;
}

void tree_walk(struct graph_tree *tree, struct call_run *run)
{
	run_walk(run, tree, begin_in_run, end_in_run);
}
