/* SPDX-License-Identifier: MIT */
/* Exact totals by stack and call path, and by slice of time. */
#include "cli/view/tally.h"

#include "cli/analysis/definitions.h"
#include "cli/util/sum.h"

/* Finer than a screen can show of the whole trace, and keeps an insertion cheap. */
#define MAX_NODE_SLICES 8192
/* With this shift, every time is in one of two slices. */
#define MAX_SLICE_SHIFT 62

static guint node_hash(const void *data)
{
	const struct node *node = data;

	return (guint) (GPOINTER_TO_SIZE(node->parent) >> 4) * 2654435761u + node->function->id;
}

/* In the tree, `recursive` follows from the path. */
static gboolean node_equal(const void *left, const void *right)
{
	const struct node *a = left, *b = right;

	return a->parent == b->parent && a->function == b->function &&
	       (!a->loose || a->recursive == b->recursive);
}

static void node_destroy(void *data)
{
	struct node *node = data;

	if (node->slices)
		g_array_unref(node->slices);
	g_free(node);
}

void tally_init(struct tally *tally, GHashTable *definitions, size_t node_budget,
		size_t slice_budget)
{
	*tally = (struct tally){
		.nodes = g_ptr_array_new_with_free_func(node_destroy),
		.node_set = g_hash_table_new(node_hash, node_equal),
		.definitions = definitions,
		.node_budget = node_budget,
		.slice_budget = slice_budget,
	};
}

void tally_deinit(struct tally *tally)
{
	g_hash_table_unref(tally->node_set);
	g_ptr_array_unref(tally->nodes);
}

void tally_stack_init(struct tally_stack *stack, uint32_t id)
{
	*stack = (struct tally_stack){ .root.stack = id, .loose_root.stack = id };
}

void tally_stack_deinit(struct tally_stack *stack)
{
	g_free(stack->frames);
}

static struct node *add_node(struct tally *tally, const struct node *wanted)
{
	struct node *node = g_memdup2(wanted, sizeof(*wanted));

	node->id = tally->nodes->len;
	node->stack = node->parent->stack;
	node->max_ns = -1;
	g_ptr_array_add(tally->nodes, node);
	g_hash_table_add(tally->node_set, node);
	return node;
}

/* The tree grows less deep as it fills, so that late threads still get their outer frames. */
static bool tree_has_room(const struct tally *tally, uint32_t depth)
{
	double room = 1 - MIN(1, (double) tally->nodes->len / (double) tally->node_budget);

	return depth < TALLY_MAX_DEPTH * room * room;
}

static bool is_in_tree_frames(const struct tally_stack *stack, const struct function *function)
{
	for (uint32_t i = 0; i < stack->depth && !stack->frames[i]->loose; i++) {
		if (stack->frames[i]->function == function)
			return true;
	}
	return false;
}

static struct node *loose_node(struct tally *tally, struct tally_stack *stack,
			       const struct function *function)
{
	struct node wanted = { .parent = &stack->loose_root, .function = function, .loose = true };
	struct node *node = g_hash_table_lookup(tally->node_set, &wanted);

	if ((node && node->open > 0) || is_in_tree_frames(stack, function)) {
		wanted.recursive = true;
		node = g_hash_table_lookup(tally->node_set, &wanted);
	}
	return node ? node : add_node(tally, &wanted);
}

static struct node *child_node(struct tally *tally, struct tally_stack *stack, struct node *parent,
			       const struct function *function)
{
	struct node wanted = { .parent = parent, .function = function };
	struct node *node = parent->loose ? NULL : g_hash_table_lookup(tally->node_set, &wanted);

	if (!node)
		wanted.function = definitions_find(tally->definitions, function);
	if (wanted.function != function && !parent->loose)
		node = g_hash_table_lookup(tally->node_set, &wanted);
	if (!node && (parent->loose || !tree_has_room(tally, stack->depth)))
		return loose_node(tally, stack, wanted.function);
	if (!node) {
		wanted.recursive = is_in_tree_frames(stack, wanted.function);
		node = add_node(tally, &wanted);
	}
	parent->last_child = node;
	return node;
}

