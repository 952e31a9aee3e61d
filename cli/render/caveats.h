/* SPDX-License-Identifier: MIT */
/* What a reader of figures must know of the trace behind them. */
#pragma once

#include "cli/analysis/cpu-clocks.h"
#include "cli/model/model.h"
#include "cli/render/terminal.h"

/* A line that begins with LEAD, if the recording had filters. */
void print_filters(const struct terminal *terminal, const char *lead, const struct model *model);
/* A line each for its filters, its slow call, its muted functions, its being cut short, and its
 * losses. */
void print_caveats(const struct terminal *terminal, const struct model *model);
/* "wall time" for people, and "wall" in JSON. */
const char *measure_label(enum measure measure);
const char *measure_key(enum measure measure);
/* What follows the name of a call: "  (unwound)", or nothing if it returned. */
const char *call_end_note(enum call_end how);
