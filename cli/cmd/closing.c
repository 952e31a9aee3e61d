/* SPDX-License-Identifier: MIT */
/* What `record` and `snapshot` do and say once a recording is on disk. */
#include "cli/cmd/closing.h"

#include "cli/cmd/input.h"
#include "cli/cmd/summary.h"
#include "cli/ctf/files.h"
#include "cli/os/files.h"
#include "cli/render/labels.h"
#include "cli/symbols/saved.h"
#include "cli/util/names.h"
#include "cli/util/phrase.h"
#include "cli/util/shell.h"
#include "cli/util/text.h"

#include <inttypes.h>
#include <string.h>

/* Reading this much takes a second or so. */
#define LARGE_RECORDING (1u << 30)
/* Fewer take under half a second, at about this much each. */
#define MANY_CALLS 10000000
#define CALL_COST_NS 35
#define NOBODY_RECORDED                                                                        \
	"no process with the library was recorded; 'threadline doctor PROGRAM' looks for the " \
	"reason, and --sample does without it"

static void warn_of_filters(const struct model *model)
{
	for (guint i = 0; i < model->filters->len; i++) {
		const struct trace_filter *filter =
			&g_array_index(model->filters, struct trace_filter, i);
		bool lacks_module =
			strcmp(filter->name, "patch") == 0 && !strchr(filter->value, '@');

		if (!filter->matched)
			warning("--%s '%s' matched no function%s", filter->name, filter->value,
				lacks_module
					? " among the executable's symbols; add @LIBRARY for a library's"
					: "");
	}
}

/* Warns of the modules that were left alone as a whole, and adds the counts to LINE. */
static void append_patching(GString *line, const struct model *model)
{
	g_autoptr(GList) modules = model_patched_modules(model);
	uint64_t traced = 0, left_alone = 0;

	for (const GList *link = modules; link; link = link->next) {
		const struct patched_module *module = link->data;

		traced += module->traced;
		left_alone += module->left_alone;
		if (module->problem)
			warning("cannot patch %s: %s", module->path, module->problem);
	}
	if (modules)
		g_string_append_printf(line, "; %s patched", counted(traced, "function").text);
	if (left_alone)
		g_string_append_printf(line, ", %s left alone (doctor says why)",
				       format_count(left_alone).text);
}

static void note_metadata(const char *path, void *found)
{
	*(bool *) found |= is_metadata_path(path);
}

static bool holds_a_trace(const char *directory)
{
	bool found = false;

	walk_files(directory, note_metadata, &found);
	return found;
}

static void explain_emptiness(const struct summary *summary, const struct settings *settings)
{
	if (summary->model->sampled && summary->model->samples == 0)
		notice("no samples were taken; they come only while a thread uses a CPU");
	if (summary->model->sampled)
		return;
	if (summary->threads == 0)
		notice(NOBODY_RECORDED);
	else if (summary->calls == 0 && summary->model->filters->len == 0 && settings &&
		 !model_lacks_calls(summary->model) && !summary->model->silent_programs)
		notice("no calls were recorded; they need a build with -finstrument-functions, or --patch");
}

static void tell_of_silent_programs(const struct model *model)
{
	if (model->silent_programs && !model->sampled)
		notice("not in the recording: %s%s%s. A program that is static or setuid, or cannot "
		       "reach the library or the collector, runs untraced",
		       counted(model->silent_programs, "program").text,
		       model->silent_program ? ", such as " : "",
		       model->silent_program ? model->silent_program : "");
}

static void suggest_light(const struct summary *summary, const struct settings *settings)
{
	uint64_t cpus = CLAMP(summary->threads, 1, g_get_num_processors());

	if (settings && summary->model->filters->len == 0 && !settings->direct &&
	    !settings->flight && summary->calls >= MANY_CALLS &&
	    summary->calls * CALL_COST_NS / cpus > (uint64_t) summary->model->end_ns / 2)
		notice("most of the run went into tracing; with --light, hot and tiny functions are only counted");
}

static const char *next_command(const struct summary *summary, const struct settings *settings)
{
	if (settings && settings->waits)
		return "waits";
	return summary->calls > 0 || summary->model->samples > 0 ? "report" : "tree";
}

