// SPDX-License-Identifier: MIT
/* What --patch and --libcalls will do, told before anything runs. */
#pragma once

#include "cli/session/plan/settings.h"

/* Fails where no code can be patched, and warns of what will not be. COMMAND is the program. */
bool check_patching(const struct settings *settings, const char *command, GError **error);
/* For doctor: adds to FINDINGS how much of the program is patched, and why the rest is not. */
void explain_patching(GArray *findings, const struct settings *settings, const char *path);
