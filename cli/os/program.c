/* SPDX-License-Identifier: MIT */
/* Finding and executing the user's program, with the exit statuses of env(1). */
#include "cli/os/program.h"

#include <errno.h>
#include <string.h>
#include <unistd.h>

static void set_error(GError **error, const char *name, int cause, const char *hint)
{
	g_set_error(error, THREADLINE_ERROR, cause == ENOENT ? STATUS_NOT_FOUND : STATUS_CANNOT_RUN,
		    "cannot run '%s': %s%s", name, g_strerror(cause), hint);
}

char *program_find(const char *name, GError **error)
{
	if (!strchr(name, '/')) {
		char *path = g_find_program_in_path(name);
		g_autofree char *hint = g_strdup_printf("; for the file here, type ./%s", name);

		if (!path)
			set_error(error, name, ENOENT, access(name, F_OK) == 0 ? hint : "");
		return path;
	}
	if (access(name, X_OK) != 0)
		set_error(error, name, errno, "");
	else if (g_file_test(name, G_FILE_TEST_IS_DIR))
		set_error(error, name, EISDIR, "");
	else
		return g_strdup(name);
	return NULL;
}

void program_execute(const char *path, char **argv, char **environment, GError **error)
{
	/* Unlike execve(), this hands a script that has no "#!" to the shell. */
	execvpe(path, argv, environment);
	set_error(error, path, errno, errno == ENOENT ? " (its interpreter is missing)" : "");
}
