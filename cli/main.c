/* SPDX-License-Identifier: MIT */
/* Picks the command, and is the one place that prints an error. */
#include "cli/cmd/command.h"
#include "cli/util/output.h"

#include <locale.h>
#include <stdio.h>
#include <string.h>

static const struct command *const commands[] = {
	&cmd_record, &cmd_run,   &cmd_stacks,  &cmd_snapshot, &cmd_tree,
	&cmd_report, &cmd_graph, &cmd_slowest, &cmd_replay,   &cmd_waits,
	&cmd_export, &cmd_view,  &cmd_import,  &cmd_inspect,  &cmd_doctor,
};

static void print_usage(FILE *out)
{
	fputs("Usage: threadline COMMAND [OPTION]... [ARG]...\n\n"
	      "Trace the calls and the thread tree of a program through LTTng.\n\nCommands:\n",
	      out);
	for (size_t i = 0; i < G_N_ELEMENTS(commands); i++)
		fprintf(out, "  %-10s %s\n", commands[i]->name, commands[i]->summary);
	fputs("\nTo begin, build with -finstrument-functions and run 'threadline record ./program'.\n"
	      "'threadline COMMAND --help' lists a command's options.\n",
	      out);
}

static int run_command(int argc, char **argv, GError **error)
{
	for (size_t i = 0; i < G_N_ELEMENTS(commands); i++) {
		if (strcmp(commands[i]->name, argv[0]) != 0)
			continue;

		g_autofree char *name = g_strconcat("threadline ", argv[0], NULL);

		g_set_prgname(name);
		return commands[i]->run(argc, argv, error);
	}
	g_set_error(error, THREADLINE_ERROR, STATUS_USAGE,
		    "'%s' is not a command; see 'threadline --help'", argv[0]);
	return STATUS_USAGE;
}

static int dispatch(int argc, char **argv, GError **error)
{
	if (argc < 2) {
		print_usage(stderr);
		return STATUS_USAGE;
	}
	if (strcmp(argv[1], "help") == 0 && argc > 2)
		return run_command(2, (char *[]){ argv[2], "--help", NULL }, error);
	if (g_strv_contains((const char *[]){ "help", "--help", "-h", NULL }, argv[1])) {
		print_usage(stdout);
		return STATUS_DONE;
	}
	if (strcmp(argv[1], "--version") == 0) {
		puts("threadline " THREADLINE_VERSION);
		return STATUS_DONE;
	}
	return run_command(argc - 1, argv + 1, error);
}

int main(int argc, char **argv)
{
	g_autoptr(GError) error = NULL;

	/* Only the character set follows the locale: numbers are for scripts too. */
	setlocale(LC_CTYPE, "");

	int status = dispatch(argc, argv, &error);

	if (!error && stream_flush(stdout, NULL, &error))
		return status;
	notice("%s", error->message);
	return error->domain == THREADLINE_ERROR ? error->code : STATUS_FAILED;
}
