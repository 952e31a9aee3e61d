/* SPDX-License-Identifier: MIT */
/* Records threadline-trial as `record` would any program, and counts the calls in the trace. */
#include "cli/cmd/trial.h"

#include "cli/cmd/summary.h"
#include "cli/session/doctor/checks.h"
#include "cli/session/plan/environment.h"
#include "cli/session/recorder.h"
#include "cli/util/output.h"

#include <inttypes.h>

#define TRIAL_PROGRAM "threadline-trial"
#define TRIAL_CALLS 100
#define FIX \
	"build Threadline again after 'make clean', with one release of lttng-tools and lttng-ust"

struct way {
	const char *topic, *description;
	bool without_collector, direct;
};

static const struct way ways[] = {
	{ "record", "through the collector", false, false },
	{ "attach", "from inside the program", true, false },
	{ "direct", "as one event for each entry and exit", true, true },
};

static bool record_and_count(const struct way *way, char *directory, GError **error)
{
	g_autofree char *program = library_find(TRIAL_PROGRAM, error);
	const struct record_request request = {
		.settings.direct = way->direct,
		.directory = directory,
		.argv = (char *[]){ program, G_STRINGIFY(TRIAL_CALLS), NULL },
		.is_trial = true,
		.without_collector = way->without_collector,
	};
	struct record_result result = { 0 };

	if (!program || !recorder_run(&request, &result, error))
		return false;
	if (result.exit_status != 0)
		return fail(error, TRIAL_PROGRAM " ended with status %d", result.exit_status);

	g_autoptr(Summary) summary = summarize_recording(directory, error);

	return summary && (summary->calls == TRIAL_CALLS ||
			   fail(error, "the trace has %" PRIu64, summary->calls));
}

static bool try_way(const struct way *way, GError **error)
{
	g_autofree char *scratch = g_dir_make_tmp("threadline-trial-XXXXXX", error);

	if (!scratch)
		return false;

	g_autofree char *directory = g_build_filename(scratch, "trace", NULL);
	bool works = record_and_count(way, directory, error);

	remove_tree(scratch, NULL);
	return works;
}

/* The library reads its filters from the environment, and they would leave calls out. */
static void forget_library_settings(void)
{
	g_auto(GStrv) names = g_listenv();

	for (char **name = names; *name; name++)
		if (g_str_has_prefix(*name, "THREADLINE_") && !g_str_equal(*name, "THREADLINE_LOG"))
			g_unsetenv(*name);
}

void check_recording(GArray *findings)
{
	forget_library_settings();
	for (size_t i = 0; i < G_N_ELEMENTS(ways); i++) {
		g_autoptr(GError) error = NULL;

		if (try_way(&ways[i], &error))
			findings_add(findings, VERDICT_OK, ways[i].topic, NULL,
				     "%d calls were recorded %s, and read back", TRIAL_CALLS,
				     ways[i].description);
		else
			findings_add(findings, VERDICT_PROBLEM, ways[i].topic, FIX,
				     "%d calls, recorded %s, were not read back: %s", TRIAL_CALLS,
				     ways[i].description, error->message);
	}
}
