/* SPDX-License-Identifier: MIT */
/*
 * Folded stacks for flamegraph.pl: one line for each stack, with its self time in nanoseconds, or
 * its number of samples.
 */
#include "cli/analysis/cpu-clocks.h"
#include "cli/util/error.h"
#include "cli/util/sum.h"
#include "cli/util/text.h"
#include "cli/write/sampled.h"

#include <inttypes.h>

/* The output grows with the square of the depth, and no flame graph is readable beyond this. */
#define MAX_DEPTH 2000

/* A distinct stack. A root has no function, and with --by-thread has a thread. */
struct node {
	struct node *parent;
	const struct function *function;
	const struct thread *thread;
	struct node *last_child; /* the one entered last: spares most lookups */
	int64_t self_ns, samples;
};

struct folded {
	struct sink sink;
	const struct export_options *options;
	bool by_thread, too_deep;
	GHashTable *node_set;
	GPtrArray *nodes;   /* in order of creation, so that the output is repeatable */
	GPtrArray *current; /* by stack id */
	struct cpu_clocks clocks;
	GArray *charged_ns; /* by stack id: for --on-cpu, its time on a CPU that nodes have */
};

static guint node_hash(const void *key)
{
	const struct node *node = key;

	return g_direct_hash(node->parent) * 31 + (node->function ? node->function->id : 0) +
	       g_direct_hash(node->thread);
}

static gboolean node_equal(const void *left, const void *right)
{
	const struct node *a = left, *b = right;

	return a->parent == b->parent && a->function == b->function && a->thread == b->thread;
}

static struct node *find_node(struct folded *self, const struct node *key)
{
	struct node *node = g_hash_table_lookup(self->node_set, key);

	if (!node) {
		node = g_memdup2(key, sizeof(*key));
		g_hash_table_add(self->node_set, node);
		g_ptr_array_add(self->nodes, node);
	}
	return node;
}

/* Gives NODE, unless it is NULL, the stack's time on a CPU since its last entry or exit. */
static void charge_cpu(struct folded *self, const struct call_stack *stack, struct node *node,
		       int64_t time_ns)
{
	if (stack->id >= self->charged_ns->len)
		g_array_set_size(self->charged_ns, stack->id + 1);

	int64_t *charged_ns = &g_array_index(self->charged_ns, int64_t, stack->id);
	int64_t now_ns = MAX(cpu_clocks_running_ns(&self->clocks, stack, time_ns), *charged_ns);

	if (node)
		sum_add(&node->self_ns, now_ns - *charged_ns);
	*charged_ns = now_ns;
}

static void on_enter(struct sink *sink, struct thread *thread, const struct frame *frame)
{
	struct folded *self = sink_owner(sink, struct folded, sink);
	const struct call_stack *stack = thread->stack;

	if (stack->depth > MAX_DEPTH) {
		self->too_deep = true;
		return;
	}
	if (stack->id >= self->current->len)
		g_ptr_array_set_size(self->current, stack->id + 1);

	struct node *parent =
		stack->depth > 1
			? self->current->pdata[stack->id]
			: find_node(self,
				    &(struct node){ .thread = self->by_thread ? thread : NULL });

	if (self->options->on_cpu)
		charge_cpu(self, stack, stack->depth > 1 ? parent : NULL, frame->start_ns);
	if (!parent->last_child || parent->last_child->function != frame->function)
		parent->last_child = find_node(
			self, &(struct node){ .parent = parent, .function = frame->function });
	self->current->pdata[stack->id] = parent->last_child;
}

static void on_leave(struct sink *sink, struct thread *thread, const struct frame *frame,
		     int64_t end_ns, enum call_end how G_GNUC_UNUSED)
{
	struct folded *self = sink_owner(sink, struct folded, sink);
	struct node *node = self->current->pdata[thread->stack->id];

	if (self->options->on_cpu)
		charge_cpu(self, thread->stack, node, end_ns);
	else
		sum_add(&node->self_ns, end_ns - frame->start_ns - frame->child_ns);
	if (thread->stack->depth <= MAX_DEPTH)
		self->current->pdata[thread->stack->id] = node->parent;
}

static void on_point(struct sink *sink, struct thread *thread, const struct point *point)
{
	cpu_clocks_point(&sink_owner(sink, struct folded, sink)->clocks, thread, point);
}

