/* SPDX-License-Identifier: MIT */
/* Reads a new recording once, for its symbols and for the recorder's closing words. */
#include "cli/cmd/summary.h"

#include "cli/model/order.h"
#include "cli/read/trace.h"
#include "cli/render/stacks.h"
#include "cli/symbols/symbols.h"
#include "cli/util/error.h"

/* It should fit on a screen, below what the program printed. */
#define MAX_STACK_LINES 12
#define MAX_GROUPS 8

static uint64_t count_threads(const struct summary *summary)
{
	g_autoptr(GHashTable) traced = stacks_traced_processes(summary->stacks, summary->model);
	uint64_t count = 0;

	for (guint i = 0; i < summary->model->threads->len; i++) {
		const struct thread *thread = summary->model->threads->pdata[i];

		count += !thread->helper &&
			 (!traced || g_hash_table_contains(traced, thread->process));
	}
	return count;
}

static struct summary *summarize(const char *directory, enum sink_needs needs, GError **error)
{
	g_autoptr(Summary) summary = g_new0(struct summary, 1);
	g_autoptr(Symbols) symbols = symbols_create(NULL);
	g_autoptr(GError) unsaved = NULL;

	summary->stacks = stacks_create();
	summary->stacks->sink.needs = needs;
	summary->stacks->sink.names_skipped = true;
	summary->model = model_create(&summary->stacks->sink, symbols_resolver(symbols));
	symbols_set_processes(symbols, summary->model->processes);
	if (!trace_read(directory, summary->model, error))
		return NULL;
	model_finish(summary->model);
	summary->model->resolver = NULL;

	g_autoptr(GArray) muted = model_muted_functions(summary->model);

	summary->calls = summary->stacks->calls;
	for (guint i = 0; i < muted->len; i++)
		summary->calls += g_array_index(muted, struct muted_calls, i).calls;
	summary->threads = count_threads(summary);
	if (!symbols_save(symbols, directory, &unsaved))
		warning("%s; the recording will have names only while its binaries stay as they are",
			unsaved->message);
	return g_steal_pointer(&summary);
}

struct summary *summarize_recording(const char *directory, GError **error)
{
	struct summary *summary = summarize(directory, NEEDS_NUMBER_OF_CALLS, error);

	if (!summary || !summary->model->skipped_damage)
		return summary;
	summary_destroy(summary);
	return summarize(directory, NEEDS_EVERY_FUNCTION, error);
}

void summary_destroy(struct summary *summary)
{
	if (!summary)
		return;
	model_destroy(summary->model);
	stacks_destroy(summary->stacks);
	g_free(summary);
}

struct deaths {
	const struct stacks *stacks;
	int64_t killed_pid;
};

static bool died_in_a_call(const struct thread *thread, const void *data)
{
	const struct deaths *deaths = data;
	const struct process *process = thread->process;

	if (thread_faulted(thread))
		return true;
	return (process->signal ||
		(process->pid == deaths->killed_pid && process->pid != ID_UNKNOWN)) &&
	       stacks_of(deaths->stacks, thread)->depth > 0;
}

void summary_print_deaths(const struct summary *summary, int64_t killed_pid, FILE *out)
{
	const struct deaths deaths = { summary->stacks, killed_pid };
	g_autoptr(GArray) rows = threads_in_tree_order_if(summary->model, died_in_a_call, &deaths);
	const struct stacks_view view = { .model = summary->model,
					  .stacks = summary->stacks,
					  .rows = rows,
					  .max_lines = MAX_STACK_LINES,
					  .max_groups = MAX_GROUPS };
	const struct terminal terminal = terminal_for(out);

	stacks_print_text(&view, &terminal);
}
