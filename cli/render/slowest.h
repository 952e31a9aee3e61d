/* SPDX-License-Identifier: MIT */
/* The longest calls, as text and JSON. */
#pragma once

#include "cli/analysis/slowest.h"
#include "cli/render/terminal.h"

struct slowest_view {
	struct model *model;
	const struct slowest_result *result;
	char **patterns;         /* of --function, or NULL */
	const char *trace_words; /* the end of a command line that reads the same trace */
};

void slowest_print_text(const struct slowest_view *view, const struct terminal *terminal);
void slowest_print_json(const struct slowest_view *view, FILE *out);
