/* SPDX-License-Identifier: MIT */
/* Writes each of the page's tables. */
#include "cli/view/tables.h"

#include "cli/render/labels.h"
#include "cli/view/pack.h"

#include <inttypes.h>

struct tables {
	struct pack *pack;
	const struct digest *digest;
	const struct model *model;
	const struct selection *selection;
	GHashTable *path_ids; /* of the call paths that some row refers to */
};

static int64_t known_id(int64_t id)
{
	return id == ID_UNKNOWN ? PACK_UNKNOWN : id;
}

static int64_t thread_row(const struct thread *thread)
{
	return thread ? (int64_t) thread->id - 1 : PACK_UNKNOWN;
}

static int64_t path_id(struct tables *tables, const struct call_path *path)
{
	if (!path || path->depth == 0)
		return PACK_UNKNOWN;
	if (!g_hash_table_contains(tables->path_ids, path))
		g_hash_table_insert(tables->path_ids, (void *) path,
				    GUINT_TO_POINTER(g_hash_table_size(tables->path_ids)));
	return GPOINTER_TO_UINT(g_hash_table_lookup(tables->path_ids, path));
}

static void pack_trace(struct tables *tables, const char *title)
{
	const struct model *model = tables->model;
	struct pack *pack = tables->pack;
	g_autofree char *losses = model_describe_losses(model), *muted = muted_label(model);

	pack_table(pack, "trace");
	pack_text(pack, "name", title);
	pack_text(pack, "version", THREADLINE_VERSION);
	pack_number(pack, "start", CLAMP(tables->selection->since_ns, 0, model->end_ns));
	pack_number(pack, "end", model->end_ns);
	pack_text(pack, "incomplete", completeness_complaint(model->completeness));
	pack_text(pack, "losses", model_has_losses(model) ? losses : NULL);
	pack_text(pack, "muted", muted);
	pack_number(pack, "lacksCalls", model_lacks_calls(model));
	pack_number(pack, "deepCalls", tables->digest->deep_calls);
	pack_number(pack, "maxDepth", TALLY_MAX_DEPTH);
	pack_number(pack, "sliceWidth", INT64_C(1) << tables->digest->tally.slice_shift);
	pack_end_row(pack);

	pack_table(pack, "filters");
	for (guint i = 0; i < model->filters->len; i++) {
		pack_text(pack, "name", g_array_index(model->filters, struct trace_filter, i).name);
		pack_text(pack, "value",
			  g_array_index(model->filters, struct trace_filter, i).value);
		pack_end_row(pack);
	}
}

static void pack_processes(struct pack *pack, const struct model *model)
{
	pack_table(pack, "hosts");
	for (guint i = 0; i < model->hosts->len; i++) {
		pack_text(pack, "name", ((const struct host *) model->hosts->pdata[i])->name);
		pack_end_row(pack);
	}

	pack_table(pack, "processes");
	for (guint i = 0; i < model->processes->len; i++) {
		const struct process *process = model->processes->pdata[i];
		g_autofree char *signal = process->signal ? signal_label(process->signal) : NULL;

		pack_number(pack, "host", process->host->id);
		pack_number(pack, "pid", known_id(process->pid));
		pack_text(pack, "executable", process->executable);
		pack_number(pack, "end", process->end_ns);
		pack_number(pack, "exitCode", known_id(process->exit_code));
		pack_text(pack, "signal", signal);
		pack_end_row(pack);
	}
}

static void pack_threads(struct tables *tables)
{
	const struct model *model = tables->model;
	struct pack *pack = tables->pack;

	pack_table(pack, "threads");
	for (guint i = 0; i < model->threads->len; i++) {
		const struct thread *thread = model->threads->pdata[i];
		const struct function *routine = thread->start_routine;

		pack_number(pack, "process", thread->process->id);
		pack_number(pack, "tid", known_id(thread->tid));
		pack_text(pack, "name", thread->name);
		pack_number(pack, "parent", thread_row(thread->parent));
		pack_number(pack, "ptid", known_id(thread->ptid));
		pack_number(pack, "start", thread->start_ns);
		pack_number(pack, "end", thread->end_ns);
		pack_number(pack, "first", thread->first_ns);
		pack_number(pack, "lastCall", digest_thread(tables->digest, thread)->last_call_ns);
		pack_number(pack, "routine", routine ? (int64_t) routine->id : PACK_UNKNOWN);
		pack_number(pack, "createdAt", path_id(tables, thread->created_at));
		pack_number(pack, "selected", selection_shows(tables->selection, thread));
		pack_end_row(pack);
	}

	pack_table(pack, "stacks");
	for (guint i = 0; i < model->stacks->len; i++) {
		const struct call_stack *stack = model->stacks->pdata[i];

		pack_number(pack, "thread", thread_row(stack->thread));
		pack_number(pack, "number", stack->number);
		pack_end_row(pack);
	}
}

