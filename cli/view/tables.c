/* SPDX-License-Identifier: MIT */
/* Writes each of the page's tables. */
#include "cli/view/tables.h"

#include "cli/render/faults.h"
#include "cli/render/labels.h"
#include "cli/util/names.h"
#include "cli/util/shell.h"
#include "cli/view/value-table.h"
#include "cli/view/wait-tables.h"

#include <inttypes.h>

struct tables {
	struct pack *pack;
	struct refs refs;
	const struct digest *digest;
	const struct model *model;
	const struct selection *selection;
};

static int64_t known_id(int64_t id)
{
	return id == ID_UNKNOWN ? PACK_UNKNOWN : id;
}

static void append_ids(GString *options, const char *option, const GArray *ids)
{
	for (guint i = 0; i < ids->len; i++)
		g_string_append_printf(options, "%s%" PRId64, i ? "," : option,
				       g_array_index(ids, int64_t, i));
}

static void append_globs(GString *options, const char *option, char **globs)
{
	for (; globs && *globs; globs++) {
		g_autofree char *word = shell_word(*globs);

		g_string_append_printf(options, "%s%s", option, word);
	}
}

static void pack_selection(struct pack *pack, const struct selection *selection)
{
	g_autoptr(GString) options = g_string_new(NULL);

	append_ids(options, " --pid ", selection->pids);
	append_ids(options, " --tid ", selection->tids);
	append_globs(options, " --thread ", selection->thread_globs);
	append_globs(options, " --function ", selection->function_globs);
	pack_table(pack, "selection");
	pack_text(pack, "options", options->str);
	pack_number(pack, "since", selection->since_ns);
	pack_number(pack, "until",
		    selection->until_ns == INT64_MAX ? PACK_UNKNOWN : selection->until_ns);
	pack_number(pack, "byFunction", selection->function_globs != NULL);
	pack_end_row(pack);
}

static void pack_trace(struct tables *tables, const char *title)
{
	const struct model *model = tables->model;
	struct pack *pack = tables->pack;
	const struct sample_log *samples = &tables->digest->samples;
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
	pack_number(pack, "scheduled", model->has_sched);
	pack_number(pack, "samples", samples->count);
	pack_number(pack, "sampledTime", samples->cpu_ns);
	pack_number(pack, "samplesLackKernel", model->samples_lack_kernel);
	pack_number(pack, "sampleSliceWidth", INT64_C(1) << samples->tally.slice_shift);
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
		g_autofree char *fault =
			process_fault(process) ? fault_label(process_fault(process), NULL) : NULL;
		g_autofree char *command = command_label(process);

		pack_number(pack, "host", process->host->id);
		pack_number(pack, "pid", known_id(process->pid));
		pack_text(pack, "executable", process->executable);
		pack_number(pack, "end", process->end_ns);
		pack_number(pack, "exitCode", known_id(process->exit_code));
		pack_text(pack, "signal", signal);
		pack_text(pack, "fault", fault);
		pack_text(pack, "command", command);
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
		g_autofree char *runs =
			thread->runs ? function_name_alone(thread->runs->name) : NULL;

		pack_number(pack, "process", thread->process->id);
		pack_number(pack, "tid", known_id(thread->tid));
		pack_text(pack, "name", thread->name);
		refs_thread(&tables->refs, "parent", thread->parent);
		pack_number(pack, "ptid", known_id(thread->ptid));
		pack_number(pack, "start", thread->start_ns);
		pack_number(pack, "end", thread->end_ns);
		pack_number(pack, "first", thread->first_ns);
		pack_number(pack, "faulted", thread_faulted(thread));
		pack_text(pack, "runs", runs);
		refs_function(&tables->refs, "routine",
			      thread->start_routine == thread->runs ? NULL : thread->start_routine);
		refs_path(&tables->refs, "createdAt", thread->created_at);
		pack_number(pack, "selected", selection_shows(tables->selection, thread));
		pack_end_row(pack);
	}

	pack_table(pack, "stacks");
	for (guint i = 0; i < model->stacks->len; i++) {
		const struct call_stack *stack = model->stacks->pdata[i];

		refs_thread(&tables->refs, "thread", stack->thread);
		pack_number(pack, "number", stack->number);
		pack_end_row(pack);
	}
}

static int by_thread_and_function(const void *left, const void *right)
{
	const struct muted_calls *a = left, *b = right;

	if (a->thread != b->thread)
		return a->thread->id < b->thread->id ? -1 : 1;
	return a->function->id < b->function->id ? -1 : 1;
}

