/* SPDX-License-Identifier: MIT */
/* threadline record: runs a program in an LTTng session. */
#include "cli/cmd/command.h"
#include "cli/session/recorder.h"

static int run(int argc, char **argv, GError **error)
{
	g_autoptr(GOptionContext) context = g_option_context_new("[--] PROGRAM [ARG]...");
	g_autofree char *directory = NULL;
	struct record_request request = { 0 };
	const GOptionEntry entries[] = {
		{ "output", 'o', 0, G_OPTION_ARG_FILENAME, &directory, "Write to DIR", "DIR" },
		{ "direct", 0, 0, G_OPTION_ARG_NONE, &request.settings.direct,
		  "Write one LTTng event for each entry and exit", NULL },
		{ "lossy", 0, 0, G_OPTION_ARG_NONE, &request.settings.lossy,
		  "Drop and count events when a buffer is full", NULL },
		{ "buffer-size", 0, 0, G_OPTION_ARG_FILENAME, &request.settings.buffer_size,
		  "The buffer of each process, for each CPU", "SIZE" },
		{ 0 },
	};
	int status = STATUS_USAGE;

	g_option_context_add_main_entries(context, entries, NULL);
	settings_add_library_options(&request.settings, context);
	g_option_context_set_strict_posix(context, true);
	if (command_parse(context, &argc, &argv, error) &&
	    settings_check(&request.settings, error) &&
	    (argc > 1 || fail_usage(error, "name the program to record"))) {
		request.argv = argv + 1;
		request.directory = directory ? directory : "threadline.trace";
		recorder_run(&request, &status, error);
	}
	settings_deinit(&request.settings);
	return status;
}

const struct command cmd_record = { "record", "Run a program in an LTTng session", run };
