// SPDX-License-Identifier: MIT
/* threadline-planner: the library runs this to have modules planned. See lib/format/patch.h. */
#include "cli/patch/planning.h"

#include <signal.h>
#include <string.h>
#include <unistd.h>

/* The program waits for us. The largest libraries take seconds. */
#define TIME_LIMIT_S 120
#define WORDS_PER_TARGET 4

static void limit_time(void)
{
	sigset_t none;

	sigemptyset(&none);
	signal(SIGALRM, SIG_DFL);
	sigprocmask(SIG_SETMASK, &none, NULL);
	alarm(TIME_LIMIT_S);
}

static guint length_of(char **list)
{
	return list ? g_strv_length(list) : 0;
}

int main(int argc, char **argv)
{
	g_autoptr(GOptionContext) context = g_option_context_new(NULL);
	struct patch_request request = { 0 };
	const GOptionEntry entries[] = {
		{ "patch", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &request.patterns, NULL, NULL },
		{ "args", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &request.args, NULL, NULL },
		{ "libcalls", 0, 0, G_OPTION_ARG_NONE, &request.libcalls, NULL, NULL },
		{ 0 },
	};
	g_autoptr(GArray) targets = g_array_new(FALSE, FALSE, sizeof(struct patch_target));

	limit_time();
	g_option_context_add_main_entries(context, entries, NULL);
	if (!g_option_context_parse(context, &argc, &argv, NULL) || argc < 2 ||
	    strcmp(argv[1], PLAN_VERSION) != 0 ||
	    length_of(request.patterns) + length_of(request.args) > PLAN_PATTERNS_MAX)
		return STATUS_USAGE;
	/* GLib leaves the "--" in place if a later word begins with a dash. */
	for (char **word = argv + 2 + (argc - 2) % WORDS_PER_TARGET; *word;
	     word += WORDS_PER_TARGET) {
		struct patch_target target = { word[0], word[1], word[2], word[3] };

		g_array_append_val(targets, target);
	}

	g_autoptr(GPtrArray) plans =
		planning_run(&request, (struct patch_target *) targets->data, targets->len);

	for (guint i = 0; i < plans->len; i++)
		module_plan_write(plans->pdata[i], stdout);
	g_strfreev(request.patterns);
	g_strfreev(request.args);
	return fflush(stdout) == 0 ? STATUS_DONE : STATUS_FAILED;
}