static void on_stack_switched(struct sink *sink, struct thread *thread, struct call_stack *from,
			      int64_t time_ns)
{
	cpu_clocks_switch(&sink_owner(sink, struct folded, sink)->clocks, thread, from, time_ns);
}

static void on_sample(struct sink *sink, struct thread *thread, const struct point *point)
{
	struct folded *self = sink_owner(sink, struct folded, sink);
	const struct call_path *stack = point->sample.stack;
	struct node *node =
		find_node(self, &(struct node){ .thread = self->by_thread ? thread : NULL });

	if (!point->sample.rooted)
		node = find_node(self, &(struct node){ .parent = node,
						       .function = point->sample.unknown_callers });
	for (uint32_t i = 0; i < MIN(stack->depth, MAX_DEPTH); i++)
		node = find_node(self,
				 &(struct node){ .parent = node, .function = stack->functions[i] });
	self->too_deep |= stack->depth > MAX_DEPTH;
	node->samples++;
}

/* Semicolons part the frames, and flamegraph.pl takes a number after a space for a count. */
static char *frame_name(const char *name)
{
	char *text = g_strdelimit(text_printable(name), ";", ':');
	char *space = strrchr(text, ' ');

	if (space && strspn(space + 1, "0123456789.") == strlen(space + 1))
		*space = '_';
	return text;
}

static void write_stack(const struct node *node, GPtrArray *names, FILE *out)
{
	if (node->thread) {
		g_autofree char *name =
			frame_name(node->thread->name ? node->thread->name : "thread");

		fprintf(out, "%s-%" PRId64, name, node->thread->tid);
	}
	if (!node->function)
		return;
	write_stack(node->parent, names, out);
	if (node->parent->function || node->parent->thread)
		putc_unlocked(';', out);
	if (!names->pdata[node->function->id])
		names->pdata[node->function->id] = frame_name(node->function->name);
	fputs_unlocked(names->pdata[node->function->id], out);
}

static bool write_folded(struct sink *sink, const struct model *model, FILE *out,
			 GError **error G_GNUC_UNUSED)
{
	struct folded *self = sink_owner(sink, struct folded, sink);
	g_autoptr(GPtrArray) names = g_ptr_array_new_with_free_func(g_free);
	bool has_times = self->current->len > 0 && (!self->options->on_cpu || model->has_sched);
	bool samples = export_shows_samples(self->options, model, has_times);

	g_ptr_array_set_size(names, model->functions->len);
	for (guint i = 0; i < self->nodes->len && !ferror(out); i++) {
		const struct node *node = self->nodes->pdata[i];
		int64_t weight = samples ? node->samples : node->self_ns;

		if (weight <= 0)
			continue;
		write_stack(node, names, out);
		fprintf(out, " %" PRId64 "\n", weight);
	}
	if (self->too_deep)
		warning("stacks are cut at %d frames; the time of deeper calls counts for the last one",
			MAX_DEPTH);
	return true;
}

static struct sink *create(const struct export_options *options, GError **error G_GNUC_UNUSED)
{
	static const struct sink_ops ops = { .enter = on_enter,
					     .leave = on_leave,
					     .point = on_point,
					     .stack_switched = on_stack_switched,
					     .sample = on_sample };
	struct folded *self = g_new0(struct folded, 1);

	self->sink.ops = &ops;
	self->options = options;
	self->by_thread = options->by_thread;
	self->node_set = g_hash_table_new(node_hash, node_equal);
	self->nodes = g_ptr_array_new_with_free_func(g_free);
	self->current = g_ptr_array_new();
	self->charged_ns = g_array_new(FALSE, TRUE, sizeof(int64_t));
	cpu_clocks_init(&self->clocks);
	return &self->sink;
}

static void destroy(struct sink *sink)
{
	struct folded *self = sink_owner(sink, struct folded, sink);

	g_hash_table_unref(self->node_set);
	g_ptr_array_unref(self->nodes);
	g_ptr_array_unref(self->current);
	g_array_unref(self->charged_ns);
	cpu_clocks_deinit(&self->clocks);
	g_free(self);
}

const struct exporter folded_exporter = { create, write_folded, destroy };
