/* SPDX-License-Identifier: MIT */
/* The user's directories. GLib's functions for them print warnings when there is no home. */
#pragma once

/* $HOME, else that of the user database, else NULL. */
const char *home_directory(void);
/* PATH below the home directory, to be freed; NULL if there is no home. */
char *home_path(const char *path);
/* The same below $XDG_CONFIG_HOME or ~/.config. */
char *home_config_path(const char *path);
