/* SPDX-License-Identifier: MIT */
/* threadline waits: who waited on what, and for whom. */
#include "cli/render/waits.h"

#include "cli/cmd/command.h"
#include "cli/cmd/input.h"

#include <string.h>

#define KINDS "mutex,rwlock,cond,semaphore,barrier,join"

static bool parse_kinds(const char *list, char ***kinds, GError **error)
{
	g_auto(GStrv) known = g_strsplit(KINDS, ",", -1);

	if (!list)
		return true;
	*kinds = g_strsplit(*list ? list : ",", ",", -1);
	for (char **kind = *kinds; *kind; kind++)
		if (!g_strv_contains((const char *const *) known, *kind))
			return fail_usage(error, "--kind: '%s' is not one of " KINDS, *kind);
	return true;
}

static bool has_waits_library(const struct model *model)
{
	for (guint i = 0; i < model->modules->len; i++)
		if (strstr(((const struct module *) model->modules->pdata[i])->path,
			   "libthreadline-waits.so"))
			return true;
	return false;
}

static void explain_no_waits(const struct input *input, const struct model *model, bool some_kinds)
{
	if (some_kinds || selection_is_narrow(&input->selection))
		notice("no wait matches the selection");
	else if (has_waits_library(model))
		notice("no thread blocked on a lock, condition, semaphore, barrier or join");
	else
		notice("%s holds no waits; record with 'threadline record --waits' to get them",
		       input->directory);
}

static int run(int argc, char **argv, GError **error)
{
	gboolean json = FALSE, all = FALSE, by_site = FALSE;
	g_autofree char *kind_list = NULL;
	g_auto(GStrv) kinds = NULL;
	const GOptionEntry entries[] = {
		{ "kind", 0, 0, G_OPTION_ARG_FILENAME, &kind_list, "Rank only these of " KINDS,
		  "KIND,..." },
		{ "by-site", 0, 0, G_OPTION_ARG_NONE, &by_site,
		  "One row for each function that waits, on however many objects", NULL },
		{ "all", 'a', 0, G_OPTION_ARG_NONE, &all,
		  "Print every object and blocked thread, and stacks in full", NULL },
		{ "json", 0, 0, G_OPTION_ARG_NONE, &json, "Print JSON, with every object", NULL },
		{ 0 },
	};
	g_autoptr(GOptionContext) context = g_option_context_new("[TRACE]");
	g_autoptr(Input) input = input_create();

	g_option_context_set_summary(
		context,
		"Rank locks by the time that threads lost on them, and their holders by how much\n"
		"of that each caused, with stacks. Conditions, semaphores, barriers and joins\n"
		"follow, with the threads that ended their waits. Then show who still waits at the\n"
		"end, and any deadlock. The trace must come from 'record --waits'. The selection\n"
		"options choose the waiters.");
	g_option_context_add_main_entries(context, entries, NULL);
	if (!input_parse(input, context, argc, argv, error) ||
	    !parse_kinds(kind_list, &kinds, error))
		return STATUS_USAGE;

	g_autoptr(Waits) waits = waits_create(by_site);

	waits->kinds = kinds;
	waits->blocked.until_ns = input->selection.until_ns;

	g_autoptr(Model) model = input_read(input, &waits->sink, error);

	if (!model)
		return STATUS_FAILED;
	waits_finish(waits, model);

	const struct waits_view view = { model, waits, all };
	const struct terminal terminal = terminal_for(stdout);

	if (waits->objects->len == 0)
		explain_no_waits(input, model, kinds != NULL);
	if (json)
		waits_print_json(&view, stdout);
	else
		waits_print_text(&view, &terminal);
	return STATUS_DONE;
}

const struct command cmd_waits = { "waits", "Show who waited on what, and for whom", run };