void tally_set_running(struct tally_stack *stack, bool running, int64_t time_ns)
{
	int64_t ran_ns = stack->running ? MAX(time_ns - stack->now_ns, 0) : 0;

	stack->cpu_ns += ran_ns;
	if (stack->depth > 0)
		stack->frames[stack->depth - 1]->self_cpu_ns += ran_ns;
	stack->now_ns = MAX(stack->now_ns, time_ns);
	stack->running = running;
}

void tally_enter(struct tally *tally, struct tally_stack *stack, const struct function *function)
{
	struct node *parent = stack->depth > 0 ? stack->frames[stack->depth - 1] : &stack->root;
	struct node *node = parent->last_child;

	if (!node || node->function != function)
		node = child_node(tally, stack, parent, function);
	if (stack->depth == stack->capacity) {
		stack->capacity = MAX(8, stack->capacity * 2);
		stack->frames = g_renew(struct node *, stack->frames, stack->capacity);
	}
	stack->frames[stack->depth++] = node;
	node->open++;
	sum_add(&node->cpu_ns, -stack->cpu_ns);
}

struct node *tally_leave(struct tally_stack *stack, const struct frame *frame, int64_t end_ns,
			 enum call_end how)
{
	struct node *node = stack->frames[--stack->depth];
	int64_t duration_ns = end_ns - frame->start_ns;
	bool whole = !frame->inherited && (how == CALL_RETURNED || how == CALL_UNWOUND);

	node->open--;
	sum_add(&node->cpu_ns, stack->cpu_ns);
	node->calls += !frame->inherited;
	sum_add(&node->total_ns, duration_ns);
	sum_add(&node->self_ns, duration_ns - frame->child_ns);
	if (duration_ns > node->max_ns && whole) {
		node->max_ns = duration_ns;
		node->max_start_ns = frame->start_ns;
		node->max_self_ns = duration_ns - frame->child_ns;
	}
	return node;
}

static void widen_slices(struct tally *tally)
{
	tally->slice_shift++;
	for (guint i = 0; i < tally->nodes->len; i++) {
		GArray *array = ((struct node *) tally->nodes->pdata[i])->slices;
		struct slice *slices = array ? (struct slice *) array->data : NULL;
		guint kept = 0;

		if (!array)
			continue;
		for (guint j = 0; j < array->len; j++) {
			slices[j].index >>= 1;
			if (kept > 0 && slices[kept - 1].index == slices[j].index) {
				slices[kept - 1].calls += slices[j].calls;
				sum_add(&slices[kept - 1].total_ns, slices[j].total_ns);
				tally->slices_held--;
			} else {
				slices[kept++] = slices[j];
			}
		}
		g_array_set_size(array, kept);
	}
}

/* The position of the first slice that is not before INDEX. Nearly always it is at the end. */
static guint find_slice(const GArray *array, int64_t index)
{
	const struct slice *slices = (const struct slice *) array->data;
	guint low = 0, high = array->len;

	if (high > 0 && slices[high - 1].index <= index)
		return slices[high - 1].index == index ? high - 1 : high;
	while (low < high) {
		guint middle = low + (high - low) / 2;

		if (slices[middle].index < index)
			low = middle + 1;
		else
			high = middle;
	}
	return low;
}

void tally_add_to_slice(struct tally *tally, struct node *node, int64_t start_ns,
			int64_t duration_ns, bool inherited)
{
	struct slice added = { start_ns >> tally->slice_shift, !inherited, duration_ns };

	if (!node->slices)
		node->slices = g_array_new(FALSE, FALSE, sizeof(struct slice));

	guint at = find_slice(node->slices, added.index);

	if (at < node->slices->len) {
		struct slice *slice = &g_array_index(node->slices, struct slice, at);

		if (slice->index == added.index) {
			slice->calls += added.calls;
			sum_add(&slice->total_ns, added.total_ns);
			return;
		}
	}
	tally->slices_held += node->slices->len > 0;
	g_array_insert_val(node->slices, at, added);
	while ((tally->slices_held > tally->slice_budget || node->slices->len > MAX_NODE_SLICES) &&
	       tally->slice_shift < MAX_SLICE_SHIFT)
		widen_slices(tally);
}
