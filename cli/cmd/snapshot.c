/* SPDX-License-Identifier: MIT */
/* threadline snapshot: saves the recent past of a process under `record --flight`. */
#include "cli/cmd/closing.h"
#include "cli/cmd/command.h"
#include "cli/session/lttng/target.h"
#include "cli/session/snapshot-request.h"
#include "cli/util/output.h"

#define DEFAULT_SNAPSHOT "threadline.snapshot"

static bool save(pid_t pid, const char *directory, GError **error)
{
	g_autoptr(OutputDirectory) output = output_directory_stage(directory, error);

	if (!output || !snapshot_request(pid, output->path, error) ||
	    !output_directory_commit_as(output, COMPLETENESS_WHOLE, error))
		return false;
	close_recording(directory, NULL, NULL, false);
	return true;
}

static int run(int argc, char **argv, GError **error)
{
	g_autoptr(GOptionContext) context = g_option_context_new("--pid PID");
	g_autofree char *pid_text = NULL, *directory = NULL;
	const GOptionEntry entries[] = {
		{ "pid", 0, 0, G_OPTION_ARG_FILENAME, &pid_text,
		  "A process of the recorded program, or its recorder", "PID" },
		{ "output", 'o', 0, G_OPTION_ARG_FILENAME, &directory,
		  "Write to DIR (default: " DEFAULT_SNAPSHOT "); an earlier one moves to DIR.old",
		  "DIR" },
		{ 0 },
	};
	pid_t pid;

	g_option_context_set_summary(
		context, "Save the recent past of a program that runs under 'threadline "
			 "record --flight'.\nThe program and its recording go on.");
	g_option_context_add_main_entries(context, entries, NULL);
	if (!command_parse(context, &argc, &argv, error))
		return STATUS_USAGE;
	if (argc > 1 || !pid_text)
		return fail_usage(error,
				  "give the process as --pid PID, and nothing else but -o DIR");
	if (!parse_pid(pid_text, &pid, error) ||
	    !save(pid, directory ? directory : DEFAULT_SNAPSHOT, error))
		return STATUS_FAILED;
	return STATUS_DONE;
}

const struct command cmd_snapshot = { "snapshot", "Save what a flight recorder holds now", run };
