/* SPDX-License-Identifier: MIT */
/* The sink that sums calls into the nodes of one tree, and samples into those of another. */
#include "cli/analysis/definitions.h"
#include "cli/analysis/graph/share.h"
#include "cli/analysis/graph/tree.h"
#include "cli/model/run.h"
#include "cli/util/sum.h"

struct graph_frame {
	struct graph_node *node;
	int64_t start_ns;         /* on the graph's clock */
	int64_t child_stopped_ns; /* for how long that stood still in its callees */
	bool outermost;
};

/* What is kept for each stack. */
struct graph_track {
	GArray *frames;
	GPtrArray *counts; /* the `open` of each outermost frame; a deep recursion has few */
};

static struct call_graph *owner(struct sink *sink)
{
	return sink_owner(sink, struct call_graph, sink);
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
	struct graph_node *node = tree_child(
		graph->tree, caller ? caller->node->body : graph->tree->root, frame->function);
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

static void on_leave(struct sink *sink, struct thread *thread, const struct frame *frame,
		     int64_t end_ns, enum call_end how G_GNUC_UNUSED)
{
	struct call_graph *graph = owner(sink);
	struct graph_track *track = take_track(graph, thread->stack->id);
	struct graph_frame *own = top_of(track);
	int64_t child_ns = frame->child_ns - own->child_stopped_ns;
	int64_t ns = MAX(read_clock(graph, thread, end_ns) - own->start_ns, child_ns);

	sum_add(&own->node->figures.self_ns, ns - child_ns);
	if (own->outermost) {
		sum_add(&own->node->figures.total_ns, ns);
		*own->node->open = 0;
		g_ptr_array_remove_index_fast(track->counts, track->counts->len - 1);
	}
	if (track->frames->len > 1)
		own[-1].child_stopped_ns += end_ns - frame->start_ns - ns;
	g_array_set_size(track->frames, track->frames->len - 1);
}

static void on_run(struct sink *sink, struct thread *thread, struct call_run *run)
{
	struct call_graph *graph = owner(sink);
	const struct graph_frame *caller = top_of(take_track(graph, thread->stack->id));

	if (graph->options.on_cpu &&
	    cpu_clock_of(&graph->clocks, thread->stack)->state != CPU_RUNNING)
		return;
	graph->tree->current = caller ? caller->node->body : graph->tree->root;
	tree_walk(graph->tree, run);
	/* The calls that are still open come again, through on_enter(). */
	for (uint32_t i = run->depth; i > 0; i--)
		tree_drop(run->frames[i].account);
}

static struct graph_node *add_to_sample(struct call_graph *graph, const struct graph_node *caller,
					const struct function *function, int64_t period_ns)
{
	struct graph_node *node = tree_child(graph->tree, caller->body, function);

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
	struct graph_node *node = graph->tree->root;

	if (!sample->rooted)
		node = add_to_sample(graph, node, sample->unknown_callers, sample->period_ns);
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
	const struct function *definition = definitions_find(graph->tree->definitions, function);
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

static struct call_graph *create_one(struct graph_options options)
{
	static const struct sink_ops ops = {
		.thread_ended = on_thread_ended,
		.enter = on_enter,
		.leave = on_leave,
		.run = on_run,
		.shares = &graph_share_ops,
		.stack_switched = on_stack_switched,
		.point = on_point,
		.sample = on_sample,
		.muted = on_muted,
	};
	struct call_graph *graph = g_new0(struct call_graph, 1);

	graph->sink = (struct sink){ .ops = &ops, .needs = NEEDS_SELECTED_CALLS };
	graph->options = options;
	graph->tree = tree_create(options.callers, GRAPH_MAX_NODES);
	graph->tracks = g_ptr_array_new_with_free_func(track_destroy);
	graph->muted = g_hash_table_new(NULL, NULL);
	cpu_clocks_init(&graph->clocks);
	return graph;
}

struct call_graph *graph_create(struct graph_options options)
{
	struct call_graph *graph = create_one(options);

	graph->measure = options.on_cpu ? MEASURE_ON_CPU : MEASURE_WALL;
	graph->sampled = create_one(options);
	graph->sampled->measure = MEASURE_SAMPLES;
	return graph;
}

const struct call_graph *graph_best(const struct call_graph *graph, const struct model *model)
{
	bool has_answer = (graph->tree->root->first_child || g_hash_table_size(graph->muted) > 0) &&
			  (!graph->options.on_cpu || model->has_sched);

	return has_answer || !model->sampled ? graph : graph->sampled;
}

bool graph_overflowed(const struct call_graph *graph)
{
	return graph->tree->overflowed;
}

void graph_destroy(struct call_graph *graph)
{
	if (!graph)
		return;
	graph_destroy(graph->sampled);
	cpu_clocks_deinit(&graph->clocks);
	g_hash_table_unref(graph->muted);
	g_ptr_array_unref(graph->tracks);
	tree_destroy(graph->tree);
	g_free(graph);
}
