/* SPDX-License-Identifier: MIT */
/* Option parsing shared by all commands. */
#include "cli/cmd/command.h"

#include <string.h>

bool command_parse(GOptionContext *context, int *argc, char ***argv, GError **error)
{
	g_autoptr(GError) cause = NULL;

	if (!g_option_context_parse(context, argc, argv, &cause))
		return fail_usage(error, "%s; see '%s --help'", cause->message, g_get_prgname());

	/* GLib keeps the separator when an operand after it starts with a dash. */
	if (*argc > 1 && strcmp((*argv)[1], "--") == 0) {
		(*argv)[1] = (*argv)[0];
		(*argv)++;
		(*argc)--;
	}
	return true;
}
