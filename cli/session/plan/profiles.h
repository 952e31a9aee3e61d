/* SPDX-License-Identifier: MIT */
/* Finds profiles by name, follows their includes, and lists them. */
#pragma once

#include "cli/session/plan/settings.h"

/*
 * Fills SETTINGS from the named profiles, or with NULL from the default one. What SETTINGS has
 * comes first, then later profiles before earlier ones, and each before those that it includes.
 */
bool profiles_apply(struct settings *settings, char *const *names, GError **error);
void profiles_print_all(void);
/* Prints what a profile amounts to with its includes, as a profile. */
bool profiles_print_one(const char *name, GError **error);
