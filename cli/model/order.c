/* SPDX-License-Identifier: MIT */
/* Walks the thread tree without recursion, since a chain of creators may be of any length. */
#include "cli/model/order.h"

#define COMPARE(a, b) (((a) > (b)) - ((a) < (b)))

struct node {
	uint32_t above, first_child, next_sibling; /* thread ids, or 0 */
	int32_t row;                               /* its own, else its nearest listed ancestor's */
};

static int64_t birth(const struct thread *thread)
{
	return thread->start_ns == TIME_UNKNOWN ? thread->first_ns : thread->start_ns;
}

static int compare_siblings(const void *left, const void *right)
{
	const struct thread *a = *(struct thread *const *) left;
	const struct thread *b = *(struct thread *const *) right;

	if (!a->parent != !b->parent)
		return a->parent ? 1 : -1;
	if (!a->parent && a->process != b->process)
		return COMPARE(a->process->id, b->process->id);
	if (!a->parent && (a->tid == a->process->pid) != (b->tid == b->process->pid))
		return a->tid == a->process->pid ? -1 : 1;
	if (birth(a) != birth(b))
		return COMPARE(birth(a), birth(b));
	return COMPARE(a->id, b->id);
}

/* A thread whose creator the library did not see goes below the first thread of its process. */
static void find_those_above(const struct model *model, struct node *nodes)
{
	g_autofree uint32_t *firsts = g_new0(uint32_t, model->processes->len);

	for (guint i = 0; i < model->threads->len; i++) {
		const struct thread *thread = model->threads->pdata[i];

		if (thread->tid == thread->process->pid && !thread->adopted)
			firsts[thread->process->id] = thread->id;
	}
	for (guint i = 0; i < model->threads->len; i++) {
		const struct thread *thread = model->threads->pdata[i];

		if (thread->parent)
			nodes[thread->id].above = thread->parent->id;
		else if (thread->adopted)
			nodes[thread->id].above = firsts[thread->process->id];
	}
}

/* Indexed by thread id; node 0 stands above the roots. */
static struct node *link_nodes(const struct model *model)
{
	struct node *nodes = g_new0(struct node, model->threads->len + 1);
	g_autoptr(GPtrArray) sorted = g_ptr_array_new();

	find_those_above(model, nodes);
	g_ptr_array_extend(sorted, model->threads, NULL, NULL);
	g_ptr_array_sort(sorted, compare_siblings);
	for (guint i = sorted->len; i-- > 0;) {
		const struct thread *thread = sorted->pdata[i];
		struct node *above = &nodes[nodes[thread->id].above];

		nodes[thread->id].next_sibling = above->first_child;
		above->first_child = thread->id;
	}
	nodes[0].row = -1;
	return nodes;
}

static uint32_t next_in_tree(const struct node *nodes, uint32_t id)
{
	if (nodes[id].first_child)
		return nodes[id].first_child;
	while (id && !nodes[id].next_sibling)
		id = nodes[id].above;
	return nodes[id].next_sibling;
}

GArray *threads_in_tree_order_if(const struct model *model,
				 bool (*lists)(const struct thread *thread, const void *data),
				 const void *data)
{
	GArray *rows = g_array_new(FALSE, FALSE, sizeof(struct thread_row));
	g_autofree struct node *nodes = link_nodes(model);

	for (uint32_t id = nodes[0].first_child; id; id = next_in_tree(nodes, id)) {
		struct thread *thread = model->threads->pdata[id - 1];
		struct thread_row row = { .thread = thread, .parent = nodes[nodes[id].above].row };

		nodes[id].row = row.parent;
		if (!lists(thread, data))
			continue;
		if (row.parent >= 0)
			row.depth = g_array_index(rows, struct thread_row, row.parent).depth + 1;
		nodes[id].row = rows->len;
		g_array_append_val(rows, row);
	}
	for (guint i = rows->len; i-- > 0;) {
		const struct thread_row *row = &g_array_index(rows, struct thread_row, i);

		if (row->parent >= 0)
			g_array_index(rows, struct thread_row, row->parent).descendants +=
				row->descendants + 1;
	}
	return rows;
}

static bool is_selected(const struct thread *thread, const void *selection)
{
	return selection_shows(selection, thread);
}

GArray *threads_in_tree_order(const struct model *model, const struct selection *selection)
{
	return threads_in_tree_order_if(model, is_selected, selection);
}
