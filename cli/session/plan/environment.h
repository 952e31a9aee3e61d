/* SPDX-License-Identifier: MIT */
/* The environment that loads the library into a program and configures it. */
#pragma once

#include "cli/session/plan/plan.h"

/* lttng-ust's own 3 s would let a program start untraced on a busy machine. */
#define REGISTER_TIMEOUT_MS "20000"

/* The path of one of our libraries or helpers, built or installed. */
char *library_find(const char *name, GError **error);

/*
 * The NAME=VALUE items that a traced program needs. PLAN is NULL if nothing records it yet.
 * Returns NULL with an error if a library is missing.
 */
char **environment_additions(const struct settings *settings, const struct plan *plan,
			     GError **error);
void environment_add(char ***additions, const char *name, const char *value);
/* Those that a running process can take too. */
void environment_add_filters(char ***additions, const struct settings *settings);
/* Whether the user's own value of a variable is kept, after ours and a colon. */
bool environment_extends(const char *name);
/* This process's environment with the additions. */
char **environment_build(char *const *additions);