static void pack_muted(struct tables *tables)
{
	GHashTable *set = tables->model->muted;
	g_autoptr(GList) all =
		set ? g_list_sort(g_hash_table_get_keys(set), by_thread_and_function) : NULL;

	pack_table(tables->pack, "muted");
	for (const GList *link = all; link; link = link->next) {
		const struct muted_calls *muted = link->data;

		refs_thread(&tables->refs, "thread", muted->thread);
		refs_function(&tables->refs, "fn", muted->function);
		pack_number(tables->pack, "calls", muted->calls);
		pack_end_row(tables->pack);
	}
}

static void pack_functions(struct pack *pack, const struct model *model)
{
	pack_table(pack, "functions");
	for (guint i = 0; i < model->functions->len; i++) {
		const struct function *function = model->functions->pdata[i];
		g_autofree char *label = function_label(function);

		pack_text(pack, "name", label);
		pack_text(pack, "fullName",
			  g_str_equal(label, function->name) ? NULL : function->name);
		pack_text(pack, "file", function->file);
		pack_number(pack, "line", function->line);
		pack_text(pack, "module", function->module ? function->module->path : NULL);
		pack_end_row(pack);
	}
}

static void pack_tally(struct pack *pack, const struct tally *tally, const char *node_table,
		       const char *slice_table)
{
	const GPtrArray *nodes = tally->nodes;

	pack_table(pack, node_table);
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
		pack_number(pack, "cpu", node->cpu_ns);
		pack_number(pack, "selfCpu", node->self_cpu_ns);
		pack_number(pack, "max", node->max_ns < 0 ? PACK_UNKNOWN : node->max_ns);
		pack_delta(pack, "maxStart", node->max_start_ns);
		pack_number(pack, "maxSelf", node->max_self_ns);
		pack_number(pack, "slices", node->slices ? node->slices->len : 0);
		pack_end_row(pack);
	}

	pack_table(pack, slice_table);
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
			pack_number(pack, "duration", span_length(span));
			pack_number(pack, "merged", span->merged);
			pack_number(pack, "value", span->value_ns);
			pack_number(pack, "longest", span->merged ? span->longest_ns : 0);
			pack_delta(pack, "key", span->key);
			pack_number(pack, "flags", span->flags);
			pack_end_row(pack);
		}
	}
}

static size_t spans_before(const struct digest *digest, enum span_kind kind)
{
	size_t count = 0;

	for (const struct span_store *store = digest->spans; store < &digest->spans[kind]; store++)
		for (guint i = 0; i < store->rows->len; i++)
			count += ((const struct span_row *) store->rows->pdata[i])->spans->len;
	return count;
}

static void pack_slowest(struct pack *pack, const GPtrArray *functions)
{
	pack_table(pack, "slowest");
	for (guint i = 0; i < functions->len; i++) {
		const struct slowest_calls *slowest = functions->pdata[i];

		for (unsigned int j = 0; slowest && j < slowest->count; j++) {
			const struct span *call = &slowest->calls[j];

			pack_delta(pack, "node", call->key);
			pack_delta(pack, "start", call->start_ns);
			pack_number(pack, "duration", span_length(call));
			pack_number(pack, "self", call->value_ns);
			pack_number(pack, "flags", call->flags);
			pack_end_row(pack);
		}
	}
}

static void pack_labels(struct pack *pack, const struct digest *digest)
{
	pack_table(pack, "labels");
	for (guint i = 0; i < digest->labels->len; i++) {
		pack_text(pack, "text", digest->labels->pdata[i]);
		pack_end_row(pack);
	}
}

static void pack_links(struct tables *tables)
{
	const struct digest *digest = tables->digest;
	struct pack *pack = tables->pack;

	pack_table(pack, "strides");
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
			refs_thread(&tables->refs, "from", link->from);
			refs_thread(&tables->refs, "to", link->event.to);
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

GBytes *tables_pack(struct digest *digest, const struct model *model,
		    const struct selection *selection, const char *title)
{
	struct pack *pack = pack_create();
	struct tables tables = {
		.pack = pack, .digest = digest, .model = model, .selection = selection
	};

	refs_init(&tables.refs, pack, digest->definitions);
	pack_trace(&tables, title);
	pack_selection(pack, selection);
	pack_processes(pack, model);
	pack_threads(&tables);
	pack_functions(pack, model);
	pack_muted(&tables);
	pack_tally(pack, &digest->tally, "nodes", "slices");
	pack_tally(pack, &digest->samples.tally, "sampleNodes", "sampleSlices");
	pack_slowest(pack, digest->slowest);
	pack_rows(pack, digest->spans);
	pack_table(pack, "spans");
	for (int kind = 0; kind < SPAN_KINDS; kind++)
		pack_spans(pack, &digest->spans[kind]);
	value_table_pack(pack, digest);
	pack_labels(pack, digest);
	pack_links(&tables);
	wait_tables_pack(&tables.refs, &digest->waits, model, spans_before(digest, SPANS_WAITS));
	refs_finish(&tables.refs);
	return pack_finish(pack);
}
