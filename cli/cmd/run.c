/* SPDX-License-Identifier: MIT */
/* threadline run: becomes a program, with the library loaded and nothing recorded yet. */
#include "cli/cmd/command.h"
#include "cli/os/program.h"
#include "cli/session/doctor/check-patching.h"
#include "cli/session/doctor/check-patterns.h"
#include "cli/session/lttng/isolation.h"
#include "cli/session/plan/environment.h"

static int run(int argc, char **argv, GError **error)
{
	g_autoptr(GOptionContext) context = g_option_context_new("[--] PROGRAM [ARG]...");
	g_auto(Settings) settings = { 0 };

	g_option_context_set_summary(
		context,
		"Become PROGRAM, with the same pid, the library loaded and nothing recorded yet.\n"
		"Later, 'threadline record --pid', 'threadline stacks --pid' or any LTTng session\n"
		"finds every thread with its creator and its stack. The filters given here apply to\n"
		"all of those recordings.");
	g_option_context_set_strict_posix(context, true);
	settings_add_library_options(&settings, context);
	if (!command_parse(context, &argc, &argv, error) || !settings_check(&settings, error))
		return STATUS_USAGE;
	if (argc < 2)
		return fail_usage(error, "name the program to run; see 'threadline run --help'");

	g_autofree char *path = program_find(argv[1], error);

	if (!path)
		return STATUS_NOT_FOUND;
	if (!check_patching(&settings, argv[1], error))
		return STATUS_OWN_FAILURE;
	check_patterns(&settings, argv[1], 0);

	g_auto(GStrv) additions = environment_additions(&settings, NULL, error);

	if (!additions) {
		/* 1 could be the program's own status. */
		(*error)->code = STATUS_OWN_FAILURE;
		return STATUS_OWN_FAILURE;
	}

	g_auto(GStrv) environment = environment_build(additions);

	isolation_create_futexes();
	program_execute(path, argv + 1, environment, error);
	return STATUS_CANNOT_RUN;
}

const struct command cmd_run = { "run", "Start a program ready to be recorded later", run };
