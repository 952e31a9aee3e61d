/* SPDX-License-Identifier: MIT */
/* Finds the home as LTTng does. A container's user often has neither $HOME nor an account. */
#include "cli/os/home.h"

#include <glib.h>
#include <pwd.h>
#include <unistd.h>

const char *home_directory(void)
{
	const char *home = g_getenv("HOME");

	if (home && *home)
		return home;

	const struct passwd *user = getpwuid(getuid());

	return user ? g_intern_string(user->pw_dir) : NULL;
}

char *home_path(const char *path)
{
	const char *home = home_directory();

	return home ? g_build_filename(home, path, NULL) : NULL;
}

char *home_config_path(const char *path)
{
	const char *chosen = g_getenv("XDG_CONFIG_HOME");
	g_autofree char *config = chosen && *chosen ? g_strdup(chosen) : home_path(".config");

	return config ? g_build_filename(config, path, NULL) : NULL;
}