static void pack_functions(struct pack *pack, const struct model *model)
{
	g_autoptr(GArray) muted = model_muted_functions(model);

	pack_table(pack, "muted");
	for (guint i = 0; i < muted->len; i++) {
		pack_number(pack, "fn", g_array_index(muted, struct muted_calls, i).function->id);
		pack_number(pack, "calls", g_array_index(muted, struct muted_calls, i).calls);
		pack_end_row(pack);
	}

	pack_table(pack, "functions");
	for (guint i = 0; i < model->functions->len; i++) {
		const struct function *function = model->functions->pdata[i];

		pack_text(pack, "name", function->name);
		pack_text(pack, "file", function->file);
		pack_number(pack, "line", function->line);
		pack_text(pack, "module", function->module ? function->module->path : NULL);
		pack_end_row(pack);
	}
}

static void pack_nodes(struct pack *pack, const GPtrArray *nodes)
{
	pack_table(pack, "nodes");
	for (guint i = 0; i < nodes->len; i++) {
		const struct node *node = nodes->pdata[i];

		pack_delta(pack, "stack", node->stack);
		pack_delta(pack, "parent",
			   node->parent->function ? (int64_t) node->parent->id : -1);
		pack_number(pack, "fn", node->function->id);
		pack_number(pack, "loose", node->loose);
		pack_number(pack, "recursive", node->recursive);
		pack_number(pack, "calls", node->calls);
		pack_number(pack, "total", node->total_ns);
		pack_number(pack, "self", node->self_ns);
		pack_number(pack, "max", node->max_ns < 0 ? PACK_UNKNOWN : node->max_ns);
		pack_delta(pack, "maxStart", node->max_start_ns);
		pack_number(pack, "maxSelf", node->max_self_ns);
		pack_number(pack, "slices", node->slices ? node->slices->len : 0);
		pack_end_row(pack);
	}

	pack_table(pack, "slices");
	for (guint i = 0; i < nodes->len; i++) {
		const GArray *slices = ((const struct node *) nodes->pdata[i])->slices;

		for (guint j = 0; slices && j < slices->len; j++) {
			const struct slice *slice = &g_array_index(slices, struct slice, j);

			pack_delta(pack, "index", slice->index);
			pack_number(pack, "calls", slice->calls);
			pack_number(pack, "total", slice->total_ns);
			pack_end_row(pack);
		}
	}
}

static void pack_rows(struct pack *pack, const struct span_store *stores)
{
	pack_table(pack, "stores");
	for (int kind = 0; kind < SPAN_KINDS; kind++) {
		pack_number(pack, "threshold", stores[kind].threshold_ns);
		pack_number(pack, "added", stores[kind].added);
		pack_number(pack, "merged", stores[kind].merged);
		pack_number(pack, "budget", stores[kind].budget);
		pack_end_row(pack);
	}

	pack_table(pack, "rows");
	for (int kind = 0; kind < SPAN_KINDS; kind++) {
		for (guint i = 0; i < stores[kind].rows->len; i++) {
			const struct span_row *row = stores[kind].rows->pdata[i];

			pack_number(pack, "kind", kind);
			pack_delta(pack, "owner", row->owner);
			pack_number(pack, "slot", row->slot);
			pack_number(pack, "spans", row->spans->len);
			pack_end_row(pack);
		}
	}
}

static void pack_spans(struct pack *pack, const struct span_store *store)
{
	for (guint i = 0; i < store->rows->len; i++) {
		const GArray *spans = ((const struct span_row *) store->rows->pdata[i])->spans;

		for (guint j = 0; j < spans->len; j++) {
			const struct span *span = &g_array_index(spans, struct span, j);

			pack_delta(pack, "start", span->start_ns);
			pack_number(pack, "duration", span->end_ns - span->start_ns);
			pack_number(pack, "merged", span->merged);
			pack_number(pack, "value", span->value_ns);
			pack_number(pack, "longest", span->longest_ns);
			pack_delta(pack, "key", span->key);
			pack_number(pack, "flags", span->flags);
			pack_end_row(pack);
		}
	}
}

