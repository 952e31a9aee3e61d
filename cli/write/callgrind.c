/* SPDX-License-Identifier: MIT */
/* The Callgrind profile format, for KCachegrind: self times, and who called whom for how long. */
#include "cli/util/sum.h"
#include "cli/util/text.h"
#include "cli/write/sampled.h"

#include <inttypes.h>

/* It calls the outermost functions, as the format counts calls only between two functions. */
#define ROOT_NAME "(all threads)"

struct arc {
	const struct function *caller; /* NULL for the root */
	const struct function *callee;
	uint64_t calls;
	int64_t total, self; /* nanoseconds, or samples */
};

/* A function on one stack. */
struct activity {
	uint32_t open_frames;
	struct arc *last_arc; /* spares most lookups */
};

struct callgrind {
	struct sink sink;
	const struct export_options *options;
	GHashTable *arcs, *sampled_arcs;
	GHashTable *seen;      /* the functions of the sample at hand */
	GPtrArray *activities; /* by stack id, a table by function */
};

static guint arc_hash(const void *key)
{
	const struct arc *arc = key;

	return (arc->caller ? arc->caller->id * 65599 : 0) + arc->callee->id;
}

static gboolean arc_equal(const void *left, const void *right)
{
	const struct arc *a = left, *b = right;

	return a->caller == b->caller && a->callee == b->callee;
}

static struct callgrind *owner(struct sink *sink)
{
	return sink_owner(sink, struct callgrind, sink);
}

static struct activity *activity_of(struct callgrind *self, const struct call_stack *stack,
				    const struct function *function)
{
	if (stack->id >= self->activities->len)
		g_ptr_array_set_size(self->activities, stack->id + 1);
	if (!self->activities->pdata[stack->id])
		self->activities->pdata[stack->id] =
			g_hash_table_new_full(NULL, NULL, NULL, g_free);

	GHashTable *table = self->activities->pdata[stack->id];
	struct activity *activity = g_hash_table_lookup(table, function);

	if (!activity) {
		activity = g_new0(struct activity, 1);
		g_hash_table_insert(table, (void *) function, activity);
	}
	return activity;
}

static struct arc *arc_of(GHashTable *arcs, const struct function *caller,
			  const struct function *callee)
{
	struct arc key = { .caller = caller, .callee = callee };
	struct arc *arc = g_hash_table_lookup(arcs, &key);

	if (!arc) {
		arc = g_memdup2(&key, sizeof(key));
		g_hash_table_add(arcs, arc);
	}
	return arc;
}

static void on_enter(struct sink *sink, struct thread *thread, const struct frame *frame)
{
	activity_of(owner(sink), thread->stack, frame->function)->open_frames++;
}

static void on_leave(struct sink *sink, struct thread *thread, const struct frame *frame,
		     int64_t end_ns, enum call_end how G_GNUC_UNUSED)
{
	struct activity *activity = activity_of(owner(sink), thread->stack, frame->function);
	const struct function *caller = thread->stack->depth > 1 ? frame[-1].function : NULL;

	if (!activity->last_arc || activity->last_arc->caller != caller)
		activity->last_arc = arc_of(owner(sink)->arcs, caller, frame->function);

	struct arc *arc = activity->last_arc;

	arc->calls += !frame->inherited;
	sum_add(&arc->self, end_ns - frame->start_ns - frame->child_ns);
	/* Readers add up the calls of a function, so recursion would count its time again. */
	if (--activity->open_frames == 0)
		sum_add(&arc->total, end_ns - frame->start_ns);
}

static void on_sample(struct sink *sink, struct thread *thread G_GNUC_UNUSED,
		      const struct point *point)
{
	struct callgrind *self = owner(sink);
	const struct call_path *stack = point->sample.stack;
	const struct function *caller = point->sample.rooted ? NULL : point->sample.unknown_callers;

	if (caller)
		arc_of(self->sampled_arcs, NULL, caller)->total++;
	for (uint32_t i = 0; i < stack->depth; caller = stack->functions[i++]) {
		struct arc *arc = arc_of(self->sampled_arcs, caller, stack->functions[i]);

		arc->total += g_hash_table_add(self->seen, (void *) stack->functions[i]);
		arc->self += i + 1 == stack->depth;
	}
	g_hash_table_remove_all(self->seen);
}

static void table_destroy(void *table)
{
	if (table)
		g_hash_table_unref(table);
}

static void on_thread_ended(struct sink *sink, struct thread *thread)
{
	GPtrArray *activities = owner(sink)->activities;

	if (thread->own_stack.id < activities->len)
		g_clear_pointer(&activities->pdata[thread->own_stack.id], table_destroy);
}

/* A name is given a number where it first appears, and is known by that afterwards. */
static void write_name(FILE *out, GHashTable *numbers, const char *prefix, const char *key,
		       const char *name)
{
	guint number = GPOINTER_TO_UINT(g_hash_table_lookup(numbers, name));

	if (number) {
		fprintf(out, "%s%s=(%u)\n", prefix, key, number);
		return;
	}

	g_autofree char *printable = text_printable(name[0] ? name : "???");

	number = g_hash_table_size(numbers) + 1;
	g_hash_table_insert(numbers, (void *) name, GUINT_TO_POINTER(number));
	fprintf(out, "%s%s=(%u) %s\n", prefix, key, number, printable);
}

