/* SPDX-License-Identifier: MIT */
/* Sums calls into the nodes of one tree. An entry costs one probe of its caller's small table. */
#include "cli/analysis/definitions.h"
#include "cli/analysis/graph-node.h"
#include "cli/model/run.h"
#include "cli/util/sum.h"

/* Times are on the graph's clock. */
struct graph_frame {
	struct graph_node *node;
	int64_t start_ns, child_ns;
	bool outermost;
};

/* What is kept for each stack. */
struct graph_track {
	GArray *frames;
	GPtrArray *counts; /* the `open` of each outermost frame; a deep recursion has few */
};

/* The table of a node with no children. Nothing is ever stored in it. */
static struct graph_slot no_slots[1];

static const struct function unknown_callers = { .name = "[unknown callers]" };

static struct call_graph *owner(struct sink *sink)
{
	return sink_owner(sink, struct call_graph, sink);
}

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

static struct graph_node *add_node(struct call_graph *graph, struct graph_node *parent,
				   const struct function *function)
{
	struct graph_node *node = g_new(struct graph_node, 1);

	*node = (struct graph_node){ .slots = no_slots,
				     .body = node,
				     .parent = parent,
				     .graph = graph,
				     .open = &node->own_open,
				     .function = function };
	g_ptr_array_add(graph->nodes, node);
	if (parent) {
		node->depth = parent->depth + 1;
		node->next_sibling = parent->first_child;
		parent->first_child = node;
	}
	return node;
}

static struct graph_node *add_child(struct call_graph *graph, struct graph_node *parent,
				    const struct function *function)
{
	struct graph_node *node = add_node(graph, parent, function);
	struct graph_node *first = g_hash_table_lookup(graph->first_nodes, function);

	add_slot(parent, function, node);
	if (!first) {
		g_hash_table_insert(graph->first_nodes, (void *) function, node);
		return node;
	}
	if (graph->options.callers)
		node->open = first->open;
	for (struct graph_node *above = parent; above; above = above->parent)
		if (above->function == function)
			node->body = above;
	return node;
}

/* Once a parent has this child it gets no other, so it is the first. Below it, there is only it. */
static struct graph_node *other_calls(struct call_graph *graph, struct graph_node *parent)
{
	graph->overflowed = true;
	if (parent->parent && !parent->function)
		return parent;
	if (parent->first_child && !parent->first_child->function)
		return parent->first_child;
	return add_node(graph, parent, NULL);
}

static struct graph_node *child_of(struct call_graph *graph, struct graph_node *parent,
				   const struct function *function)
{
	struct graph_node *node = probe(parent, function)->node;

	if (G_LIKELY(node))
		return node;

	const struct function *definition = definitions_find(graph->definitions, function);

	node = probe(parent, definition)->node;
	if (!node && (graph->nodes->len >= GRAPH_MAX_NODES || parent->depth >= GRAPH_MAX_DEPTH))
		return other_calls(graph, parent);
	if (!node)
		node = add_child(graph, parent, definition);
	if (function != definition)
		add_slot(parent, function, node);
	return node;
}

static void set_counts(const struct graph_track *track, uint32_t count)
{
	for (guint i = 0; track && i < track->counts->len; i++)
		*(uint32_t *) track->counts->pdata[i] = count;
}

/* All stacks share the nodes, whose counts of open calls are those of one stack at a time. */
static struct graph_track *take_track(struct call_graph *graph, uint32_t id)
{
	if (G_UNLIKELY(id >= graph->tracks->len))
		g_ptr_array_set_size(graph->tracks, (int) id + 1);

	struct graph_track *track = graph->tracks->pdata[id];

	if (G_UNLIKELY(!track)) {
		graph->tracks->pdata[id] = track = g_new(struct graph_track, 1);
		track->frames = g_array_new(FALSE, FALSE, sizeof(struct graph_frame));
		track->counts = g_ptr_array_new();
	}
	if (track != graph->track) {
		set_counts(graph->track, 0);
		set_counts(track, 1);
		graph->track = track;
	}
	return track;
}

static struct graph_frame *top_of(const struct graph_track *track)
{
	guint depth = track->frames->len;

