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

#define LATER __attribute__((weak))
extern const struct command cmd_record LATER;
extern const struct command cmd_run LATER;
extern const struct command cmd_stacks LATER;
extern const struct command cmd_snapshot LATER;
extern const struct command cmd_tree LATER;
extern const struct command cmd_report LATER;
extern const struct command cmd_replay LATER;
extern const struct command cmd_waits LATER;
extern const struct command cmd_export LATER;
extern const struct command cmd_view LATER;
extern const struct command cmd_import LATER;
extern const struct command cmd_inspect LATER;
extern const struct command cmd_doctor LATER;

/*
 * Parses the options and leaves the name and the operands in argv. Declare text options as
 * G_OPTION_ARG_FILENAME, which passes bytes through in any locale.
 */
bool command_parse(GOptionContext *context, int *argc, char ***argv, GError **error);
