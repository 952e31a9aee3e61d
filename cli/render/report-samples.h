/* SPDX-License-Identifier: MIT */
/* What samples add to the text of a report. LINES are those of one section. */
#pragma once

#include "cli/analysis/report.h"
#include "cli/render/terminal.h"

void report_print_sample_title(const struct report *report, const struct terminal *terminal);
void report_print_samples(const struct report *report, const struct terminal *terminal,
			  const struct report_line *lines, guint count);
/* Where samples found the self time of traced functions, if that was not all in their own code. */
void report_print_self_parts(const struct terminal *terminal, const struct report_line *lines,
			     guint count);