	return depth ? &g_array_index(track->frames, struct graph_frame, depth - 1) : NULL;
}

static int64_t read_clock(const struct call_graph *graph, const struct thread *thread,
			  int64_t time_ns)
{
	return graph->options.on_cpu ? cpu_clocks_running_ns(&graph->clocks, thread->stack, time_ns)
				     : time_ns;
}

static void on_enter(struct sink *sink, struct thread *thread, const struct frame *frame)
{
	struct call_graph *graph = owner(sink);
	struct graph_track *track = take_track(graph, thread->stack->id);
	const struct graph_frame *caller = top_of(track);
	struct graph_node *node =
		child_of(graph, caller ? caller->node->body : graph->root, frame->function);
	struct graph_frame own = { .node = node,
				   .start_ns = read_clock(graph, thread, frame->start_ns),
				   .outermost = *node->open == 0 };

	node->figures.calls += !frame->inherited;
	if (own.outermost) {
		*node->open = 1;
		g_ptr_array_add(track->counts, node->open);
	}
	g_array_append_val(track->frames, own);
}

static void on_leave(struct sink *sink, struct thread *thread,
		     const struct frame *frame G_GNUC_UNUSED, int64_t end_ns,
		     enum call_end how G_GNUC_UNUSED)
{
	struct call_graph *graph = owner(sink);
	struct graph_track *track = take_track(graph, thread->stack->id);
	struct graph_frame *own = top_of(track);
	int64_t ns = MAX(read_clock(graph, thread, end_ns) - own->start_ns, own->child_ns);

	sum_add(&own->node->figures.self_ns, ns - own->child_ns);
	if (own->outermost) {
		sum_add(&own->node->figures.total_ns, ns);
		*own->node->open = 0;
		g_ptr_array_remove_index_fast(track->counts, track->counts->len - 1);
	}
	if (track->frames->len > 1)
		own[-1].child_ns += ns;
	g_array_set_size(track->frames, track->frames->len - 1);
}

static inline void *begin_in_run(void *data, const struct function *function)
{
	struct call_graph *graph = data;
	struct graph_node *node = probe(graph->current, function)->node;

	if (G_UNLIKELY(!node))
		return NULL;
	++*node->open;
	graph->current = node->body;
	return node;
}

static inline void end_in_run(void *account, int64_t ns, int64_t self_ns)
{
	struct graph_node *node = account;

	node->figures.calls++;
	sum_add(&node->figures.self_ns, self_ns);
	sum_add(&node->figures.total_ns, --*node->open == 0 ? ns : 0);
	node->graph->current = node->parent;
}

static void on_run(struct sink *sink, struct thread *thread, struct call_run *run)
{
	struct call_graph *graph = owner(sink);
	struct graph_frame *caller = top_of(take_track(graph, thread->stack->id));

	if (graph->options.on_cpu &&
	    cpu_clock_of(&graph->clocks, thread->stack)->state != CPU_RUNNING)
		return;
	graph->current = caller ? caller->node->body : graph->root;
	run_walk(run, graph, begin_in_run, end_in_run);
	if (caller)
		caller->child_ns += run->frames[0].child_ns;
	/* The calls that are still open come again, through on_enter(), but not their callees. */
	for (uint32_t i = 1; i <= run->depth; i++) {
		struct graph_node *node = run->frames[i].account;

		--*node->open;
		sum_add(&node->figures.self_ns, -run->frames[i].child_ns);
	}
}

static struct graph_node *add_to_sample(struct call_graph *graph, const struct graph_node *caller,
					const struct function *function, int64_t period_ns)
{
	struct graph_node *node = child_of(graph, caller->body, function);

	if (*node->open == 0) {
		*node->open = 1;
		g_ptr_array_add(graph->track->counts, node->open);
		node->figures.samples++;
		sum_add(&node->figures.total_ns, period_ns);
	}
	return node;
}

