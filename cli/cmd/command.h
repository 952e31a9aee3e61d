/* SPDX-License-Identifier: MIT */
/* What main() knows of a command, and option parsing for all of them. */
#pragma once

#include "cli/util/error.h"

struct command {
	const char *name;
	const char *summary; /* one line, for the list of commands */
	/*
	 * argv[0] is the command's name. Returns the exit status, which main() ignores if *error
	 * is set.
	 */
	int (*run)(int argc, char **argv, GError **error);
};

extern const struct command cmd_record;
extern const struct command cmd_run;
extern const struct command cmd_stacks;
extern const struct command cmd_snapshot;
extern const struct command cmd_tree;
extern const struct command cmd_report;
extern const struct command cmd_graph;
extern const struct command cmd_slowest;
extern const struct command cmd_replay;
extern const struct command cmd_waits;
extern const struct command cmd_export;
extern const struct command cmd_view;
extern const struct command cmd_import;
extern const struct command cmd_inspect;
extern const struct command cmd_doctor;

/*
 * Parses the options and leaves the name and the operands in argv. Declare text options as
 * G_OPTION_ARG_FILENAME, which passes bytes through in any locale.
 */
bool command_parse(GOptionContext *context, int *argc, char ***argv, GError **error);