static void pack_span_keys(struct tables *tables)
{
	const struct digest *digest = tables->digest;
	struct pack *pack = tables->pack;

	pack_table(pack, "causes");
	for (guint i = 0; i < digest->causes->len; i++) {
		const struct wait_cause *cause = digest->causes->pdata[i];
		const struct wait_event *wait = &cause->event;
		g_autofree char *address =
			wait->address ? g_strdup_printf("%#" PRIx64, wait->address) : NULL;

		pack_text(pack, "kind", wait->kind);
		pack_text(pack, "name", wait->name ? wait->name : address);
		pack_number(pack, "by", thread_row(wait->by));
		pack_number(pack, "stack", path_id(tables, wait->stack));
		pack_number(pack, "byStack", path_id(tables, wait->by_stack));
		pack_number(pack, "timedOut", wait->timed_out);
		pack_number(pack, "ongoing", wait->ongoing);
		pack_end_row(pack);
	}

	pack_table(pack, "labels");
	for (guint i = 0; i < digest->labels->len; i++) {
		pack_text(pack, "text", digest->labels->pdata[i]);
		pack_end_row(pack);
	}
}

static void pack_links(struct pack *pack, const struct digest *digest)
{
	pack_table(pack, "samples");
	for (size_t kind = 0; kind < G_N_ELEMENTS(digest->links); kind++) {
		pack_number(pack, "seen", digest->links[kind].seen);
		pack_number(pack, "stride", digest->links[kind].stride);
		pack_number(pack, "budget", digest->link_budget);
		pack_end_row(pack);
	}

	pack_table(pack, "links");
	for (size_t kind = 0; kind < G_N_ELEMENTS(digest->links); kind++) {
		const GArray *links = digest->links[kind].links;

		for (guint i = 0; i < links->len; i++) {
			const struct link *link = &g_array_index(links, struct link, i);
			int64_t received_ns = link->event.received_ns;

			pack_number(pack, "kind", link->event.kind);
			pack_number(pack, "from", thread_row(link->from));
			pack_number(pack, "to", thread_row(link->event.to));
			pack_delta(pack, "sent", link->sent_ns);
			pack_number(pack, "delay",
				    received_ns < link->sent_ns ? PACK_UNKNOWN
								: received_ns - link->sent_ns);
			pack_number(pack, "cpu", known_id(link->event.cpu));
			pack_number(pack, "toCpu", known_id(link->event.to_cpu));
			pack_text(pack, "label", link->event.label);
			pack_end_row(pack);
		}
	}
}

static void pack_paths(struct tables *tables)
{
	struct pack *pack = tables->pack;
	guint count = g_hash_table_size(tables->path_ids);
	g_autofree const struct call_path **paths = g_new0(const struct call_path *, count);
	GHashTableIter iterator;
	void *path, *id;

	/* In order of id, so that one trace always gives the same bytes. */
	g_hash_table_iter_init(&iterator, tables->path_ids);
	while (g_hash_table_iter_next(&iterator, &path, &id))
		paths[GPOINTER_TO_UINT(id)] = path;

	pack_table(pack, "frames");
	for (guint i = 0; i < count; i++) {
		for (uint32_t depth = 0; paths[i] && depth < paths[i]->depth; depth++) {
			pack_delta(pack, "path", i);
			pack_number(pack, "fn", paths[i]->functions[depth]->id);
			pack_end_row(pack);
		}
	}
}

GBytes *tables_pack(const struct digest *digest, const struct model *model,
		    const struct selection *selection, const char *title)
{
	g_autoptr(GHashTable) path_ids = g_hash_table_new(NULL, NULL);
	struct pack *pack = pack_create();
	struct tables tables = { pack, digest, model, selection, path_ids };

	pack_trace(&tables, title);
	pack_processes(pack, model);
	pack_threads(&tables);
	pack_functions(pack, model);
	pack_nodes(pack, digest->tally.nodes);
	pack_rows(pack, digest->spans);
	pack_table(pack, "spans");
	for (int kind = 0; kind < SPAN_KINDS; kind++)
		pack_spans(pack, &digest->spans[kind]);
	pack_span_keys(&tables);
	pack_links(pack, digest);
	pack_paths(&tables);
	return pack_finish(pack);
}