static void tell_of_trigger(const struct model *model, const char *directory)
{
	g_autofree char *label = trigger_label(model);

	if (!label)
		return;

	g_autofree char *name = bare_function_name(model->trigger.function->name);
	g_autofree char *function = shell_word(name), *operand = shell_word(directory);

	notice("%s; see: threadline slowest --function %s %s", label, function, operand);
}

static void append_counts(GString *line, const struct summary *summary, uint64_t size)
{
	const struct model *model = summary->model;

	g_string_append(line, counted(summary->threads, "thread").text);
	if (summary->calls > 0 || !model->sampled)
		g_string_append_printf(line, ", %s", counted(summary->calls, "call").text);
	if (model->sampled)
		g_string_append_printf(line, ", %s", counted(model->samples, "sample").text);
	g_string_append_printf(line, ", %s", format_size(size).text);
}

/* "nothing lost" would be a false comfort beside "cut short". */
static void append_losses(GString *line, const struct model *model, bool cut_short)
{
	g_autofree char *losses = model_describe_losses(model);

	if (cut_short)
		g_string_append(line, ", cut short");
	if (!cut_short || model_lacks_calls(model) || model->lost_samples)
		g_string_append_printf(line, ", %s", losses);
}

/*
 * A reader learns of a loss from the events after it, so it cannot miss what was lost at the end,
 * or when all was. MODEL is NULL if there was nothing to read.
 */
static bool check_batches(const char *directory, struct model *model, uint64_t emitted)
{
	uint64_t read = model ? model->batches : 0;

	if (read >= emitted || (model && model->lost_events >= emitted - read))
		return true;
	warning("calls are missing: the trace has %" PRIu64 " of the %" PRIu64
		" batches that LTTng was given",
		read, emitted);
	completeness_revoke(directory);
	if (model)
		model->lost_calls_unknown = true;
	return false;
}

bool close_recording(const char *directory, const struct settings *settings,
		     const struct record_result *result, bool cut_short)
{
	pid_t killed_pid = result ? result->killed_pid : 0;
	g_autoptr(GError) error = NULL;
	uint64_t size = tree_size(directory);

	if (size >= LARGE_RECORDING)
		notice("reading %s to save the names of its functions", format_size(size).text);

	g_autoptr(Summary) summary = summarize_recording(directory, &error);
	g_autoptr(GString) line = g_string_new(NULL);
	bool accounted = cut_short || !result ||
			 check_batches(directory, summary ? summary->model : NULL, result->batches);

	cut_short |= !accounted;
	if (!summary) {
		if (holds_a_trace(directory))
			warning("%s", error->message);
		else
			warning("%s", cut_short ? "nothing was recorded" : NOBODY_RECORDED);
		return accounted;
	}
	summary_print_deaths(summary, killed_pid ? killed_pid : ID_UNKNOWN, stderr);
	if (!settings)
		tell_of_trigger(summary->model, directory);
	warn_of_filters(summary->model);
	if (!cut_short)
		explain_emptiness(summary, settings);
	tell_of_silent_programs(summary->model);
	suggest_light(summary, settings);
	append_counts(line, summary, size);
	append_losses(line, summary->model,
		      cut_short || is_incomplete(summary->model->completeness));
	append_patching(line, summary->model);
	if (settings && !settings->sample && summary->calls == 0 && !cut_short)
		g_string_append(line, "; --sample gives stacks with no rebuild");

	g_autofree char *operand = strcmp(directory, DEFAULT_TRACE) ? shell_word(directory) : NULL;

	notice("%s; next: threadline %s%s%s", line->str, next_command(summary, settings),
	       operand ? " " : "", operand ? operand : "");
	return accounted;
}

void close_streamed(const struct record_request *request, GHashTable *names, bool whole)
{
	const struct settings *settings = &request->settings;
	g_autoptr(GString) parts = g_string_new(NULL);
	g_autoptr(GError) error = NULL;

	if (names)
		saved_store(names, request->directory, &error);
	else if (settings->sample)
		summary_destroy(summarize_recording(request->directory, &error));
	if (error)
		warning("%s", error->message);
	g_string_append(parts, names ? " and the function names" : "");
	g_string_append(parts, settings->sched ? " and the scheduling trace" : "");
	g_string_append(parts, settings->sample ? " and the samples" : "");
	if (whole && parts->len > 0)
		notice("streamed to %s; copy %s beside the relay's files, for %s", request->url,
		       request->directory, parts->str + strlen(" and "));
	else if (whole)
		notice("streamed to %s", request->url);
}