struct numbers {
	GHashTable *objects, *files, *functions;
};

/* PREFIX is "c" for one that is called. */
static void write_function(FILE *out, const struct numbers *numbers, const char *prefix,
			   const struct function *function)
{
	write_name(out, numbers->objects, prefix, "ob",
		   function && function->module ? function->module->path : "???");
	write_name(out, numbers->files, prefix, "fl",
		   function && function->file ? function->file : "???");
	write_name(out, numbers->functions, prefix, "fn", function ? function->name : ROOT_NAME);
}

static void write_arc(FILE *out, const struct numbers *numbers, const struct arc *arc)
{
	putc('\n', out);
	write_function(out, numbers, "", arc->callee);
	fprintf(out, "%u %" PRId64 "\n", arc->callee->line, arc->self);
	write_function(out, numbers, "", arc->caller);
	write_function(out, numbers, "c", arc->callee);
	/* The format can show a frame that was entered before the trace only as a call. */
	fprintf(out, "calls=%" PRIu64 " %u\n%u %" PRId64 "\n", MAX(arc->calls, 1),
		arc->callee->line, arc->caller ? arc->caller->line : 0, arc->total);
}

static int compare_arcs(const void *left, const void *right)
{
	const struct arc *a = left, *b = right;
	int64_t callers = (a->caller ? (int64_t) a->caller->id : -1) -
			  (b->caller ? (int64_t) b->caller->id : -1);
	int64_t order = callers ? callers : (int64_t) a->callee->id - b->callee->id;

	return (order > 0) - (order < 0);
}

/* The format counts calls only between two functions, and the callers of muted ones are unknown. */
static void describe_calls(const struct model *model, FILE *out)
{
	g_autoptr(GArray) functions = model_muted_functions(model);

	for (guint i = 0; i < functions->len; i++) {
		const struct muted_calls *muted = &g_array_index(functions, struct muted_calls, i);
		g_autofree char *name = text_printable(muted->function->name);

		fprintf(out, "desc: Muted: %" PRIu64 " more calls of %s\n", muted->calls, name);
	}
	fputs("positions: line\nevent: ns : Time in nanoseconds\nevents: ns\n", out);
}

static bool write_callgrind(struct sink *sink, const struct model *model, FILE *out,
			    GError **error G_GNUC_UNUSED)
{
	const struct callgrind *self = owner(sink);
	bool samples =
		export_shows_samples(self->options, model, g_hash_table_size(self->arcs) > 0);
	g_autoptr(GList) arcs = g_list_sort(
		g_hash_table_get_keys(samples ? self->sampled_arcs : self->arcs), compare_arcs);
	g_autoptr(GHashTable) objects = g_hash_table_new(g_str_hash, g_str_equal);
	g_autoptr(GHashTable) files = g_hash_table_new(g_str_hash, g_str_equal);
	g_autoptr(GHashTable) functions = g_hash_table_new(g_str_hash, g_str_equal);
	int64_t total = 0;

	for (const GList *item = arcs; item; item = item->next)
		sum_add(&total, ((struct arc *) item->data)->self);
	fputs("# callgrind format\nversion: 1\ncreator: threadline " THREADLINE_VERSION "\n", out);
	if (samples)
		fputs("desc: Sampled: calls were not counted, and each caller is shown with one\n"
		      "positions: line\nevent: samples : Samples of CPU time\nevents: samples\n",
		      out);
	else
		describe_calls(model, out);
	fprintf(out, "summary: %" PRId64 "\n", total);
	for (const GList *item = arcs; item; item = item->next)
		write_arc(out, &(struct numbers){ objects, files, functions }, item->data);
	return true;
}

static struct sink *create(const struct export_options *options, GError **error G_GNUC_UNUSED)
{
	static const struct sink_ops ops = { .thread_ended = on_thread_ended,
					     .enter = on_enter,
					     .leave = on_leave,
					     .sample = on_sample };
	struct callgrind *self = g_new0(struct callgrind, 1);

	self->sink.ops = &ops;
	self->arcs = g_hash_table_new_full(arc_hash, arc_equal, g_free, NULL);
	self->sampled_arcs = g_hash_table_new_full(arc_hash, arc_equal, g_free, NULL);
	self->seen = g_hash_table_new(NULL, NULL);
	self->options = options;
	self->activities = g_ptr_array_new_with_free_func(table_destroy);
	return &self->sink;
}

static void destroy(struct sink *sink)
{
	g_hash_table_unref(owner(sink)->arcs);
	g_hash_table_unref(owner(sink)->sampled_arcs);
	g_hash_table_unref(owner(sink)->seen);
	g_ptr_array_unref(owner(sink)->activities);
	g_free(owner(sink));
}

const struct exporter callgrind_exporter = { create, write_callgrind, destroy };
