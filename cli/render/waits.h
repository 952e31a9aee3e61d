/* SPDX-License-Identifier: MIT */
/* The ranking of waited-on objects, as text and JSON. */
#pragma once

#include "cli/analysis/waits.h"
#include "cli/render/terminal.h"

/* What the text shows without --all; the JSON always has everything. */
#define WAITS_ROWS 20
#define WAITS_DETAILS 5

struct waits_view {
	const struct model *model;
	const struct waits *waits;
	bool all;
};

void waits_print_text(const struct waits_view *view, const struct terminal *terminal);
void waits_print_json(const struct waits_view *view, FILE *out);
