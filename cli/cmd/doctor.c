/* SPDX-License-Identifier: MIT */
/* threadline doctor: what works on this machine and for a program, and how to fix the rest. */
#include "cli/cmd/command.h"
#include "cli/cmd/trial.h"
#include "cli/os/program.h"
#include "cli/session/doctor/check-patching.h"
#include "cli/session/doctor/checks.h"
#include "cli/util/text.h"

#include <stdio.h>

static void check_program(GArray *findings, const char *name, const struct settings *settings)
{
	g_autoptr(GError) error = NULL;
	g_autofree char *path = program_find(name, &error);

	if (!path) {
		findings_add(findings, VERDICT_PROBLEM, "program",
			     "give the path of an executable file", "%s", error->message);
		return;
	}
	check_loading(findings, path);
	if (settings_change_code(settings))
		explain_patching(findings, settings, path);
	else
		check_contents(findings, path);
}

static void print_finding(const struct finding *finding)
{
	static const char *const words[] = {
		[VERDICT_OK] = "ok",
		[VERDICT_NOTE] = "note",
		[VERDICT_WARNING] = "warning",
		[VERDICT_PROBLEM] = "problem",
	};
	g_autofree char *text = text_printable(finding->text);

	printf("%-8s %-14s %s\n", words[finding->verdict], finding->topic, text);
	if (finding->fix)
		printf("%-8s %-14s fix: %s\n", "", "", finding->fix);
}

static int run(int argc, char **argv, GError **error)
{
	g_autoptr(GOptionContext) context = g_option_context_new("[PROGRAM]");
	g_autoptr(GArray) findings = findings_create();
	g_auto(Settings) settings = { 0 };
	const GOptionEntry entries[] = {
		{ "patch", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &settings.patch,
		  "Say why each matching function that is left alone cannot be patched",
		  "GLOB[@MODULE]" },
		{ "libcalls", 0, 0, G_OPTION_ARG_NONE, &settings.libcalls,
		  "Say the same of the executable's calls into shared libraries", NULL },
		{ "args", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &settings.args,
		  "Say the same for --args, and which functions have no known types",
		  "GLOB[=TYPES]" },
		{ 0 },
	};
	int status = STATUS_DONE;

	g_option_context_set_summary(
		context, "Check what works on this machine and for PROGRAM, and say how to fix the "
			 "rest.\nPROGRAM is not run. The exit status is 1 if something prevents "
			 "recording.");
	g_option_context_add_main_entries(context, entries, NULL);
	if (!command_parse(context, &argc, &argv, error) || !settings_check(&settings, error))
		return STATUS_USAGE;
	if (settings_change_code(&settings) && argc < 2)
		return fail_usage(error, "name the program that is to be patched");
	if (argc > 2)
		return fail_usage(error, "doctor takes one program, without its arguments");
	if (check_machine(findings))
		check_recording(findings);
	if (argc > 1)
		check_program(findings, argv[1], &settings);
	for (guint i = 0; i < findings->len; i++) {
		const struct finding *finding = &g_array_index(findings, struct finding, i);

		print_finding(finding);
		if (finding->verdict == VERDICT_PROBLEM)
			status = STATUS_FAILED;
	}
	return status;
}

const struct command cmd_doctor = { "doctor", "Check this machine, and a program, for recording",
				    run };
