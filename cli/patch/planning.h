// SPDX-License-Identifier: MIT
/* From patterns and the modules of a process to a plan for each. */
#pragma once

#include "cli/patch/module-plan.h"

struct patch_request {
	char **patterns; /* or NULL */
	gboolean libcalls;
	char **args; /* or NULL; in `matched`, they follow the patterns */
};

/* An array of struct module_plan, in the order of TARGETS. A plan itself says what went wrong. */
GPtrArray *planning_run(const struct patch_request *request, const struct patch_target *targets,
			size_t count);
/* Whether the part of a pattern before its '@' means this function. */
bool planning_selects(const char *glob, const char *symbol);