static void on_sample(struct sink *sink, struct thread *thread G_GNUC_UNUSED,
		      const struct point *point)
{
	const struct sample_event *sample = &point->sample;
	struct call_graph *graph = owner(sink)->sampled;
	struct graph_track *track = take_track(graph, 0);
	struct graph_node *node = graph->root;

	if (!sample->rooted)
		node = add_to_sample(graph, node, &unknown_callers, sample->period_ns);
	for (uint32_t i = 0; i < sample->stack->depth; i++)
		node = add_to_sample(graph, node, sample->stack->functions[i], sample->period_ns);
	node->figures.self_samples++;
	sum_add(&node->figures.self_ns, sample->period_ns);
	set_counts(track, 0);
	g_ptr_array_set_size(track->counts, 0);
}

static void on_stack_switched(struct sink *sink, struct thread *thread, struct call_stack *from,
			      int64_t time_ns)
{
	cpu_clocks_switch(&owner(sink)->clocks, thread, from, time_ns);
}

static void on_point(struct sink *sink, struct thread *thread, const struct point *point)
{
	cpu_clocks_point(&owner(sink)->clocks, thread, point);
}

static bool on_muted(struct sink *sink, struct thread *thread G_GNUC_UNUSED,
		     const struct function *function, uint64_t calls, int64_t time_ns G_GNUC_UNUSED)
{
	struct call_graph *graph = owner(sink);
	const struct function *definition = definitions_find(graph->definitions, function);
	size_t before = GPOINTER_TO_SIZE(g_hash_table_lookup(graph->muted, definition));

	g_hash_table_insert(graph->muted, (void *) definition, GSIZE_TO_POINTER(before + calls));
	return true;
}

static void track_destroy(void *data)
{
	struct graph_track *track = data;

	if (!track)
		return;
	g_array_unref(track->frames);
	g_ptr_array_unref(track->counts);
	g_free(track);
}

static void on_thread_ended(struct sink *sink, struct thread *thread)
{
	struct call_graph *graph = owner(sink);

	track_destroy(take_track(graph, thread->own_stack.id));
	graph->tracks->pdata[thread->own_stack.id] = graph->track = NULL;
}

static void node_destroy(void *data)
{
	struct graph_node *node = data;

	free_slots(node->slots);
	g_free(node);
}

static struct call_graph *create_tree(struct graph_options options)
{
	static const struct sink_ops ops = {
		.thread_ended = on_thread_ended,
		.enter = on_enter,
		.leave = on_leave,
		.run = on_run,
		.stack_switched = on_stack_switched,
		.point = on_point,
		.sample = on_sample,
		.muted = on_muted,
	};
	struct call_graph *graph = g_new0(struct call_graph, 1);

	graph->sink = (struct sink){ .ops = &ops, .needs = NEEDS_SELECTED_CALLS };
	graph->options = options;
	graph->nodes = g_ptr_array_new_with_free_func(node_destroy);
	graph->root = add_node(graph, NULL, NULL);
	graph->tracks = g_ptr_array_new_with_free_func(track_destroy);
	graph->definitions = definitions_create();
	graph->first_nodes = g_hash_table_new(NULL, NULL);
	graph->muted = g_hash_table_new(NULL, NULL);
	cpu_clocks_init(&graph->clocks);
	return graph;
}

struct call_graph *graph_create(struct graph_options options)
{
	struct call_graph *graph = create_tree(options);

	graph->measure = options.on_cpu ? MEASURE_ON_CPU : MEASURE_WALL;
	graph->sampled = create_tree(options);
	graph->sampled->measure = MEASURE_SAMPLES;
	return graph;
}

const struct call_graph *graph_best(const struct call_graph *graph, const struct model *model)
{
	bool has_answer = (graph->root->first_child || g_hash_table_size(graph->muted) > 0) &&
			  (!graph->options.on_cpu || model->has_sched);

	return has_answer || !model->sampled ? graph : graph->sampled;
}

void graph_destroy(struct call_graph *graph)
{
	if (!graph)
		return;
	graph_destroy(graph->sampled);
	cpu_clocks_deinit(&graph->clocks);
	g_hash_table_unref(graph->muted);
	g_hash_table_unref(graph->first_nodes);
	g_hash_table_unref(graph->definitions);
	g_ptr_array_unref(graph->tracks);
	g_ptr_array_unref(graph->nodes);
	g_free(graph);
}
